/* Four floats in one vector register, on any processor. The arithmetic operators work on each of them. */
#pragma once

#include <stdint.h>

typedef float Float4 __attribute__((vector_size(4 * sizeof(float))));

/* A comparison gives -1 in each place where it holds, and 0 in the others. */
typedef int32_t Int4 __attribute__((vector_size(sizeof(Float4))));

/* A loop over channels or pixels, unrolled so that they stay in registers. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define EACH(i, count) _Pragma("GCC unroll 4") for (int i = 0; (i) < (count); (i)++)

static inline Float4 float4_of(float value) {
    return (Float4){value, value, value, value};
}

static inline Float4 float4_choose(Int4 condition, Float4 then, Float4 otherwise) {
    return (Float4)((condition & (Int4)then) | (~condition & (Int4)otherwise));
}

static inline Float4 float4_min(Float4 a, Float4 b) {
    return float4_choose(a < b, a, b);
}

static inline Float4 float4_max(Float4 a, Float4 b) {
    return float4_choose(a > b, a, b);
}

/* To between 0 and `high`. NaN gives 0. */
static inline Float4 float4_clamp(Float4 value, float high) {
    return float4_min(float4_max(value, float4_of(0)), float4_of(high));
}

/* A fraction of the way from knot `before` to the next. */
static inline Float4 float4_interpolate(const float *knots, Int4 before, Float4 fraction) {
    const float *a = knots + before[0], *b = knots + before[1], *c = knots + before[2],
                *d = knots + before[3];
    Float4 from = {a[0], b[0], c[0], d[0]}, to = {a[1], b[1], c[1], d[1]};
    return from + (to - from) * fraction;
}

/* Of four colours, with each channel in a vector of its own. */
static inline void float4_transform(const float matrix[3][3], Float4 colour[3]) {
    Float4 red = colour[0], green = colour[1], blue = colour[2];
    EACH(i, 3)
        colour[i] = matrix[i][0] * red + matrix[i][1] * green + matrix[i][2] * blue;
}
