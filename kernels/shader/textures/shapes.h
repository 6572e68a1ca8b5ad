/* Functions of one number that several textures are shaped by. */
#pragma once

#include "kernels/shader/arithmetic.h"

/* Rises from 0 to 1 as x does, and is level at both ends. */
INLINE float smooth_ramp(float x) {
    x = saturate(x);
    return x * x * (3.0f - 2.0f * x);
}

/* The cosine and sine of any number of turns. */
INLINE float2 phasor(float turns) {
    return circle_point(fraction_of(turns));
}

#define TURNS_PER_RADIAN (0.5f / PI)
