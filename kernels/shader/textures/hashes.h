/* The hashes that Blender's patterns are made of. Every constant here, and the order of every key's
 * components, decides where a pattern's features lie, so none is free to change. */
#pragma once

#include "kernels/shader/textures/lattice.h"

/* ---- Jenkins 2006, lookup3 ---- */

INLINE uint32_t rotate_left(uint32_t word, uint32_t bits) {
    return word << bits | word >> (32 - bits);
}

/* A line of his mix() and one of his final(). Each hands the three words on, so the next line is the same. */
INLINE uint3 lookup3_mix(uint3 s, uint32_t bits) {
    return UINT3(s.y, s.z + s.y, (s.x - s.z) ^ rotate_left(s.z, bits));
}

INLINE uint3 lookup3_final(uint3 s, uint32_t bits) {
    return UINT3(s.y, (s.z ^ s.y) - rotate_left(s.y, bits), s.x);
}

/* His hashword() of `count` words, with Blender's seed of 13. The key's other words must be 0. */
INLINE uint32_t lookup3(uint4 key, uint32_t count) {
    uint32_t start = 0xdeadbeefu + 4 * count + 13;
    uint3 s = UINT3(start + key.x, start + key.y, start + key.z);
    if (count == 4) {
        s = lookup3_mix(lookup3_mix(lookup3_mix(s, 4), 6), 8);
        s = lookup3_mix(lookup3_mix(lookup3_mix(s, 16), 19), 4);
        s.x += key.w;
    }
    s = lookup3_final(lookup3_final(lookup3_final(s, 14), 11), 25);
    return lookup3_final(lookup3_final(lookup3_final(lookup3_final(s, 16), 4), 14), 24).y;
}

/* From 0 to 1, by the bits of a point. Its spare components are left out, since they may have become -0. */
INLINE float random_at(float4 p, uint32_t dimensions) {
    uint4 key = UINT4(float_as_uint(p.x), dimensions > 1 ? float_as_uint(p.y) : 0,
                      dimensions > 2 ? float_as_uint(p.z) : 0, dimensions > 3 ? float_as_uint(p.w) : 0);
    return (float)lookup3(key, dimensions) * 0x1p-32f;
}

/* Three such numbers for a colour, or else one for each dimension. After the first, the key has the number's
 * index as one more component. A key that has four already is shuffled instead. */
OUTLINE float4 randoms_at(float4 p, uint32_t dimensions, bool for_colour) {
    float4 randoms = FLOAT4(0.0f);
    NO_UNROLL for (uint32_t i = 0; i < (for_colour ? 3 : dimensions); i++) {
        float4 key = with_component(p, dimensions, (float)i);
        randoms = with_component(randoms, i, random_at(key, dimensions + (i > 0 && dimensions < 4)));
        if (dimensions == 4)
            p = for_colour ? FLOAT4(p.z, p.x, p.w, p.y) : FLOAT4(p.w, p.x, p.y, p.z);
    }
    return randoms;
}

/* The same for three dimensions, with no loop. */
INLINE float3 randoms_in_space(float3 p) {
    return FLOAT3(random_at(FLOAT4(p, 0.0f), 3), random_at(FLOAT4(p, 1.0f), 4),
                  random_at(FLOAT4(p, 2.0f), 4));
}

/* ---- Jarzynski and Olano 2020, "Hash functions for GPU rendering": pcg2d, pcg3d and pcg4d ---- */

#define PCG_MULTIPLIER 1664525u
#define PCG_INCREMENT 1013904223u

INLINE uint4 pcg_stir(uint4 v, uint32_t dimensions) {
    v.x += v.y * (dimensions == 2 ? PCG_MULTIPLIER : dimensions == 3 ? v.z : v.w);
    v.y += v.x * (dimensions == 2 ? PCG_MULTIPLIER : v.z);
    v.z += v.x * v.y;
    v.w += v.y * v.z;
    return v;
}

/* Unlike the paper's, Blender's words are signed: the shift repeats the top bit, and the result drops it. */
INLINE uint32_t pcg_fold(uint32_t word) {
    return word ^ (uint32_t)((int)word >> 16);
}

INLINE float pcg_unit(uint32_t word) {
    return (float)(word & 0x7fffffffu) * 0x1p-31f;
}

/* A number from 0 to 1 for each of two to four dimensions. */
INLINE float4 pcg_randoms(uint4 cell, uint32_t dimensions) {
    uint4 v = pcg_stir(cell * PCG_MULTIPLIER + PCG_INCREMENT, dimensions);
    v = pcg_stir(UINT4(pcg_fold(v.x), pcg_fold(v.y), pcg_fold(v.z), pcg_fold(v.w)), dimensions);
    return keep_dimensions(FLOAT4(pcg_unit(v.x), pcg_unit(v.y), pcg_unit(v.z), pcg_unit(v.w)), dimensions);
}
