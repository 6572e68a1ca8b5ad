/* What a scene does to its linear light before its view transform: curves, then exposure and white balance.
 *
 * The packed form is what python/sheaf/blender/importing/view.py writes and jobs store. It is the struct's
 * floats, little-endian: the matrix, and then the three curves or none. */
#pragma once

#include "common/base/memory.h"
#include "common/image/float4.h"

/* Blender draws a curve as 256 straight pieces. One more at each end gives its slope beyond. */
enum { GRADE_CURVE_KNOTS = 257 + 2 };

/* The knots are evenly spaced from `min` to `max`, and the first and last pieces go on without end. */
typedef struct GradeCurve {
    float min, max;
    float knots[GRADE_CURVE_KNOTS];
} GradeCurve;

typedef struct Grade {
    bool has_curves;
    float matrix[3][3];
    GradeCurve curves[]; /* red, green and blue, if it has them */
} Grade;

/* Takes any bytes. Its errors are ERROR_INPUT. Free it with free(). */
Grade *grade_unpack(Bytes packed, Error *error);

/* The bytes are the grade's own. */
Bytes grade_packed(const Grade *grade);

/* To four pixels, with each channel in a vector of its own. */
void grade_apply_curves(const Grade *grade, Float4 colour[3]);
