#include "worker/render/frame.h"

#include <pthread.h>
#include <string.h>

#include "common/base/memo.h"
#include "worker/render/displacement/displaced_scene.h"
#include "worker/render/guide.h"
#include "worker/render/lens.h"
#include "worker/render/lighting.h"
#include "worker/render/sky.h"
#include "worker/render/volume/camera.h"
#include "worker/render/volume/table.h"
#include "worker/render/world.h"

_Static_assert((int)FILTER_BOX == PIXEL_FILTER_BOX && (int)FILTER_GAUSSIAN == PIXEL_FILTER_GAUSSIAN,
               "the kernels and the settings number the filters alike");

struct FrameBuilder {
    const Scene *scene;
    uint64_t largest_buffer;
    pthread_mutex_t lock; /* of the rest */
    Materials materials;  /* its scene is NULL until it is built, and likewise the geometry's materials */
    DisplacedScene *displaced; /* once it is made, `scene` is its own */
    Geometry geometry;
    bool spins; /* as the poses that the geometry was built for have it */
    const Lighting *lighting;
    const WorldMap *world_map; /* of the last frame that had one, held for the next */
};

FrameBuilder *frame_builder_new(const Scene *scene, uint64_t largest_buffer) {
    FrameBuilder *builder = NEW(FrameBuilder);
    builder->scene = scene;
    builder->largest_buffer = largest_buffer;
    pthread_mutex_init(&builder->lock, NULL);
    return builder;
}

static void forget_materials(FrameBuilder *builder) {
    geometry_release(&builder->geometry);
    materials_release(&builder->materials);
}

void frame_builder_free(FrameBuilder *builder) {
    if (!builder)
        return;
    memo_release(builder->lighting);
    memo_release(builder->world_map);
    forget_materials(builder);
    displaced_scene_free(builder->displaced);
    pthread_mutex_destroy(&builder->lock);
    free(builder);
}

static bool displace_scene(FrameBuilder *builder, Error *error) {
    pthread_mutex_lock(&builder->lock);
    if (!builder->displaced) {
        builder->displaced = displaced_scene_new(builder->scene, builder->largest_buffer, error);
        builder->scene = builder->displaced ? &builder->displaced->scene : builder->scene;
    }
    bool is_made = builder->displaced != NULL;
    pthread_mutex_unlock(&builder->lock);
    return is_made;
}

static bool update_materials(FrameBuilder *builder, const Settings *settings, Error *error) {
    if (builder->materials.scene && builder->materials.clay == settings->clay &&
        builder->materials.light_scale == settings->light_scale)
        return true;
    forget_materials(builder);
    if (materials_build(&builder->materials, builder->scene, settings, builder->largest_buffer, error))
        return true;
    forget_materials(builder);
    return false;
}

/* What frames share is always built from frame 0, so that it does not depend on which came first. */
static bool update_geometry(FrameBuilder *builder, const Settings *settings, const Shot *shot,
                            const Pose *pose, Error *error) {
    Geometry *geometry = &builder->geometry;
    if (!geometry->materials || geometry->variant != pose->variant || geometry->playing != pose->playing ||
        builder->spins != pose->spins) {
        builder->spins = pose->spins;
        geometry_release(geometry);
        Pose *first = pose_new(builder->scene, settings, shot, 0, error);
        bool built = first && geometry_build(geometry, &builder->materials, first, error);
        pose_free(first);
        if (!built) {
            geometry_release(geometry);
            return false;
        }
    }
    return geometry_set_pose(geometry, pose, error);
}

/* All but its map. */
static Sky sky_for(const FrameBuilder *builder, const Settings *settings, const Pose *pose,
                   const Environment *environment) {
    Sky sky = {0};
    Vector colour = environment ? (Vector){1, 1, 1} : VECTOR_FROM(settings->environment_colour);
    if (scene_shows_world(builder->scene, settings))
        colour = world_describe(&builder->materials.shaders, &sky);
    double turns = settings->environment_rotation / 360 + pose->environment_rotation / (2 * M_PI);
    vector_to_floats(vector_scale(colour, settings->environment_strength), sky.scale);
    sky.turn = (float)(turns - floor(turns));
    return sky;
}

