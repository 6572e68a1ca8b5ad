/* The point at which a graph is evaluated, and what nodes may ask of it.
 *
 * Everything here is in the world as Blender has it, with +Z up. Positions are still relative to the kernels'
 * origin. A bump evaluates its height again beside the point, so a node must take the position, the normal
 * and attributes through the functions below, which heed that shift. */
#pragma once

#include "kernels/closure/closure.h"
#include "kernels/material/strand.h"
#include "kernels/shader/program.h"
#include "kernels/split/path.h"
#include "kernels/volume/medium.h"

/* The ray that found the point. */
typedef struct ShaderRay {
    float3 direction; /* in the kernels' axes */
    float length;
    float footprint; /* the width of a pixel there */
    uint32_t kind;   /* TRACED_ bits */
    uint32_t flags;  /* a path's, which count its bounces */
} ShaderRay;

typedef struct ShaderPoint {
    float3 position, incoming;
    float3 face_normal, normal; /* on the side of `incoming`; a displacement has bent the second */
    bool front, displaced;
    bool is_distant; /* on the world or a sun, where `position` is a direction */
    float3 edges[2]; /* from the triangle's first corner */
    float2 barycentric;
    float2 shift; /* of the node that is running */
    ShaderRay ray;
    GLOBAL const uint4 *rows; /* the triangle's attributes; null on a lamp or the world */
    GLOBAL const ShaderInstance *instance;
    Moment moment;                /* of its placement; only where it has `rows` */
    GLOBAL const uint32_t *block; /* of its graph */
    float holdout;
    /* Only where point_is_on_strand(). The edges are then along it and across it. */
    GLOBAL const Strand *strand;
    uint32_t segment;
    float3 axis; /* the middle of the strand */
    float radius_scale;
    Closures closures;
    GLOBAL const Volume *volume; /* that it lies within; null on any surface */
    Medium medium;               /* only there */
} ShaderPoint;

INLINE GLOBAL const ShaderHead *shader_head(const ShaderPoint *point) {
    return (GLOBAL const ShaderHead *)point->block;
}

/* For a point that has its place and its normals. Leaves its closures empty, and set to take no lobes. */
INLINE void shader_point_clear(const KernelGlobals *kg, ShaderPoint *point, bool front) {
    point->front = front;
    point->displaced = point->is_distant = false;
    point->holdout = 0.0f;
    point->strand = 0;
    point->volume = 0;
    ClosurePoint at = {scene_at(kg, kg->scene->graphs.closure_tables),
                       point->incoming,
                       point->face_normal,
                       point->normal,
                       front,
                       CLOSURE_NO_LOBES};
    point->closures.point = at;
    closures_clear(&point->closures);
}

INLINE bool point_is_on_strand(const ShaderPoint *point) {
    return HAS(CURVES) && point->strand;
}
INLINE bool point_is_on_ribbon(const ShaderPoint *point) {
    return point_is_on_strand(point) && point->strand->shape == STRAND_RIBBON;
}
INLINE bool point_is_on_curve(const ShaderPoint *point) {
    return point_is_on_strand(point) && point->strand->shape != STRAND_SPHERE;
}

INLINE float3 to_graph_axes(float3 v) {
    return FLOAT3(v.x, -v.z, v.y);
}
INLINE float3 from_graph_axes(float3 v) {
    return FLOAT3(v.x, v.z, -v.y);
}

/* ---- Spaces ---- */

INLINE Basis matrix_rows(GLOBAL const float (*matrix)[4]) {
    Basis rows = {VECTOR(matrix[0]), VECTOR(matrix[1]), VECTOR(matrix[2])};
    return rows;
}
INLINE Affine matrix_affine(GLOBAL const float (*matrix)[4]) {
    Affine affine = {matrix_rows(matrix), FLOAT3(matrix[0][3], matrix[1][3], matrix[2][3])};
    return affine;
}
INLINE float3 matrix_apply(GLOBAL const float (*matrix)[4], float3 position) {
    return affine_apply(matrix_affine(matrix), position);
}

