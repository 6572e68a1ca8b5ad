#include "common/scene/visibility.h"

#include "common/image/decode.h"

/* Millions of instances may share a mesh that is hidden in each. After this many triangles, which is about a
 * second, the scene gets the benefit of the doubt. */
enum { MAX_TRIANGLES_LOOKED_AT = 20000000 };

/* Less opacity than this leaves no trace in an 8-bit picture. */
#define MIN_ALPHA (0.5 / 255)

typedef enum Cause {
    CAUSE_NONE,
    CAUSE_CLEAR_MATERIAL,
    CAUSE_CLEAR_VERTICES,
    CAUSE_CLEAR_TEXTURE,
    CAUSE_NO_SCALE,
    CAUSE_NO_AREA,
    CAUSE_OUT_OF_DEPTH,
    CAUSE_TURNED_AWAY,
} Cause;

typedef struct Inspection {
    const Loading *loading;
    bool is_still;
    const Camera *camera; /* in the world; NULL unless the scene is still, and has one with a flat film */
    bool reads_textures;
    double *image_alphas; /* for each image its greatest, or 0 until that is known */
    size_t triangles_looked_at;
} Inspection;

static bool hides(const Material *material, double alpha) {
    return material->flags & MATERIAL_ALPHA_MASK
               ? alpha < material->alpha_cutoff
               : material->flags & MATERIAL_ALPHA_BLEND && alpha < MIN_ALPHA;
}

/* Damage in the image is left for a worker to report. */
static double greatest_alpha(const Loading *loading, uint32_t index) {
    Bytes file;
    Image image;
    if (!node_reader_file(loading->reader, &loading->nodes->images.items[index].file, &file, &(Error){0}) ||
        !image_decode(file, &image, &(Error){0}))
        return 1;
    double greatest = MIN_ALPHA / 2;
    for (size_t i = 0; i < (size_t)image.width * image.height && greatest < 1; i++)
        greatest = fmax(greatest, image_value(&image, i, 3));
    free(image.pixels);
    return greatest;
}

static Cause transparency(Inspection *inspection, const Primitive *primitive, const Material *material) {
    double alpha = material->base_colour[3];
    if (!hides(material, 0))
        return CAUSE_NONE;
    if (hides(material, alpha))
        return CAUSE_CLEAR_MATERIAL;
    uint32_t clear = 0;
    while (primitive->colours && clear < primitive->vertex_count &&
           hides(material, alpha * primitive->colours[clear][3]))
        clear++;
    inspection->triangles_looked_at += clear;
    if (clear == primitive->vertex_count)
        return CAUSE_CLEAR_VERTICES;
    uint32_t image = material->textures[TEXTURE_BASE_COLOUR].image;
    if (!(material->textured & 1u << TEXTURE_BASE_COLOUR) ||
        inspection->loading->nodes->images.items[image].tiles.count)
        return CAUSE_NONE;
    if (inspection->reads_textures && !inspection->image_alphas[image])
        inspection->image_alphas[image] = greatest_alpha(inspection->loading, image);
    return hides(material, alpha * inspection->image_alphas[image]) ? CAUSE_CLEAR_TEXTURE : CAUSE_NONE;
}

static bool is_out_of_depth(const Camera *camera, const Instance *instance) {
    Box bounds = box_transform(instance->mesh->bounds, &instance->to_world);
    double nearest = INFINITY, furthest = -INFINITY;
    for (int corner = 0; corner < 8; corner++) {
        double depth = vector_dot(vector_subtract(box_corner(bounds, corner), VECTOR_FROM(camera->position)),
                                  VECTOR_FROM(camera->forward));
        nearest = fmin(nearest, depth), furthest = fmax(furthest, depth);
    }
    return furthest < camera->near_clip || (camera->far_clip > 0 && nearest > camera->far_clip);
}

static Cause shape(Inspection *inspection, const Instance *instance, const Primitive *primitive,
                   bool is_culled) {
    const Camera *camera = inspection->camera;
    double winding = transform_determinant(&instance->to_world) < 0 ? -1 : 1;
    Cause cause = transform_determinant(&instance->to_world) == 0 ? CAUSE_NO_SCALE : CAUSE_NO_AREA;
    for (uint32_t i = 0; i < primitive->triangle_count; i++, inspection->triangles_looked_at++) {
        Vector corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = transform_point(&instance->to_world,
                                         VECTOR_FROM(primitive->positions[primitive->triangles[i][k]]));
        Vector normal =
            vector_cross(vector_subtract(corners[1], corners[0]), vector_subtract(corners[2], corners[0]));
        if (vector_dot(normal, normal) == 0)
            continue;
        if (!camera || !is_culled)
            return CAUSE_NONE;
        Vector sight = camera->orthographic ? VECTOR_FROM(camera->forward)
                                            : vector_subtract(corners[0], VECTOR_FROM(camera->position));
        if (winding * vector_dot(normal, sight) < 0)
            return CAUSE_NONE;
        cause = CAUSE_TURNED_AWAY;
    }
    return cause;
}