/* The last lights are held meanwhile, so that their page serves again where none has changed. */
static bool update_lighting(FrameBuilder *builder, const Settings *settings, const Pose *pose, Error *error) {
    const Lighting *last = builder->lighting;
    Sky sky = sky_for(builder, settings, pose, NULL);
    builder->lighting = lighting_get(&builder->geometry, pose, &sky, error);
    memo_release(last);
    return builder->lighting != NULL;
}

static float ground_irradiance(const RenderFrame *frame, const Environment *environment) {
    const SceneData *scene = &frame->scene;
    const Sun *suns = pages_at(frame->pages, scene->lights.suns);
    double sum = vector_luminance(VECTOR_FROM(scene->sky.scale)) *
                 (environment ? environment->upward_irradiance : M_PI);
    for (uint32_t i = 0; i < scene->lights.sun_count; i++)
        sum += vector_luminance(VECTOR_FROM(suns[i].irradiance)) * fmax(suns[i].toward[1], 0);
    return (float)sum;
}

static uint32_t frame_seed(uint32_t seed, int32_t number) {
    uint32_t words[2] = {seed, (uint32_t)number}, mixed;
    memcpy(&mixed, hash_of(words, sizeof words).bytes, sizeof mixed);
    return mixed;
}

static void hold_pages(RenderFrame *frame, const Section *section) {
    for (uint32_t i = section->first; i < section->end; i++)
        frame->pages[i] = page_retain(section->pages[i]);
}

/* The geometry adds FEATURE_TRANSPARENCY, and the guide those that depend on how the sky is sampled. */
static uint32_t features_of(const RenderFrame *frame) {
    const SceneData *scene = &frame->scene;
    return (scene->object_count ? FEATURE_OBJECTS : 0) | (scene->shutter.block ? FEATURE_MOTION : 0) |
           (frame->pages[PAGES_USUAL] ? FEATURE_MANY_PAGES : 0) |
           (scene->lights.emitter_count ? FEATURE_EMITTERS : 0) |
           (scene->sky.hidden_from ? FEATURE_GRAPHS : 0) |
           (lights_have_lamps(&scene->lights) ? FEATURE_GRAPHS | FEATURE_LAMPS : 0) |
           (scene->has_ground || frame->layout.channels > 4 ? FEATURE_EXTRAS : 0);
}

static float clamp_limit(double clamp) {
    return clamp > 0 ? (float)clamp : INFINITY;
}

static Graphs graphs_for(const FrameBuilder *builder, const Settings *settings, const Pose *pose) {
    Graphs graphs = builder->geometry.graphs;
    double height = 2 * pose->camera.half_height;
    graphs.closure_tables = builder->materials.pages->closure_tables;
    graphs.film_size[0] =
        (float)(height * camera_pixel_aspect(&pose->camera) * settings->width / settings->height);
    graphs.film_size[1] = (float)height;
    graphs.has_patterns = builder->materials.shaders.needs.has_patterns;
    graphs.hides_objects = builder->scene->hides_objects;
    const Integrator *integrator = &builder->scene->integrator;
    graphs.filter_glossy = integrator->filter_glossy;
    graphs.no_reflective_caustics = integrator->no_reflective_caustics;
    graphs.no_refractive_caustics = integrator->no_refractive_caustics;
    graphs.transparent_bounces = integrator->transparent_bounces;
    graphs.exposure = integrator->exposure;
    graphs.clear_glass = integrator->transparent_glass ? powf(integrator->transparent_roughness, 4) : -1;
    graphs.volumes.bounces = integrator->is_given ? integrator->volume_bounces : UINT32_MAX;
    if (!scene_shows_world(builder->scene, settings))
        graphs.volumes.world = 0;
    graphs.mist_start = integrator->mist_start;
    graphs.mist_rate = integrator->mist_depth > 0 ? 1 / integrator->mist_depth : 0;
    graphs.mist_exponent = integrator->mist_exponent;
    graphs.alpha_threshold = integrator->alpha_threshold;
    return graphs;
}