/* Whether its instance's own matrices are not those of the ray's time. */
INLINE bool point_moves(const ShaderPoint *point) {
    return HAS(MOTION) && point->rows && moment_moves(point->moment) &&
           triangle_head(point->rows)->instance & TRIANGLE_IN_OBJECT_SPACE;
}

INLINE Affine point_to_world(const ShaderPoint *point) {
    if (!point_moves(point))
        return matrix_affine(point->instance->to_world);
    Affine moved = moment_mesh_transform(point->moment);
    Affine turned = {{moved.rows.x, -moved.rows.z, moved.rows.y}, to_graph_axes(moved.shift)};
    return turned;
}
INLINE Affine point_to_object(const ShaderPoint *point) {
    if (!point_moves(point))
        return matrix_affine(point->instance->to_object);
    return affine_inverse(point_to_world(point));
}

INLINE float3 direction_to_world(const ShaderPoint *point, float3 direction) {
    return to_basis(point_to_world(point).rows, direction);
}

/* These two give a unit vector, or 0. */
INLINE float3 normal_to_world(const ShaderPoint *point, float3 normal) {
    return normalize_or(from_basis(point_to_object(point).rows, normal), FLOAT3(0.0f));
}
INLINE float3 normal_to_object(const ShaderPoint *point, float3 normal) {
    return normalize_or(from_basis(point_to_world(point).rows, normal), FLOAT3(0.0f));
}

/* The camera's right, up and forward. */
INLINE Basis camera_axes(const KernelGlobals *kg) {
    const Lens *lens = &kg->scene->lens;
    Basis axes = {to_graph_axes(VECTOR(lens->right)), to_graph_axes(VECTOR(lens->up)),
                  to_graph_axes(VECTOR(lens->forward))};
    return axes;
}

INLINE float3 position_to_camera(const KernelGlobals *kg, float3 position) {
    return to_basis(camera_axes(kg), position - to_graph_axes(VECTOR(kg->scene->lens.position)));
}

INLINE float3 position_to_world(const KernelGlobals *kg, float3 position) {
    return position + to_graph_axes(VECTOR(kg->scene->graphs.origin));
}

/* ---- The shift ---- */

/* Two unit vectors along the face, and its normal. A path keeps only the width of its pixel, so any two would
 * do. With the first across (1, 1, 1), a bump takes its differences in the directions that Cycles does. */
INLINE Basis footprint_axes(const ShaderPoint *point) {
    float3 normal = point->face_normal;
    float3 x = normalize_or(cross3(FLOAT3(1.0f), normal), FLOAT3(0.0f, 0.70710678f, -0.70710678f));
    Basis axes = {x, cross3(normal, x), normal};
    return axes;
}

INLINE bool point_is_shifted(const ShaderPoint *point) {
    return point->shift.x != 0.0f || point->shift.y != 0.0f;
}

INLINE float3 point_offset(const ShaderPoint *point) {
    return from_basis(footprint_axes(point), FLOAT3(point->shift * point->ray.footprint, 0.0f));
}

INLINE float3 point_position(const ShaderPoint *point) {
    return point_is_shifted(point) ? point->position + point_offset(point) : point->position;
}

INLINE float3 point_object_position(const ShaderPoint *point) {
    return affine_apply(point_to_object(point), point_position(point));
}

/* The weights of the second and third corners. From behind they shift the other way, as in Cycles, so that a
 * bump on the front is a dent in the back. */
OUTLINE float2 point_barycentric(const ShaderPoint *point) {
    if (!point_is_shifted(point))
        return point->barycentric;
    float3 offset = point_offset(point), first = cross3(point->edges[1], point->face_normal),
           second = cross3(point->face_normal, point->edges[0]);
    float area = dot3(first, point->edges[0]) * (point->front ? 1.0f : -1.0f);
    return point->barycentric +
           FLOAT2(dot3(offset, first), dot3(offset, second)) * (area != 0.0f ? reciprocal(area) : 0.0f);
}

/* ---- Normals ---- */

INLINE bool point_is_smooth(const ShaderPoint *point) {
    return point->rows && point->rows[0].x != 0;
}

