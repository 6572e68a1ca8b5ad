/* The Gabor node: waves under Gaussian envelopes, scattered over the lattice (Lagae and others 2009,
 * "Procedural noise using sparse Gabor convolution"). Each cell has the same number, with weights of 1 or -1
 * (Tavernier and others 2019, "Making Gabor noise fast and normalized"). They are summed as complex numbers,
 * which gives a phase and an intensity too (Tricard and others 2019, "Procedural phasor noise"). */
#pragma once

#include "kernels/shader/node.h"
#include "kernels/shader/textures/hashes.h"
#include "kernels/shader/textures/shapes.h"

enum { GABOR_IMPULSES = 8 };

/* An impulse has a key for each of these: its cell, with one more component that counts the keys. */
enum { IMPULSE_DIRECTION, IMPULSE_CENTRE, IMPULSE_WEIGHT, IMPULSE_KEYS };

/* `count` numbers from 0 to 1. The key is shuffled between them. */
OUTLINE float3 impulse_randoms(float4 cell, uint32_t dimensions, uint32_t key_index, uint32_t count) {
    float4 key = with_component(cell, dimensions, (float)key_index), randoms = FLOAT4(0.0f);
    NO_UNROLL for (uint32_t i = 0; i < count; i++) {
        randoms = with_component(randoms, i, random_at(key, dimensions + 1));
        key = dimensions == 2 ? FLOAT4(key.z, key.x, key.y, 0.0f) : FLOAT4(key.z, key.x, key.w, key.y);
    }
    return randoms.xyz;
}

/* The waves' direction as an inclination and an azimuth, in turns. */
INLINE float2 gabor_orientation(const Inputs_gabor_texture *in) {
    if (in->gabor_type == GABOR_2D)
        return FLOAT2(0.25f, in->orientation_2d * TURNS_PER_RADIAN);
    float3 v = in->orientation_3d;
    float inclination = fast_atan2(fast_sqrt(square(v.x) + square(v.y)), v.z);
    return FLOAT2(inclination, fast_atan2(v.y, v.x)) * TURNS_PER_RADIAN;
}

/* Without anisotropy, each angle strays over half a turn: to both sides in the plane, but to one in space. */
INLINE float3 impulse_direction(float2 orientation, float isotropy, float3 randoms, uint32_t dimensions) {
    float2 stray = dimensions == 2 ? FLOAT2(0.0f, randoms.x - 0.5f) : FLOAT2(randoms.x, randoms.y);
    float2 angles = orientation + stray * (0.5f * isotropy), tilt = phasor(angles.x);
    return FLOAT3(phasor(angles.y) * tilt.y, tilt.x);
}

/* A Hann window brings the Gaussian to 0 at the distance of one cell. */
INLINE float gabor_envelope(float squared_distance) {
    return exp(-PI * squared_distance) * (0.5f + 0.5f * circle_point(0.5f * squared_distance).x);
}

INLINE float2 gabor_sum(const Inputs_gabor_texture *in, uint32_t dimensions) {
    float4 p = texture_point(in->vector * in->scale, 0.0f, dimensions), own_cell = cell_of(p);
    float2 orientation = gabor_orientation(in), sum = FLOAT2(0.0f);
    float isotropy = 1.0f - saturate(in->anisotropy), frequency = maxf(in->frequency, 0.001f);
    NO_UNROLL for (Neighbours n = neighbours_within(1.0f, dimensions); !n.done; neighbours_next(&n)) {
        float4 cell = own_cell + n.step, inside = p - own_cell - n.step;
        NO_UNROLL for (uint32_t key = 0; key < GABOR_IMPULSES * IMPULSE_KEYS; key += IMPULSE_KEYS) {
            float3 from_centre =
                inside.xyz - impulse_randoms(cell, dimensions, key + IMPULSE_CENTRE, dimensions);
            float squared_distance = dot3(from_centre, from_centre);
            if (squared_distance >= 1.0f)
                continue;
            float3 randoms = impulse_randoms(cell, dimensions, key + IMPULSE_DIRECTION, dimensions - 1);
            float3 direction = impulse_direction(orientation, isotropy, randoms, dimensions);
            float weight = impulse_randoms(cell, dimensions, key + IMPULSE_WEIGHT, 1).x < 0.5f ? -1.0f : 1.0f;
            sum += phasor(frequency * dot3(from_centre, direction)) *
                   (weight * gabor_envelope(squared_distance));
        }
    }
    return sum;
}

NODE_FUNCTION(gabor_texture) {
    uint32_t dimensions = in->gabor_type == GABOR_2D ? 2 : 3;
    /* Blender divides by six standard deviations, which it takes to be 1 in the plane and 2^(-1/4) in space.
     */
    float2 sum = gabor_sum(in, dimensions) * (dimensions == 2 ? 1.0f / 6.0f : 1.18920712f / 6.0f);
    out->value = 0.5f + 0.5f * sum.y;
    out->phase = 0.5f + fast_atan2(sum.y, sum.x) * TURNS_PER_RADIAN;
    out->intensity = fast_sqrt(square(sum.x) + square(sum.y));
}
