/* Four floats in one vector register, on any processor. The arithmetic operators work on each of them. */
#pragma once

#include <stdint.h>

typedef float Float4 __attribute__((vector_size(4 * sizeof(float))));

/* A comparison gives -1 in each place where it holds, and 0 in the others. */
typedef int32_t Int4 __attribute__((vector_size(sizeof(Float4))));

static inline Float4 float4_of(float value) {
    return (Float4){value, value, value, value};
}

static inline Float4 float4_choose(Int4 condition, Float4 then, Float4 otherwise) {
    return (Float4)((condition & (Int4)then) | (~condition & (Int4)otherwise));
}

static inline Float4 float4_lesser(Float4 a, Float4 b) {
    return float4_choose(a < b, a, b);
}

static inline Float4 float4_greater(Float4 a, Float4 b) {
    return float4_choose(a > b, a, b);
}

/* To between 0 and `high`. NaN gives 0. */
static inline Float4 float4_clamp(Float4 value, float high) {
    return float4_lesser(float4_greater(value, float4_of(0)), float4_of(high));
}
