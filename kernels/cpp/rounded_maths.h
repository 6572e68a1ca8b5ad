// For what a worker's host works out with the nodes' functions, which must have the same bits on every
// worker.
//
// The C library's functions of floats differ in their last bit between its versions, and between processors.
// So do those of doubles, but that survives the rounding to a float in fewer than one call in 500 million.
// Include this before the kernels' headers, and no system header after it.
#pragma once

#include "kernels/cpp/compat.h"

#define THROUGH_DOUBLE(function)               \
    INLINE float rounded_##function(float x) { \
        return float(function(double(x)));     \
    }                                          \
    ELEMENTWISE(rounded_##function)
THROUGH_DOUBLE(sin)
THROUGH_DOUBLE(cos)
THROUGH_DOUBLE(exp)
THROUGH_DOUBLE(exp2)
THROUGH_DOUBLE(log)
THROUGH_DOUBLE(log2)

INLINE float rounded_pow(float base, float exponent) {
    return float(pow(double(base), double(exponent)));
}

#define sin rounded_sin
#define cos rounded_cos
#define exp rounded_exp
#define exp2 rounded_exp2
#define log rounded_log
#define log2 rounded_log2
#define pow rounded_pow
