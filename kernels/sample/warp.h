/* From the unit square to other shapes. */
#pragma once

#include "kernels/maths.h"
#include "kernels/scene_data.h"

INLINE float2 warp_to_disk(float2 u) {
    return fast_sqrt(u.x) * circle_point(u.y);
}

/* About +Z, with pdf cos / pi. */
INLINE float3 warp_to_cosine(float2 u) {
    return FLOAT3(warp_to_disk(u), fast_sqrt(1.0f - u.x));
}

/* About +Z, uniformly where 1 - cos is below `spread`. */
INLINE float3 warp_to_cone(float2 u, float spread) {
    float drop = u.x * spread;
    return FLOAT3(safe_sqrt(drop * (2.0f - drop)) * circle_point(u.y), 1.0f - drop);
}

/* The weights of a triangle's second and third corners (Heitz 2019, "A low-distortion map between triangle
 * and square"). */
INLINE float2 warp_to_triangle(float2 u) {
    return u.y > u.x ? FLOAT2(0.5f * u.x, u.y - 0.5f * u.x) : FLOAT2(u.x - 0.5f * u.y, 0.5f * u.y);
}

/* Two standard normal variates (Box and Muller 1958). */
INLINE float2 warp_to_gaussian(float2 u) {
    return safe_sqrt(-2.0f * log(1.0f - u.x)) * circle_point(u.y);
}

/* An offset from a pixel's centre under a Blackman-Harris window three pixels wide. Its integral has no
 * inverse in closed form. This least-squares fit misplaces about two samples in 10,000. */
INLINE float warp_to_blackman_harris(float u) {
    float s = 1.0f - fast_sqrt(fast_sqrt(1.0f - 2.0f * fabs(u - 0.5f)));
    float offset =
        s * (2.1409025f +
             s * (-2.8619323f + s * (6.211344f + s * (-8.794571f + s * (7.188844f - s * 2.3309433f)))));
    return u < 0.5f ? -minf(offset, 1.5f) : minf(offset, 1.5f);
}

INLINE float bin_probability(GLOBAL const Bin *bins, uint32_t index) {
    float2 range = *(GLOBAL const float2 *)(bins + index);
    return range.y - range.x;
}

/* Picks one of `count` bins, and rescales `u` for reuse. */
INLINE uint32_t bin_choose(GLOBAL const Bin *bins, uint32_t count, float *u, float *probability) {
    uint32_t index = bins[(uint32_t)(*u * (float)count)].guide;
    float2 range = *(GLOBAL const float2 *)(bins + index);
    while (*u >= range.y)
        range = *(GLOBAL const float2 *)(bins + ++index);
    *probability = range.y - range.x;
    *u = minf((*u - range.x) * reciprocal(*probability), ALMOST_ONE);
    return index;
}
