#include "worker/render/deformation.h"

#include <sys/param.h>

#include "worker/render/vector.h"

uint32_t deformation_step_count(const Primitive *primitive, const Instance *in_place) {
    return MAX(primitive->step_count, in_place ? in_place->step_count : 0u);
}

/* Where a step of the tree falls among `count` others: `share` of the way from `first` to the next. */
typedef struct Interval {
    uint32_t first;
    double share;
} Interval;

static Interval interval_at(const Deformation *deformation, uint32_t step, uint32_t count) {
    double place = (double)step * (count - 1) / (deformation->step_count - 1);
    uint32_t first = MIN((uint32_t)place, count - 2);
    return (Interval){first, place - first};
}

/* `offsets` has all the steps of each vertex, and may be NULL. */
static Vector value_at(const Deformation *deformation, float (*values)[3], float (*offsets)[3],
                       uint32_t vertex, uint32_t step) {
    if (!offsets)
        return VECTOR_FROM(values[vertex]);
    uint32_t count = deformation->primitive->step_count;
    Interval at = interval_at(deformation, step, count);
    float(*pair)[3] = offsets + (size_t)vertex * count + at.first;
    return vector_along(vector_add(VECTOR_FROM(values[vertex]), VECTOR_FROM(pair[0])),
                        vector_from_to(VECTOR_FROM(pair[0]), VECTOR_FROM(pair[1])), at.share);
}

static Transform transform_at(const Deformation *deformation, uint32_t step) {
    const Instance *instance = deformation->in_place;
    Transform transform = *deformation->transform;
    if (!instance || !instance->step_count)
        return transform;
    Interval at = interval_at(deformation, step, instance->step_count);
    const Transform *pair = instance->steps + at.first;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            transform.rows[row][column] += (1 - at.share) * pair[0].rows[row][column] +
                                           at.share * pair[1].rows[row][column] -
                                           instance->to_world.rows[row][column];
    return transform;
}

Vector deformation_position(const Deformation *deformation, uint32_t vertex, uint32_t step) {
    const Primitive *primitive = deformation->primitive;
    Transform transform = transform_at(deformation, step);
    return transform_point(&transform,
                           value_at(deformation, primitive->positions, primitive->motion, vertex, step));
}

Vector deformation_normal(const Deformation *deformation, uint32_t vertex, uint32_t step) {
    const Primitive *primitive = deformation->primitive;
    Transform transform = transform_at(deformation, step);
    Vector normal = value_at(deformation, primitive->normals, primitive->motion_normals, vertex, step);
    return vector_unit(transform_normal(&transform, normal), (Vector){0, 1, 0});
}
