/* A primitive's arrays, as the loader owns them and a pose deforms them. A Primitive points into one. */
#pragma once

#include "common/scene/scene.h"
#include "common/scene/transform.h"

typedef enum Attribute {
    ATTRIBUTE_POSITION,
    ATTRIBUTE_NORMAL,
    ATTRIBUTE_TANGENT,
    ATTRIBUTE_COLOUR,
    ATTRIBUTE_UV,
    ATTRIBUTE_COUNT = ATTRIBUTE_UV + UV_SET_COUNT,
} Attribute;

/* Floats for each vertex. */
static inline uint32_t attribute_width(Attribute attribute) {
    if (attribute <= ATTRIBUTE_NORMAL)
        return 3;
    return attribute >= ATTRIBUTE_UV ? 2 : 4;
}

/* Any may be NULL. */
typedef struct Attributes {
    float *values[ATTRIBUTE_COUNT];
} Attributes;

/* Four joints and their weights for each vertex. Joints are floats like all else that a vertex has, so that
 * one function can copy it. */
typedef struct Influences {
    float *joints, *weights;
} Influences;

typedef struct Geometry {
    uint32_t vertex_count, triangle_count;
    uint32_t *indices;
    Attributes base;
    AttributeList named;
    Attributes *targets; /* what each morph target adds */
    uint32_t target_count;
    Influences *influences;
    uint32_t influence_count;
    float *dual_quaternion_shares;  /* may be NULL */
    float *motion, *motion_normals; /* these three as Primitive has them */
    uint32_t step_count;
    uint32_t joints_needed; /* one more than the highest joint that has a weight */
    Curves curves;
} Geometry;

/* Frees its arrays. */
void geometry_clear(Geometry *geometry);

/* Points `primitive` at the arrays. */
void geometry_expose(const Geometry *geometry, Primitive *primitive);

Box geometry_bounds(const Geometry *geometry);

/* The sums over a primitive's triangles. The volume is signed, and taken about the middle of their mesh. */
typedef struct Measures {
    Box bounds;
    double volume, area;
} Measures;

Measures primitive_measure(const Primitive *primitive, Vector centre);

/* Appends a copy of each of the vertices in `originals`. */
void geometry_copy_vertices(Geometry *geometry, const uint32_t *originals, uint32_t count);

/* Generates tangents from one set of UVs, splitting the vertices that need two. */
void geometry_add_tangents(Geometry *geometry, uint32_t uv_set);

/* A morphed and then skinned copy of the vertices, without indices. Either of `weights`, one for each target,
 * and `joints` may be NULL. */
Geometry geometry_deform(const Geometry *geometry, const double *weights, const Transform *joints);
