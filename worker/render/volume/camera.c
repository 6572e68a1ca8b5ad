#include "worker/render/volume/camera.h"

#include "kernels/volume/data.h"
#include "worker/render/shader/instances.h"
#include "worker/render/vector.h"

/* Nearly straight up, which is the way that Cycles looks, and so gives its answer for a mesh that is not
 * closed. The tilt keeps the ray off the edges of a mesh that is centred on the camera. */
static const Vector LOOKING = {0.000731, 1, 0.000419};

typedef struct NearestFace {
    double distance;
    bool is_back;
} NearestFace;

/* Moller and Trumbore 1997, "Fast, minimum storage ray-triangle intersection". */
static void meet_triangles(const Primitive *primitive, Vector origin, Vector direction,
                           NearestFace *nearest) {
    for (uint32_t i = 0; i < primitive->triangle_count; i++) {
        const uint32_t *corners = primitive->triangles[i];
        Vector a = VECTOR_FROM(primitive->positions[corners[0]]);
        Vector first = vector_subtract(VECTOR_FROM(primitive->positions[corners[1]]), a),
               second = vector_subtract(VECTOR_FROM(primitive->positions[corners[2]]), a);
        Vector from_corner = vector_subtract(origin, a), p = vector_cross(direction, second),
               q = vector_cross(from_corner, first);
        double facing = vector_dot(first, p);
        if (facing == 0)
            continue;
        double u = vector_dot(from_corner, p) / facing, v = vector_dot(direction, q) / facing,
               distance = vector_dot(second, q) / facing;
        if (u >= 0 && v >= 0 && u + v <= 1 && distance > 0 && distance < nearest->distance)
            *nearest = (NearestFace){distance, facing < 0};
    }
}

static bool holds_point(const Materials *materials, const Pose *pose, const Volume *volume, Vector point) {
    const Instance *instance =
        &pose->instances[volume->instance - shader_instances_first(&materials->shaders)];
    const Mesh *mesh = instance->mesh;
    if (!isnormal(transform_determinant(&instance->to_world)))
        return false;
    Transform to_object = transform_inverse(&instance->to_world);
    Vector origin = transform_point(&to_object, point);
    if (!box_holds_point(mesh->bounds, origin))
        return false;
    NearestFace nearest = {INFINITY, false};
    for (const Primitive *each = mesh->primitives; each < mesh->primitives + mesh->primitive_count; each++)
        if ((materials_surface(materials, each, pose->variant) & SURFACE_MATERIAL_MASK) == volume->material)
            meet_triangles(each, origin, transform_direction(&to_object, LOOKING), &nearest);
    return nearest.is_back;
}

static Vector near_clip_middle(const SceneData *scene) {
    const Lens *lens = &scene->lens;
    Vector middle = vector_along(VECTOR_FROM(lens->position), VECTOR_FROM(lens->forward), lens->near_clip);
    if (!lens->orthographic)
        return middle;
    middle = vector_along(middle, VECTOR_FROM(lens->right), lens->corner[0] + scene->graphs.film_size[0] / 2);
    return vector_along(middle, VECTOR_FROM(lens->up), lens->corner[1] - scene->graphs.film_size[1] / 2);
}

void volumes_find_camera(const Materials *materials, const Pose *pose, Vector origin, RenderFrame *frame) {
    VolumeTable *volumes = &frame->scene.graphs.volumes;
    Vector point = vector_add(origin, near_clip_middle(&frame->scene));
    uint32_t found = 0;
    if (volumes->world)
        volumes->around_camera[found++] = volumes->world;
    for (uint32_t i = 0; i < volumes->count && found < MAX_NESTED_VOLUMES; i++) {
        const Volume *volume = (const Volume *)pages_at(frame->pages, volumes->table) + i;
        if (volume->instance != NO_INDEX && holds_point(materials, pose, volume, point))
            volumes->around_camera[found++] = i + 1;
    }
}
