/* The light from far away: a colour, or an equirectangular map with u = 0.5 + atan2(z, x) / 2 pi and +Y at
 * the top. */
#pragma once

#include "kernels/globals.h"
#include "kernels/sample/warp.h"

INLINE float2 sky_uv(const Sky *sky, float3 direction) {
    float u = 0.5f + fast_atan2(direction.z, direction.x) * (0.5f / PI) + sky->turn;
    float across = fast_sqrt(square(direction.x) + square(direction.z));
    return FLOAT2(minf(u - fast_floor(u), ALMOST_ONE),
                  minf(fast_atan2(across, direction.y) * (1.0f / PI), ALMOST_ONE));
}

/* From a direction in the scene to the one in the sky's own axes. */
INLINE float3 sky_turned(const Sky *sky, float3 direction) {
    float2 turn = sky->turn == 0.0f ? FLOAT2(1.0f, 0.0f) : circle_point(sky->turn);
    return FLOAT3(direction.x * turn.x - direction.z * turn.y, direction.y,
                  direction.x * turn.y + direction.z * turn.x);
}

INLINE bool sky_has_graph(const KernelGlobals *kg) {
    return HAS(GRAPH_LIGHTS) && kg->scene->sky.graph;
}

INLINE float3 sky_radiance(const KernelGlobals *kg, float2 uv) {
    const Sky *sky = &kg->scene->sky;
    if (!sky->width)
        return VECTOR(sky->scale);
    float x = uv.x * (float)sky->width - 0.5f, y = uv.y * (float)sky->height - 0.5f;
    float left = fast_floor(x), top = fast_floor(y);
    int width = (int)sky->width, first = left < 0.0f ? width - 1 : (int)left,
        second = first + 1 < width ? first + 1 : 0;
    GLOBAL const float4 *texels = PAGE_AT(kg, PAGE_ENVIRONMENT, sky->texels);
    GLOBAL const float4 *upper = texels + max((int)top, 0) * width;
    GLOBAL const float4 *lower = texels + min((int)top + 1, (int)sky->height - 1) * width;
    return VECTOR(sky->scale) * lerp4(lerp4(upper[first], upper[second], x - left),
                                      lerp4(lower[first], lower[second], x - left), y - top)
                                    .xyz;
}

/* Between a byte and the even bits of a half word. */
INLINE uint32_t spread_bits(uint32_t x) {
    x = (x | x << 4) & 0x0f0fu;
    x = (x | x << 2) & 0x3333u;
    return (x | x << 1) & 0x5555u;
}

INLINE uint32_t gather_bits(uint32_t x) {
    x &= 0x5555u;
    x = (x | x >> 1) & 0x3333u;
    x = (x | x >> 2) & 0x0f0fu;
    return (x | x >> 4) & 0xffu;
}

INLINE GLOBAL const Bin *sky_patches(const KernelGlobals *kg) {
    return PAGE_AT(kg, PAGE_GUIDE, kg->scene->sky.patches);
}

INLINE GLOBAL const Bin *sky_cells(const KernelGlobals *kg, uint32_t patch) {
    const Sky *sky = &kg->scene->sky;
    return (GLOBAL const Bin *)PAGE_AT(kg, PAGE_ENVIRONMENT, sky->cells) + (patch << 2 * sky->cell_log);
}

/* From the probability of a cell to a pdf over directions. */
INLINE float sky_cell_pdf(const Sky *sky, float probability, float sine) {
    return probability * (float)(SKY_PATCHES << 2 * sky->cell_log) *
           reciprocal(2.0f * PI * PI * maxf(sine, 1e-6f));
}

INLINE float sky_pdf(const KernelGlobals *kg, float3 direction, float2 uv) {
    const Sky *sky = &kg->scene->sky;
    uint32_t log = sky->cell_log, mask = (1u << log) - 1;
    uint32_t x = (uint32_t)(uv.x * (float)(2 * SKY_PATCH_ROWS << log)),
             y = (uint32_t)(uv.y * (float)(SKY_PATCH_ROWS << log));
    uint32_t patch = spread_bits(x >> log) | spread_bits(y >> log) << 1;
    float probability = bin_probability(sky_patches(kg), patch);
    if (log)
        probability *=
            bin_probability(sky_cells(kg, patch), spread_bits(x & mask) | spread_bits(y & mask) << 1);
    return sky_cell_pdf(sky, probability, fast_sqrt(square(direction.x) + square(direction.z)));
}

typedef struct SkySample {
    float3 direction;
    float2 uv;
    float pdf;
} SkySample;

INLINE SkySample sky_sample(const KernelGlobals *kg, float2 u) {
    const Sky *sky = &kg->scene->sky;
    float across = u.x, down = u.y, of_patch, of_cell = 1.0f;
    uint32_t log = sky->cell_log, patch = bin_choose(sky_patches(kg), SKY_PATCHES, &across, &of_patch);
    uint32_t cell = log ? bin_choose(sky_cells(kg, patch), 1u << 2 * log, &down, &of_cell) : 0;
    SkySample sample;
    sample.uv = FLOAT2(0.5f * ((float)(gather_bits(patch) << log | gather_bits(cell)) + across),
                       (float)(gather_bits(patch >> 1) << log | gather_bits(cell >> 1)) + down) *
                reciprocal((float)(SKY_PATCH_ROWS << log));
    float azimuth = sample.uv.x - 0.5f - sky->turn;
    float2 round = circle_point(azimuth - fast_floor(azimuth)), polar = circle_point(0.5f * sample.uv.y);
    sample.direction = FLOAT3(polar.y * round.x, polar.x, polar.y * round.y);
    sample.pdf = sky_cell_pdf(sky, of_patch * of_cell, polar.y);
    return sample;
}
