/* Functions of one number that several textures are shaped by. */
#pragma once

#include "kernels/maths.h"

/* Rises from 0 to 1 as x does, and is level at both ends. */
INLINE float smooth_ramp(float x) {
    x = saturate(x);
    return x * x * (3.0f - 2.0f * x);
}

INLINE float fractional_part(float x) {
    return x - fast_floor(x);
}

/* The cosine and sine of any number of turns, in far less code than a driver's own. */
INLINE float2 phasor(float turns) {
    return circle_point(fractional_part(turns));
}

#define TURNS_PER_RADIAN (0.5f / PI)