/* What the camera and the scene's own choices need, whatever its materials are. */
static uint32_t viewing_features(const Scene *scene, const Settings *settings, const Pose *pose) {
    bool is_plain = !scene->integrator.is_given && !camera_needs_optics(&pose->camera, settings);
    return (is_plain ? 0 : FEATURE_GRAPHS) |
           (settings->compositing.passes ? FEATURE_GRAPHS | FEATURE_PASSES : 0) |
           (scene->hides_objects ? FEATURE_GRAPHS | FEATURE_VISIBILITY : 0) |
           (scene->links_lights ? FEATURE_GRAPHS | FEATURE_LIGHT_LINKS : 0);
}

static uint32_t solid_features(const Materials *materials) {
    uint32_t features = 0;
    for (uint32_t i = 0; i < materials->scene->material_count; i++) {
        const Material *material = &materials->items[i];
        features |= material->dispersion > 0 ? FEATURE_DISPERSION : 0;
        features |= vector_average(VECTOR_FROM(material->scatter_colour)) > 0 ? FEATURE_SCATTERING_SOLIDS : 0;
    }
    return features;
}

static RenderFrame *assemble(const FrameBuilder *builder, const Settings *settings, const Pose *pose,
                             const Environment *environment) {
    const Geometry *geometry = &builder->geometry;
    const Sampling *sampling = &settings->sampling;
    RenderFrame *frame = NEW(RenderFrame);
    frame->references = 1;
    frame->width = settings->width;
    frame->height = settings->height;
    frame->layout = film_layout(settings);
    frame->camera = camera_record_of(&pose->camera);
    frame->catches_shadows = builder->scene->catches_shadows && settings->transparent;
    frame->samples = settings->samples;
    frame->noise_threshold = settings->noise_threshold;
    frame->min_samples = settings->min_samples;
    frame->scene = (SceneData){
        .lens = lens_for(&pose->camera, settings, geometry->origin),
        .sky = sky_for(builder, settings, pose, environment),
        .lights = builder->lighting->lights,
        .materials = geometry->material_table,
        .textures = builder->materials.pages->textures,
        .tables = builder->materials.pages->tables,
        .nodes = geometry->nodes,
        .triangles = geometry->triangles,
        .objects = geometry->objects,
        .object_count = geometry->object_count,
        .has_ground = isfinite(pose->ground_height),
        .bounces = sampling->bounces,
        .diffuse_bounces = (uint32_t)sampling->bounces_by_kind[0],
        .glossy_bounces = (uint32_t)sampling->bounces_by_kind[1],
        .transmission_bounces = (uint32_t)sampling->bounces_by_kind[2],
        .clamp = clamp_limit(settings->clamp),
        .direct_clamp = clamp_limit(sampling->cycles_clamp[0]),
        .indirect_clamp = clamp_limit(sampling->cycles_clamp[1]),
        .filter = sampling->filter,
        .filter_width = (float)sampling->filter_width,
        .transparent = settings->transparent,
        .graphs = graphs_for(builder, settings, pose),
        .optics = optics_for(&pose->camera, settings),
        .shutter = geometry->shutter,
    };
    hold_pages(frame, &builder->materials.pages->section);
    hold_pages(frame, &geometry->still->section);
    hold_pages(frame, &geometry->posed);
    hold_pages(frame, &builder->lighting->section);
    frame->classes = geometry->classes | 1 << CLASS_MISS;
    frame->features = geometry->surfaces & (SURFACE_CUTOUT | SURFACE_PANE) ? FEATURE_TRANSPARENCY : 0;
    frame->features |= geometry->has_curves ? FEATURE_CURVES : 0;
    frame->features |= builder->materials.features | viewing_features(builder->scene, settings, pose);
    frame->features |= solid_features(&builder->materials);
    frame->features |= volume_features(&builder->materials, &frame->scene.graphs.volumes);
    volumes_find_camera(&builder->materials, pose, geometry->origin, frame);
    if (frame->scene.has_ground) {
        /* A little beneath the scene, in case it has a floor of its own. */
        Vector eye = VECTOR_FROM(frame->scene.lens.position);
        double height = pose->ground_height - geometry->origin.y;
        frame->scene.ground_height = (float)(height - 1e-5 * (fabs(height) + vector_length(eye)));
        frame->classes |= 1 << CLASS_MATTE;
    }
    return frame;
}

