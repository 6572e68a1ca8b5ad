/* A Motion at one time: its transform, and the corners and normals of its triangles. */
#pragma once

#include "kernels/material/attributes.h"

typedef struct Affine {
    Basis rows;
    float3 shift;
} Affine;

INLINE Affine affine_load(GLOBAL const float4 *rows) {
    float4 x = rows[0], y = rows[1], z = rows[2];
    Affine affine = {{x.xyz, y.xyz, z.xyz}, FLOAT3(x.w, y.w, z.w)};
    return affine;
}

INLINE float3 affine_apply(Affine affine, float3 position) {
    return to_basis(affine.rows, position) + affine.shift;
}

INLINE Basis basis_transposed(Basis basis) {
    Basis transposed = {FLOAT3(basis.x.x, basis.y.x, basis.z.x), FLOAT3(basis.x.y, basis.y.y, basis.z.y),
                        FLOAT3(basis.x.z, basis.y.z, basis.z.z)};
    return transposed;
}

/* What has no volume has no inverse, and gives all zeros. The matrix is scaled to about 1 meanwhile, since
 * the cube of its size may not fit a float. */
INLINE Affine affine_inverse(Affine affine) {
    Basis m = basis_transposed(affine.rows);
    float unit = 1.0f / maxf(max_component(fabs(m.x) + fabs(m.y) + fabs(m.z)), 1e-18f);
    float3 x = m.x * unit, y = m.y * unit, z = m.z * unit;
    float determinant = dot3(cross3(x, y), z), gain = fabs(determinant) > 1e-18f ? unit / determinant : 0.0f;
    Basis rows = {cross3(y, z) * gain, cross3(z, x) * gain, cross3(x, y) * gain};
    Affine inverse = {rows, -to_basis(rows, affine.shift)};
    return inverse;
}

typedef struct Moment {
    GLOBAL const Motion *motion; /* null for what stands still */
    float time;
} Moment;

INLINE bool moment_moves(Moment moment) {
    return HAS(MOTION) && moment.motion;
}

INLINE uint32_t moment_step_count(Moment moment) {
    return moment_moves(moment) ? moment.motion->step_count : 0;
}

/* Two neighbours in a list, and how far it is from the first to the second. */
typedef struct Interval {
    uint32_t first;
    float share;
} Interval;

/* In a list of at least two that lie evenly from -1 to 1. */
INLINE Interval interval_at(float time, uint32_t count) {
    float place = (0.5f * time + 0.5f) * (float)(count - 1);
    uint32_t first = min((uint32_t)place, count - 2);
    Interval interval = {first, place - (float)first};
    return interval;
}

/* sin(x) / x by its Taylor series, which is good to 2e-6 within pi / 2 of 0. */
INLINE float sinc(float x) {
    float s = x * x;
    return 1.0f + s * (-1.0f / 6.0f + s * (1.0f / 120.0f + s * (-1.0f / 5040.0f + s * (1.0f / 362880.0f))));
}

/* The columns of the rotation that a quaternion of any length stands for. */
INLINE Basis quaternion_axes(float4 q) {
    float3 v = q.xyz, twice = v * (2.0f / (dot3(v, v) + q.w * q.w)), by_w = twice * q.w;
    float diagonal = 1.0f - dot3(twice, v);
    Basis axes = {twice * v.x + FLOAT3(diagonal, by_w.z, -by_w.y),
                  twice * v.y + FLOAT3(-by_w.z, diagonal, by_w.x),
                  twice * v.z + FLOAT3(by_w.y, -by_w.x, diagonal)};
    return axes;
}

/* From its mesh's own space to the world. Between keys it turns at an even rate (Shoemake 1985, "Animating
 * rotation with quaternion curves"), and the rest changes linearly. */
OUTLINE Affine moment_mesh_transform(Moment moment) {
    Interval at = interval_at(moment.time, moment.motion->key_count);
    GLOBAL const MotionKey *key = (GLOBAL const MotionKey *)(moment.motion + 1) + at.first;
    GLOBAL const float4 *from = (GLOBAL const float4 *)key, *to = (GLOBAL const float4 *)(key + 1);
    float rest = 1.0f - at.share, arc = from[1].w;
    Basis axes =
        quaternion_axes(from[0] * (rest * sinc(rest * arc)) + to[0] * (at.share * sinc(at.share * arc)));
    float3 scale = lerp3(from[2].xyz, to[2].xyz, at.share), shear = lerp3(from[3].xyz, to[3].xyz, at.share);
    Basis columns = {axes.x * scale.x, axes.x * shear.x + axes.y * scale.y,
                     axes.x * shear.y + axes.y * shear.z + axes.z * scale.z};
    Affine affine = {basis_transposed(columns), lerp3(from[1].xyz, to[1].xyz, at.share)};
    return affine;
}

/* From its tree's space to the world. */
INLINE Affine moment_transform(Moment moment) {
    Affine affine = moment_mesh_transform(moment);
    affine.shift = affine_apply(affine, VECTOR(moment.motion->centre));
    return affine;
}

/* `attributes` are the triangle's. */
INLINE GLOBAL const float4 *step_rows(GLOBAL const uint4 *attributes, uint32_t step, uint32_t step_count) {
    return (GLOBAL const float4 *)attributes - 3 * (size_t)(step_count - step);
}

/* Moves the three rows of a Triangle to where it is at kg->time, and keeps their fourth words. */
INLINE void deform_corners(const KernelGlobals *kg, uint32_t step_count, float4 *a, float4 *b, float4 *c) {
    if (!HAS(MOTION) || !step_count)
        return;
    Interval at = interval_at(kg->time, step_count);
    GLOBAL const float4 *rows = step_rows(scene_at(kg, float_as_uint(c->w)), at.first, step_count);
    *a = FLOAT4(lerp3(rows[0].xyz, rows[3].xyz, at.share), a->w);
    *b = FLOAT4(lerp3(rows[1].xyz, rows[4].xyz, at.share), b->w);
    *c = FLOAT4(lerp3(rows[2].xyz, rows[5].xyz, at.share), c->w);
}

/* The smooth normal of a triangle that has one, in its tree's space and not of unit length. */
INLINE float3 moment_normal(Moment moment, GLOBAL const uint4 *attributes, SurfacePoint point) {
    uint32_t step_count = moment_step_count(moment);
    if (!step_count)
        return surface_direction(point, attributes[0]);
    Interval at = interval_at(moment.time, step_count);
    GLOBAL const uint4 *rows = (GLOBAL const uint4 *)step_rows(attributes, at.first, step_count);
    return lerp3(surface_direction(point, UINT4(rows[0].w, rows[1].w, rows[2].w, 0)),
                 surface_direction(point, UINT4(rows[3].w, rows[4].w, rows[5].w, 0)), at.share);
}