static Cause cause_for(Inspection *inspection, const Instance *instance, const Primitive *primitive) {
    const Material *material = &inspection->loading->scene->materials[primitive->material];
    if (material->flags & MATERIAL_GRAPH || inspection->triangles_looked_at > MAX_TRIANGLES_LOOKED_AT)
        return CAUSE_NONE;
    Cause cause = CAUSE_NONE;
    if (inspection->is_still && primitive->triangle_count)
        cause = inspection->camera && is_out_of_depth(inspection->camera, instance)
                    ? CAUSE_OUT_OF_DEPTH
                    : shape(inspection, instance, primitive,
                            !(material->flags & (MATERIAL_DOUBLE_SIDED | MATERIAL_VOLUME)));
    return cause ? cause : transparency(inspection, primitive, material);
}

/* Gives the first primitive's cause and material, or CAUSE_NONE if any is seen. Area lamps never are. */
static Cause first_cause(Inspection *inspection, const Arrangement *arrangement, uint32_t *material) {
    Cause first = CAUSE_NONE;
    for (size_t i = 0; i < arrangement->instance_count; i++) {
        const Instance *instance = &arrangement->instances[i];
        for (uint32_t k = 0; k < instance->mesh->primitive_count; k++) {
            const Primitive *primitive = &instance->mesh->primitives[k];
            if (inspection->loading->scene->materials[primitive->material].flags & MATERIAL_LAMP)
                continue;
            Cause cause = cause_for(inspection, instance, primitive);
            if (!cause)
                return CAUSE_NONE;
            if (!first)
                first = cause, *material = primitive->material;
        }
    }
    return first;
}

static void warn(const Loading *loading, Cause cause, uint32_t material) {
    static const char *const WORDS[] = {
        [CAUSE_CLEAR_MATERIAL] = "is wholly transparent",
        [CAUSE_CLEAR_VERTICES] = "is made wholly transparent by the alpha of its vertex colours",
        [CAUSE_CLEAR_TEXTURE] = "is made wholly transparent by its texture's alpha",
        [CAUSE_NO_SCALE] = "it is scaled to nothing",
        [CAUSE_NO_AREA] = "its triangles have no area",
        [CAUSE_OUT_OF_DEPTH] = "it is behind the scene's camera, or clipped by it; --camera auto frames it",
        [CAUSE_TURNED_AWAY] = "its faces are single-sided, and turned away from the scene's camera",
    };
    if (cause > CAUSE_CLEAR_TEXTURE) {
        summary_warn(loading->summary, "the model is invisible: %s", WORDS[cause]);
        return;
    }
    const char *name = loading->nodes->materials.items[material].name;
    if (name && *name)
        summary_warn(loading->summary, "the model is invisible: material \"%s\" %s", name, WORDS[cause]);
    else
        summary_warn(loading->summary, "the model is invisible: material %u %s", material, WORDS[cause]);
}

void visibility_check(const Loading *loading, const Arrangement *arrangement) {
    const SceneGraph *graph = loading->graph;
    if (!loading->summary->instanced_triangles && !loading->summary->curve_points)
        summary_warn(loading->summary, "the scene has no triangles to show");
    if (loading->to_render || loading->scene->is_snapshot)
        return;
    Inspection inspection = {loading, !graph->animation_count,
                             .image_alphas = NEW_ARRAY(double, loading->scene->image_count)};
    Camera camera;
    if (inspection.is_still && graph->camera_count && graph->cameras->camera.panorama == PANORAMA_NONE) {
        camera =
            camera_transform(graph->cameras->camera, &arrangement->states[graph->cameras->object].to_world);
        inspection.camera = &camera;
    }
    /* Decoding is slow, so the first look takes every texture for clear. Most scenes have something else to
     * show. */
    uint32_t material = 0;
    Cause cause = first_cause(&inspection, arrangement, &material);
    inspection.reads_textures = true;
    if (cause && (cause = first_cause(&inspection, arrangement, &material)))
        warn(loading, cause, material);
    free(inspection.image_alphas);
}