/* A world that varies is sampled by a map, which is made with the frame's own pages. */
static bool light_from_afar(FrameBuilder *builder, RenderFrame *frame, const Environment *environment,
                            Error *error) {
    if (frame->scene.sky.graph) {
        const WorldMap *last = builder->world_map;
        builder->world_map = world_map_get(&builder->materials.shaders, frame, error);
        memo_release(last);
        if (!builder->world_map)
            return false;
        environment = builder->world_map->environment;
    }
    if (environment) {
        sky_take_map(&frame->scene.sky, environment);
        hold_pages(frame, &environment->section);
    }
    if (frame->scene.has_ground)
        frame->scene.ground_irradiance = ground_irradiance(frame, environment);
    guide_begin(frame, environment ? environment->patch_light : NULL);
    return true;
}

RenderFrame *frame_builder_build(FrameBuilder *builder, const Settings *settings, const Shot *shot,
                                 int32_t number, Environment *environment, Error *error) {
    Pose *pose =
        displace_scene(builder, error) ? pose_new(builder->scene, settings, shot, number, error) : NULL;
    if (!pose)
        return NULL;
    pthread_mutex_lock(&builder->lock);
    bool built = update_materials(builder, settings, error) &&
                 update_geometry(builder, settings, shot, pose, error) &&
                 update_lighting(builder, settings, pose, error);
    RenderFrame *frame = built ? assemble(builder, settings, pose, environment) : NULL;
    if (frame && !light_from_afar(builder, frame, environment, error)) {
        render_frame_release(frame);
        frame = NULL;
    }
    pthread_mutex_unlock(&builder->lock);
    pose_free(pose);
    if (!frame)
        return NULL;
    frame->scene.seed = frame_seed(settings->seed, number);
    frame->features |= features_of(frame);
    return frame;
}

RenderFrame *render_frame_retain(RenderFrame *frame) {
    atomic_fetch_add(&frame->references, 1);
    return frame;
}

void render_frame_release(RenderFrame *frame) {
    while (frame && atomic_fetch_sub(&frame->references, 1) == 1) {
        RenderFrame *guided = frame->guided;
        for (size_t i = 0; i < MAX_PAGES; i++)
            page_release(frame->pages[i]);
        free(frame);
        frame = guided;
    }
}

/* The members before `pages` tell of one copy alone, and other threads may be changing them. */
RenderFrame *render_frame_copy(const RenderFrame *frame) {
    RenderFrame *copy = NEW(RenderFrame);
    size_t start = offsetof(RenderFrame, pages);
    memcpy((char *)copy + start, (const char *)frame + start, sizeof *frame - start);
    copy->references = 1;
    for (size_t i = 0; i < MAX_PAGES; i++)
        page_retain(copy->pages[i]);
    return copy;
}

CameraRecord render_frame_camera(const RenderFrame *frame) {
    return frame->camera;
}

uint64_t render_frame_size(const RenderFrame *frame) {
    uint64_t size = 0;
    for (size_t i = 0; i < MAX_PAGES; i++)
        size += frame->pages[i] ? page_bytes(frame->pages[i]).size : 0;
    return size;
}
