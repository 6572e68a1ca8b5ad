/* Morphing and linear blend skinning, as glTF defines them, and skinning by dual quaternions. */
#include "common/scene/dual_quaternion.h"
#include "common/scene/geometry.h"
#include "common/scene/limits.h"

/* Keeps a sum finite, and still past the limit that a pose refuses if it was. */
static float bounded(double value) {
    return fabs(value) < 2 * LIMIT_MAGNITUDE ? (float)value : (float)(2 * LIMIT_MAGNITUDE);
}

static float *morph(const Geometry *geometry, Attribute attribute, const double *weights) {
    size_t count = (size_t)geometry->vertex_count * attribute_width(attribute);
    float *values = memory_copy(geometry->base.values[attribute], count * sizeof(float));
    for (uint32_t target = 0; weights && target < geometry->target_count; target++) {
        const float *deltas = geometry->targets[target].values[attribute];
        if (!deltas || weights[target] == 0)
            continue;
        for (size_t i = 0; i < count; i++)
            values[i] = bounded(values[i] + weights[target] * deltas[i]);
    }
    if (attribute == ATTRIBUTE_COLOUR)
        for (size_t i = 0; i < count; i++)
            values[i] = fminf(fmaxf(values[i], 0), 1);
    return values;
}

/* Weights need not sum to one. A vertex that has none follows the first joint. */
static Transform blend_joints(const Geometry *geometry, size_t vertex, const Transform *joints) {
    Transform blend = {0};
    double total = 0;
    for (uint32_t set = 0; set < geometry->influence_count; set++)
        for (size_t i = vertex * 4; i < vertex * 4 + 4; i++) {
            double weight = geometry->influences[set].weights[i];
            if (weight <= 0)
                continue;
            transform_add(&blend, &joints[(uint32_t)geometry->influences[set].joints[i]], weight);
            total += weight;
        }
    if (total == 0)
        return joints[0];
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            blend.rows[row][column] /= total;
    return blend;
}

static Transform blend_dual_quaternions(const Geometry *geometry, size_t vertex, const DualQuaternion *joints,
                                        const Transform *linear) {
    double total = 0, share = fmin(geometry->dual_quaternion_shares[vertex], 1);
    for (uint32_t set = 0; set < geometry->influence_count; set++)
        for (size_t i = vertex * 4; i < vertex * 4 + 4; i++)
            total += fmax(geometry->influences[set].weights[i], 0);
    if (share <= 0 || total == 0)
        return *linear;
    DualQuaternion sum = {0};
    for (const Influences *set = geometry->influences; set < geometry->influences + geometry->influence_count;
         set++)
        for (size_t i = vertex * 4; i < vertex * 4 + 4; i++)
            if (set->weights[i] > 0)
                dual_quaternion_add(&sum, &joints[(uint32_t)set->joints[i]], set->weights[i] / total);
    Transform dual = dual_quaternion_transform(&sum), blend = {0};
    transform_add(&blend, &dual, share);
    transform_add(&blend, linear, 1 - share);
    return blend;
}

static void move_vertex(Attributes *attributes, size_t vertex, const Transform *transform) {
    float *position = attributes->values[ATTRIBUTE_POSITION] + vertex * 3;
    Vector moved = transform_point(transform, VECTOR_FROM(position));
    position[0] = bounded(moved.x), position[1] = bounded(moved.y), position[2] = bounded(moved.z);
    if (attributes->values[ATTRIBUTE_NORMAL]) {
        float *normal = attributes->values[ATTRIBUTE_NORMAL] + vertex * 3;
        vector_to_floats(transform_normal(transform, VECTOR_FROM(normal)), normal);
    }
    if (attributes->values[ATTRIBUTE_TANGENT]) {
        float *tangent = attributes->values[ATTRIBUTE_TANGENT] + vertex * 4;
        vector_to_floats(vector_unit(transform_direction(transform, VECTOR_FROM(tangent)), (Vector){0}),
                         tangent);
    }
}

Geometry geometry_deform(const Geometry *geometry, const double *weights, const Transform *joints) {
    Geometry deformed = {.vertex_count = geometry->vertex_count};
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (geometry->base.values[attribute])
            deformed.base.values[attribute] = morph(geometry, attribute, weights);
    DualQuaternion *duals = joints && geometry->dual_quaternion_shares
                                ? NEW_ARRAY(DualQuaternion, geometry->joints_needed)
                                : NULL;
    for (uint32_t i = 0; duals && i < geometry->joints_needed; i++)
        duals[i] = dual_quaternion_of(&joints[i]);
    for (size_t vertex = 0; vertex < geometry->vertex_count; vertex++) {
        Transform transform = joints ? blend_joints(geometry, vertex, joints) : TRANSFORM_IDENTITY;
        if (duals)
            transform = blend_dual_quaternions(geometry, vertex, duals, &transform);
        move_vertex(&deformed.base, vertex, &transform);
    }
    free(duals);
    return deformed;
}
