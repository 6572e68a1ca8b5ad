/* Gradient noise in one to four dimensions (Perlin 2002, "Improving noise"), and the fractals that sum its
 * octaves (Musgrave, in Ebert and others 2003, "Texturing and modeling", chapter 16). */
#pragma once

#include "kernels/shader/node.h"
#include "kernels/shader/textures/hashes.h"

INLINE float flip_by_bit(float value, uint32_t hash, uint32_t bit) {
    return uint_as_float(float_as_uint(value) ^ (hash >> bit << 31));
}

/* The product of `v` and the gradient that a corner's hash picks. In three and four dimensions, those point
 * to the middles of a cube's edges. The factors are Blender's, which bring the noise to between -1 and 1. */
INLINE float corner_slope(uint32_t hash, float4 v, uint32_t dimensions) {
    if (dimensions == 1)
        return 0.25f * flip_by_bit((float)(1 + hash % 8) * v.x, hash, 3);
    if (dimensions == 2)
        return 0.6616f * (flip_by_bit(hash & 4 ? v.y : v.x, hash, 0) +
                          flip_by_bit(2.0f * (hash & 4 ? v.x : v.y), hash, 1));
    if (dimensions == 3) {
        float first = hash & 8 ? v.y : v.x, x_or_z = (hash & 13) == 12 ? v.x : v.z;
        return 0.9820f * (flip_by_bit(first, hash, 0) + flip_by_bit(hash & 12 ? x_or_z : v.y, hash, 1));
    }
    uint32_t left_out = 3 - hash / 8 % 4;
    return 0.8344f *
           (flip_by_bit(left_out > 0 ? v.x : v.y, hash, 0) + flip_by_bit(left_out > 1 ? v.y : v.z, hash, 1) +
            flip_by_bit(left_out > 2 ? v.z : v.w, hash, 2));
}

/* Blender's noise starts over at this distance. From ten times as far, where floats are nearly all whole and
 * the noise would be 0, it is read half a cell on. */
#define NOISE_PERIOD 1e5f

INLINE float within_period(float x) {
    return fast_fma(-NOISE_PERIOD, trunc(x / NOISE_PERIOD), x) +
           (fabs(x) >= 10.0f * NOISE_PERIOD ? 0.5f : 0.0f);
}

/* What one corner of a cell adds at `inside`. `high` has the weights of the upper corners along each axis. */
INLINE float corner_share(uint4 cell, uint32_t corner, float4 inside, float4 high, uint32_t dimensions) {
    uint4 step = UINT4(corner & 1, corner >> 1 & 1, corner >> 2 & 1, corner >> 3);
    float4 low = 1.0f - high;
    float weight = (step.x ? high.x : low.x) * (step.y ? high.y : low.y) * (step.z ? high.z : low.z) *
                   (step.w ? high.w : low.w);
    float4 from_corner = inside - FLOAT4((float)step.x, (float)step.y, (float)step.z, (float)step.w);
    return weight * corner_slope(lookup3(cell + step, dimensions), from_corner, dimensions);
}

OUTLINE float perlin_noise(float4 p, uint32_t dimensions) {
    if (largest_magnitude(p) >= NOISE_PERIOD)
        p = FLOAT4(within_period(p.x), within_period(p.y), within_period(p.z), within_period(p.w));
    float4 cell = cell_of(p), inside = p - cell;
    float4 high = inside * inside * inside * (inside * (inside * 6.0f - 15.0f) + 10.0f);
    uint4 words = cell_words(cell);
    float sum = 0.0f;
    /* Nearly all noise has three dimensions. With no branch between them, its eight hashes run side by side.
     */
    if (dimensions == 3) {
        UNROLL for (uint32_t corner = 0; corner < 8; corner++) {
            sum += corner_share(words, corner, inside, high, 3);
        }
        return sum;
    }
    NO_UNROLL for (uint32_t corner = 0; corner < 1u << dimensions; corner++) {
        sum += corner_share(words, corner, inside, high, dimensions);
    }
    return sum;
}

/* Blender's limit, in octaves after the first. */
#define MAX_DETAIL 15.0f

typedef struct Fractal {
    uint32_t type, dimensions;
    bool normalize;                      /* fBm only: to between 0 and 1 */
    float detail, roughness, lacunarity; /* the last two are the ratios of amplitudes and of frequencies */
    float offset, gain;
} Fractal;

/* What the octaves so far have come to. */
typedef struct Octaves {
    float value;
    float weight; /* of the next one, in the types where each depends on the last */
} Octaves;

INLINE Octaves add_octave(const Fractal *fractal, Octaves sum, float noise, float amplitude, bool first) {
    float raised = (noise + fractal->offset) * amplitude;
    if (fractal->type == FRACTAL_FBM) {
        sum.value += noise * amplitude;
    } else if (fractal->type == FRACTAL_MULTIFRACTAL) {
        sum.value = (first ? 1.0f : sum.value) * (1.0f + noise * amplitude);
    } else if (fractal->type == FRACTAL_HETERO_TERRAIN) {
        sum.value += (first ? 1.0f : sum.value) * raised;
    } else if (fractal->type == FRACTAL_HYBRID_MULTIFRACTAL) {
        /* Musgrave stops at an octave that weighs no more than a thousandth. */
        float signal = sum.weight > 0.001f ? sum.weight * raised : 0.0f;
        sum.value += signal;
        sum.weight = minf(signal * fractal->gain, 1.0f);
    } else {
        float ridge = square(fractal->offset - fabs(noise)) * sum.weight;
        sum.value += ridge * amplitude;
        sum.weight = saturate(ridge * fractal->gain);
    }
    return sum;
}

/* A fraction of detail fades one more octave in, except for ridges. */
OUTLINE float fractal_noise(const Fractal *fractal, float4 p) {
    float detail = clampf(fractal->detail, 0.0f, MAX_DETAIL);
    if (fractal->type == FRACTAL_RIDGED_MULTIFRACTAL)
        detail = fast_floor(detail);
    bool normalize = fractal->normalize && fractal->type == FRACTAL_FBM;
    Octaves sum = {0.0f, 1.0f};
    float result = 0.0f, frequency = 1.0f, amplitude = 1.0f, amplitudes = 0.0f;
    NO_UNROLL for (uint32_t octave = 0; (float)octave < detail + 1.0f; octave++) {
        float noise = perlin_noise(p * frequency, fractal->dimensions);
        sum = add_octave(fractal, sum, noise, amplitude, octave == 0);
        amplitudes += amplitude;
        float so_far = normalize ? 0.5f + 0.5f * sum.value / amplitudes : sum.value;
        result = lerp(result, so_far, minf(detail + 1.0f - (float)octave, 1.0f));
        frequency *= fractal->lacunarity;
        amplitude *= fractal->roughness;
    }
    return result;
}
