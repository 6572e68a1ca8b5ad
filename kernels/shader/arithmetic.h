/* Arithmetic as Blender's nodes define it: where a result would be undefined, it is 0. */
#pragma once

#include "kernels/maths.h"

/* A GPU's quotient may be two units out in its last place, and then floor(6 / 3) is 1. Graphs often count
 * tiles like that, so one step of Newton's method makes a quotient exact wherever it can be. */
INLINE float safe_divide(float a, float b) {
    if (b == 0.0f)
        return 0.0f;
    float quotient = a / b, refined = quotient + fast_fma(-quotient, b, a) / b;
    return fabs(refined) < FAR ? refined : quotient;
}

INLINE float3 safe_divide3(float3 a, float3 b) {
    return FLOAT3(b.x != 0.0f ? a.x / b.x : 0.0f, b.y != 0.0f ? a.y / b.y : 0.0f,
                  b.z != 0.0f ? a.z / b.z : 0.0f);
}

INLINE float fraction_of(float x) {
    return x - fast_floor(x);
}

/* A negative base needs a whole exponent. It is less exact than pow(), but needs far less code on a GPU.
 * Squares are exact, as distances are made of them. */
OUTLINE float safe_power(float base, float exponent) {
    if (exponent == 0.0f)
        return 1.0f;
    if (exponent == 2.0f)
        return base * base;
    if (base == 0.0f || (base < 0.0f && exponent != fast_floor(exponent)))
        return 0.0f;
    float size = exp2(exponent * log2(fabs(base)));
    return base < 0.0f && fraction_of(0.5f * exponent) != 0.0f ? -size : size;
}

/* Unlike lerp(), these give each end exactly, however large the other is. */
INLINE float mix_floats(float a, float b, float share) {
    return a * (1.0f - share) + b * share;
}
INLINE float3 mix_vectors(float3 a, float3 b, float share) {
    return a * (1.0f - share) + b * share;
}

/* To the last place or two, for angles up to a million. The libraries' functions go on to 1e38 with tables
 * and loops that every thread of a GPU would pay for. Whole quarter turns are taken off with pi / 2 in two
 * parts (Cody and Waite 1980), and Taylor's series do the rest. */
OUTLINE float2 cosine_and_sine(float angle) {
    float quarters = fast_floor(angle * (2.0f / PI) + 0.5f);
    float x = fast_fma(quarters, 0x1.777a5cp-25f, fast_fma(quarters, -0x1.921fb6p0f, angle));
    x = clampf(x, -1.0f, 1.0f);
    float s = x * x;
    float sine = x + x * s * (-1.0f / 6 + s * (1.0f / 120 + s * (-1.0f / 5040 + s * (1.0f / 362880))));
    float cosine = 1.0f + s * (-1.0f / 2 + s * (1.0f / 24 + s * (-1.0f / 720 + s * (1.0f / 40320))));
    float turn = fraction_of(0.25f * quarters);
    float2 point = turn == 0.25f || turn == 0.75f ? FLOAT2(-sine, cosine) : FLOAT2(cosine, sine);
    return turn < 0.5f ? point : -point;
}