/* The barycentric coordinates of a corner, and its weight at the point. */
INLINE float2 corner_place(uint32_t corner) {
    return FLOAT2((float)(corner == 1), (float)(corner == 2));
}
INLINE float corner_weight(const ShaderPoint *point, uint32_t corner) {
    float2 weights = point->barycentric;
    return corner == 0 ? 1.0f - weights.x - weights.y : corner == 1 ? weights.x : weights.y;
}

/* The smooth normal at those weights of the corners, on the side of `incoming`. */
OUTLINE float3 triangle_normal(const ShaderPoint *point, float2 barycentric) {
    if (!point_is_smooth(point))
        return point->face_normal;
    SurfacePoint place = {0, 0, barycentric};
    float3 normal = moment_normal(point->moment, point->rows, place);
    normal = triangle_head(point->rows)->instance & TRIANGLE_IN_OBJECT_SPACE ? normal_to_world(point, normal)
                                                                             : to_graph_axes(normal);
    return normalize_or(point->front ? normal : -normal, point->face_normal);
}

INLINE float3 point_normal(const ShaderPoint *point) {
    return point_is_shifted(point) && !point->displaced ? triangle_normal(point, point_barycentric(point))
                                                        : point->normal;
}

/* ---- Attributes ---- */

/* One number fills x, y and z, and two leave z at 0. Without a fourth, w is 1. */
typedef struct AttributeValue {
    float4 value;
    uint32_t width; /* 0 where the attribute is missing, and its value is then all 0 */
} AttributeValue;

INLINE AttributeValue instance_attribute(const ShaderPoint *point, uint32_t index) {
    AttributeValue missing = {FLOAT4(0.0f), 0};
    if (index == ATTRIBUTE_NOWHERE)
        return missing;
    GLOBAL const float4 *row = (GLOBAL const float4 *)(point->instance + 1) + index;
    AttributeValue found = {*row, 4};
    return *(GLOBAL const uint32_t *)row == NO_INDEX ? missing : found;
}

/* `attribute` is what an ATTRIBUTE row gives the node. */
OUTLINE AttributeValue point_attribute(const ShaderPoint *point, uint32_t attribute) {
    if (!point->rows)
        return instance_attribute(point, ATTRIBUTE_NOWHERE);
    GLOBAL const TriangleHead *head = triangle_head(point->rows);
    uint32_t index = attribute & ATTRIBUTE_NOWHERE;
    uint32_t entry =
        index == ATTRIBUTE_NOWHERE ? 0 : ((GLOBAL const uint32_t *)(point->rows - head->directory))[index];
    uint32_t width = entry & DIRECTORY_WIDTH_MASK, step = entry & DIRECTORY_FLAT ? 0 : width;
    if (!width)
        return instance_attribute(point, attribute >> ATTRIBUTE_INSTANCE_SHIFT);
    GLOBAL const float *values = (GLOBAL const float *)(head + 1) + (entry >> DIRECTORY_PLACE_SHIFT);
    SurfacePoint place = {0, 0, point_barycentric(point)};
    if (point_is_on_strand(point)) {
        values += (size_t)width * (step ? point->strand->first_point + point->segment : point->strand->index);
        place.barycentric.y = 0.0f;
    }
#define COMPONENT(i) INTERPOLATE(place, values[i], values[step + (i)], values[2 * step + (i)])
    float x = COMPONENT(0), y = width > 1 ? COMPONENT(1) : x;
    AttributeValue found = {FLOAT4(x, y,
                                   width > 2   ? COMPONENT(2)
                                   : width > 1 ? 0.0f
                                               : x,
                                   width > 3 ? COMPONENT(3) : 1.0f),
                            width};
#undef COMPONENT
    return found;
}

/* The attribute "generated", or else the position in object space. */
INLINE float3 point_generated(const ShaderPoint *point, uint32_t attribute) {
    if (HAS(VARYING_VOLUMES) && point->volume)
        return point_object_position(point) * VECTOR(point->volume->generated_scale) +
               VECTOR(point->volume->generated_offset);
    AttributeValue generated = point_attribute(point, attribute);
    return generated.width ? (float3)generated.value.xyz : point_object_position(point);
}
