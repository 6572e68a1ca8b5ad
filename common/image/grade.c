#include "common/image/grade.h"

#include <math.h>
#include <string.h>

/* Blender's exposure stops at 2^32. This leaves room for white balance, and is far from overflow. */
#define MAX_VALUE 1e15f

enum { MATRIX_SIZE = sizeof(float[3][3]), CURVES_SIZE = sizeof(GradeCurve[3]) };

_Static_assert(offsetof(Grade, curves) == offsetof(Grade, matrix) + MATRIX_SIZE, "packed as it lies");

static bool floats_are_bounded(Bytes bytes) {
    for (size_t at = 0; at < bytes.size; at += sizeof(float)) {
        float value;
        memcpy(&value, bytes.data + at, sizeof value);
        if (!(fabsf(value) <= MAX_VALUE))
            return false;
    }
    return true;
}

Grade *grade_unpack(Bytes packed, Error *error) {
    bool has_curves = packed.size == MATRIX_SIZE + CURVES_SIZE;
    if ((has_curves || packed.size == MATRIX_SIZE) && floats_are_bounded(packed)) {
        Grade *grade = memory_new(1, offsetof(Grade, matrix) + packed.size);
        grade->has_curves = has_curves;
        memcpy((uint8_t *)grade + offsetof(Grade, matrix), packed.data, packed.size);
        bool valid = true;
        for (int i = 0; has_curves && i < 3; i++)
            valid &= grade->curves[i].min < grade->curves[i].max;
        if (valid)
            return grade;
        free(grade);
    }
    error_set(error, ERROR_INPUT, "the exposure, white balance or curves of a view transform are damaged");
    return NULL;
}

Bytes grade_packed(const Grade *grade) {
    return (Bytes){(const uint8_t *)grade + offsetof(Grade, matrix),
                   MATRIX_SIZE + (grade->has_curves ? CURVES_SIZE : 0)};
}

void grade_apply_curves(const Grade *grade, Float4 colour[3]) {
    for (int i = 0; grade->has_curves && i < 3; i++) {
        const GradeCurve *curve = &grade->curves[i];
        Float4 place = (colour[i] - curve->min) * ((GRADE_CURVE_KNOTS - 1) / (curve->max - curve->min));
        Int4 before = __builtin_convertvector(float4_clamp(place, GRADE_CURVE_KNOTS - 2), Int4);
        colour[i] = float4_interpolate(curve->knots, before, place - __builtin_convertvector(before, Float4));
    }
}
