#include "common/scene/pose.h"

#include "common/scene/framing.h"
#include "common/scene/graph.h"
#include "common/scene/ground.h"
#include "common/scene/overview.h"

static void place_lights(Pose *pose, const SceneGraph *graph, const Transform *turn, double scale,
                         double time) {
    Light *lamps = memory_copy(graph->lights, graph->light_count * sizeof(Light));
    graph_drive(graph, pose->playing, time, NODE_TYPE(Lamp), lamps, 0, graph->light_count);
    pose->lights = NEW_ARRAY(Light, graph->summary->lights);
    for (uint32_t i = 0; i < graph->object_count && scale > 0; i++) {
        if (graph->objects[i].light == NO_INDEX || pose->arrangement->states[i].hidden)
            continue;
        Transform to_world = transform_multiply(turn, &pose->arrangement->states[i].to_world);
        Light light = light_transform(lamps[graph->objects[i].light], &to_world);
        light.inner_angle = fmin(light.inner_angle, light.outer_angle);
        vector_to_doubles(vector_scale(VECTOR_FROM(light.intensity), scale), light.intensity);
        pose->lights[pose->light_count++] = light;
    }
    free(lamps);
}

/* What a turntable does to all but the model, which so seems to turn anticlockwise from above, about the
 * middle of its bounds. */
static Transform turntable(Box bounds, uint32_t frames, int32_t frame, double *angle) {
    int64_t step = ((int64_t)frame % frames + frames) % frames;
    *angle = -2 * M_PI * (double)step / frames;
    return transform_about_vertical(box_centre(bounds), *angle);
}

static Box model_bounds(const Scene *scene, const Shot *shot) {
    return shot->overview.has_bounds ? overview_bounds(&shot->overview) : scene->graph->bounds;
}

/* `index` is that of one of the scene's cameras, or SUMMARY_NONE. */
static bool place_camera(Pose *pose, const Scene *scene, const Settings *settings, const Shot *shot,
                         uint32_t index, double time, Error *error) {
    const SceneGraph *graph = scene->graph;
    const View *view = &shot->view;
    Box bounds = model_bounds(scene, shot);
    if (index != SUMMARY_NONE) {
        pose->camera = camera_transform(graph_camera(graph, pose->playing, time, index),
                                        &pose->arrangement->states[graph->cameras[index].object].to_world);
    } else if (view->kind == VIEW_POSE || view->kind == VIEW_RELATIVE_POSE) {
        pose->camera = camera_from_view(view, bounds);
    } else if (shot->overview.has_bounds) {
        pose->camera = camera_frame_box(bounds, settings);
    } else if (!camera_frame_scene(scene, settings, pose->playing, &pose->camera, error)) {
        return false;
    }
    camera_set_lens(&pose->camera, settings, bounds);
    return true;
}

static Hash motion_hash(const BlurInput *input, const Blur *blur) {
    double times[] = {input->time, input->duration, input->turn_angle};
    Hash parts[3] = {hash_of(times, sizeof times), hash_of(input->turn, sizeof *input->turn)};
    if (blur->camera_step_count)
        parts[2] = hash_of(blur->camera_steps, blur->camera_step_count * sizeof(Transform));
    return hash_of(parts, sizeof parts);
}

static bool fill_pose(Pose *pose, const Scene *scene, const Settings *settings, const Shot *shot,
                      int32_t frame, Error *error) {
    const SceneGraph *graph = scene->graph;
    uint32_t camera, variant;
    if (!summary_find_camera(graph->summary, &shot->view, &camera, error) ||
        !summary_find_variant(graph->summary, shot->variant, &variant, error) ||
        !summary_find_playing(graph->summary, settings, &pose->playing, error))
        return false;
    pose->variant = variant == SUMMARY_NONE ? POSE_NO_VARIANT : variant;

    double time = frame / settings->fps;
    Transform turn = settings->turntable ? turntable(model_bounds(scene, shot), settings->turntable, frame,
                                                     &pose->environment_rotation)
                                         : TRANSFORM_IDENTITY;
    BlurInput blur = {scene,
                      pose->playing,
                      time,
                      settings->shutter / settings->fps,
                      camera,
                      &turn,
                      settings->turntable ? 2 * M_PI * settings->shutter / settings->turntable : 0,
                      box_centre(model_bounds(scene, shot))};
    pose->spins = blur.turn_angle != 0;
    pose->arrangement = arrangement_new(scene, pose->playing, time, &turn, error);
    if (!pose->arrangement || !place_camera(pose, scene, settings, shot, camera, time, error) ||
        !blur_apply(&pose->blur, &blur, pose->arrangement, error))
        return false;
    pose->motion = motion_hash(&blur, &pose->blur);
    pose->instances = pose->arrangement->instances;
    pose->instance_count = pose->arrangement->instance_count;
    pose->camera = camera_transform(pose->camera, &turn);
    place_lights(pose, graph, &turn, settings->light_scale, time);
    pose->ground_height = settings->ground ? shot->overview.ground_height : INFINITY;
    return !settings->ground || shot->overview.has_bounds ||
           ground_height(scene, pose->playing, settings->fps, &pose->ground_height, error);
}

Pose *pose_new(const Scene *scene, const Settings *settings, const Shot *shot, int32_t frame, Error *error) {
    Pose *pose = NEW(Pose);
    if (fill_pose(pose, scene, settings, shot, frame, error))
        return pose;
    error_prefix(error, "%s", scene->graph->name);
    pose_free(pose);
    return NULL;
}

void pose_free(Pose *pose) {
    if (!pose)
        return;
    arrangement_free(pose->arrangement);
    blur_free(&pose->blur);
    free(pose->lights);
    free(pose);
}

Material *scene_materials_at(const Scene *scene, const Settings *settings, int32_t frame) {
    const SceneGraph *graph = scene->graph;
    double time = frame / settings->fps;
    uint32_t playing, count = scene->material_count;
    if (!summary_find_playing(graph->summary, settings, &playing, &(Error){0}) ||
        !graph_drive(graph, playing, time, NODE_TYPE(Material), NULL, 0, count))
        return NULL;
    Material *materials = memory_copy(scene->materials, count * sizeof(Material));
    graph_drive(graph, playing, time, NODE_TYPE(Material), materials, 0, count);
    return materials;
}

bool scene_shows_world(const Scene *scene, const Settings *settings) {
    return scene->world != NO_INDEX && settings->environment == ENVIRONMENT_DEFAULT;
}

EnvironmentKind scene_environment(const Scene *scene, const Settings *settings, const Shot *shot) {
    if (settings->environment != ENVIRONMENT_DEFAULT)
        return settings->environment;
    if (scene_shows_world(scene, settings))
        return ENVIRONMENT_COLOUR;
    /* Lamps and a camera make a shot, which was lit as its maker wanted. Lamps alone are part of a model. */
    const SceneSummary *summary = scene->graph->summary;
    bool lights_itself =
        shot->overview.is_set ? shot->overview.lights_itself : summary->lights && summary->cameras.count;
    return lights_itself && settings->light_scale > 0 ? ENVIRONMENT_COLOUR : ENVIRONMENT_STUDIO;
}
