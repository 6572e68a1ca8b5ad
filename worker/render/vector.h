/* What building a scene for the kernels needs beyond common/scene/transform.h. */
#pragma once

#include <float.h>
#include <math.h>

#include "common/scene/transform.h"

static inline double vector_axis(Vector v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}
static inline Vector vector_from_to(Vector a, Vector b) {
    return vector_subtract(b, a);
}
static inline Vector vector_along(Vector from, Vector way, double t) {
    return vector_add(from, vector_scale(way, t));
}
static inline double vector_average(Vector v) {
    return (v.x + v.y + v.z) / 3;
}
static inline double vector_luminance(Vector v) {
    return 0.2126 * v.x + 0.7152 * v.y + 0.0722 * v.z;
}

/* Zero stays zero. */
static inline Vector vector_direction(Vector v) {
    return vector_unit(v, v);
}

/* Twice its area, along its normal. */
static inline Vector triangle_span(const float *a, const float *b, const float *c) {
    return vector_cross(vector_from_to(VECTOR_FROM(a), VECTOR_FROM(b)),
                        vector_from_to(VECTOR_FROM(a), VECTOR_FROM(c)));
}

/* What turns normals, but for their length: the inverse transpose times the determinant's size. A transform
 * that flattens a mesh has one too. */
static inline Transform transform_for_normals(const Transform *t) {
    Transform result = {0};
    double sign = transform_determinant(t) < 0 ? -1 : 1;
    for (int row = 0; row < 3; row++) {
        Vector cofactors =
            vector_cross(VECTOR_FROM(t->rows[(row + 1) % 3]), VECTOR_FROM(t->rows[(row + 2) % 3]));
        for (int column = 0; column < 3; column++)
            result.rows[row][column] = sign * vector_axis(cofactors, column);
    }
    return result;
}

/* First moves a point by `before`, and at the end takes `origin` away. */
static inline Transform transform_between(Vector before, const Transform *transform, Vector origin) {
    Transform result = *transform;
    Vector shift = vector_from_to(origin, transform_point(transform, before));
    for (int row = 0; row < 3; row++)
        result.rows[row][3] = vector_axis(shift, row);
    return result;
}

static inline Transform transform_inverse(const Transform *transform) {
    Transform cofactors = transform_for_normals(transform), inverse = {0};
    double scale = 1 / fabs(transform_determinant(transform));
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            inverse.rows[row][column] = cofactors.rows[column][row] * scale;
    return transform_between(vector_scale(transform_point(transform, (Vector){0}), -1), &inverse,
                             (Vector){0});
}

static inline void transform_to_floats(const Transform *transform, float rows[3][4]) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            rows[row][column] = (float)transform->rows[row][column];
}

/* A box in the kernels' precision. */
typedef struct Bounds {
    float low[3], high[3];
} Bounds;

#define BOUNDS_EMPTY ((Bounds){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}})

static inline bool bounds_is_empty(const Bounds *box) {
    return box->low[0] > box->high[0];
}

static inline void bounds_join(Bounds *box, const Bounds *other) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = other->low[axis] < box->low[axis] ? other->low[axis] : box->low[axis];
        box->high[axis] = other->high[axis] > box->high[axis] ? other->high[axis] : box->high[axis];
    }
}

static inline void bounds_include(Bounds *box, const float *point) {
    bounds_join(box, &(Bounds){{point[0], point[1], point[2]}, {point[0], point[1], point[2]}});
}

static inline Vector bounds_size(const Bounds *box) {
    return vector_from_to(VECTOR_FROM(box->low), VECTOR_FROM(box->high));
}
static inline Vector bounds_centre(const Bounds *box) {
    return vector_along(VECTOR_FROM(box->low), bounds_size(box), 0.5);
}

static inline Vector bounds_corner(const Bounds *box, int corner) {
    return (Vector){(corner & 1 ? box->high : box->low)[0], (corner & 2 ? box->high : box->low)[1],
                    (corner & 4 ? box->high : box->low)[2]};
}

/* Grows it for the rounding of its own corners, and for that of a test against something `extent` across. */
static inline void bounds_pad(Bounds *box, float extent) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] -= 0x1p-23f * (fabsf(box->low[axis]) + extent);
        box->high[axis] += 0x1p-23f * (fabsf(box->high[axis]) + extent);
    }
}
