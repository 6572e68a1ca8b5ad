/* Moving and turning a vector, and taking it apart. */
#pragma once

#include "kernels/shader/arithmetic.h"
#include "kernels/shader/node.h"

/* About X, then Y, then Z; or the inverse of that, which is the same with X and Z exchanged. Each round turns
 * about the first axis, and then brings the next one to the front. */
OUTLINE float3 euler_rotate(float3 v, float3 angles, bool invert) {
    if (invert) {
        v = FLOAT3(v.z, v.y, v.x);
        angles = FLOAT3(angles.z, angles.y, angles.x);
    }
    NO_UNROLL
    for (int i = 0; i < 3; i++) {
        float2 turn = angles.x != 0.0f ? cosine_and_sine(angles.x) : FLOAT2(1.0f, 0.0f);
        v = FLOAT3(turn.x * v.y - turn.y * v.z, turn.y * v.y + turn.x * v.z, v.x);
        angles = FLOAT3(angles.y, angles.z, angles.x);
    }
    return invert ? FLOAT3(v.z, v.y, v.x) : v;
}

/* A point is scaled, rotated and moved. To do that to a texture, its coordinates get the inverse. */
NODE_FUNCTION(mapping) {
    uint32_t type = in->vector_type;
    float3 scale =
        type == MAPPING_TEXTURE || type == MAPPING_NORMAL ? safe_divide3(FLOAT3(1.0f), in->scale) : in->scale;
    float3 v = euler_rotate(type == MAPPING_TEXTURE ? in->vector - in->location : in->vector * scale,
                            in->rotation, type == MAPPING_TEXTURE);
    out->vector = type == MAPPING_POINT     ? v + in->location
                  : type == MAPPING_TEXTURE ? v * scale
                  : type == MAPPING_NORMAL  ? normalize_or(v, FLOAT3(0.0f))
                                            : v;
}

/* Rodrigues' formula. An axis of no length leaves the vector alone. */
INLINE float3 axis_rotate(float3 v, float3 axis, float angle) {
    float3 unit = normalize_or(axis, FLOAT3(0.0f)), along = unit * dot3(unit, v);
    float2 turn = cosine_and_sine(angle);
    return dot3(unit, unit) == 0.0f ? v : along + (v - along) * turn.x + cross3(unit, v) * turn.y;
}

NODE_FUNCTION(vector_rotate) {
    uint32_t type = in->rotation_type;
    float3 v = in->vector - in->center;
    float3 axis = type == ROTATION_AXIS_ANGLE
                      ? in->axis
                      : FLOAT3((float)(type == ROTATION_X_AXIS), (float)(type == ROTATION_Y_AXIS),
                               (float)(type == ROTATION_Z_AXIS));
    out->vector =
        in->center + (type == ROTATION_EULER_XYZ ? euler_rotate(v, in->rotation, in->invert)
                                                 : axis_rotate(v, axis, in->invert ? -in->angle : in->angle));
}

/* A normal takes the transpose of the opposite matrix. */
INLINE float3 transformed(Affine matrix, Affine opposite, float3 v, uint32_t type) {
    return type == TRANSFORM_POINT    ? affine_apply(matrix, v)
           : type == TRANSFORM_NORMAL ? from_basis(opposite.rows, v)
                                      : to_basis(matrix.rows, v);
}

/* It goes by way of the world, where a point is relative to the kernels' origin. A normal that stays in its
 * space is not even normalised. */
NODE_FUNCTION(vector_transform) {
    if (in->convert_to == (in->convert_from == FROM_OBJECT  ? TO_OBJECT
                           : in->convert_from == FROM_WORLD ? TO_WORLD
                                                            : TO_CAMERA)) {
        out->vector = in->vector;
        return;
    }
    float share = (float)(in->vector_type == TRANSFORM_POINT);
    float3 origin = share * position_to_world(kg, FLOAT3(0.0f));
    float3 camera = share * to_graph_axes(VECTOR(kg->scene->lens.position));
    float3 v = in->vector;
    if (in->convert_from == FROM_OBJECT)
        v = transformed(point_to_world(point), point_to_object(point), v, in->vector_type);
    else
        v = in->convert_from == FROM_CAMERA ? from_basis(camera_axes(kg), v) + camera : v - origin;
    if (in->convert_to == TO_OBJECT)
        v = transformed(point_to_object(point), point_to_world(point), v, in->vector_type);
    else
        v = in->convert_to == TO_CAMERA ? to_basis(camera_axes(kg), v - camera) : v + origin;
    out->vector = in->vector_type == TRANSFORM_NORMAL ? normalize_or(v, FLOAT3(0.0f)) : v;
}

NODE_FUNCTION(normal) {
    out->normal = normalize_or(in->direction, FLOAT3(0.0f));
    out->dot = dot3(out->normal, normalize_or(in->normal, FLOAT3(0.0f)));
}

NODE_FUNCTION(separate_xyz) {
    out->x = in->vector.x;
    out->y = in->vector.y;
    out->z = in->vector.z;
}

NODE_FUNCTION(combine_xyz) {
    out->vector = FLOAT3(in->x, in->y, in->z);
}
