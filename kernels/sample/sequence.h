/* Random numbers, each a function of (pixel's seed, sample, dimension) and of nothing else.
 *
 * Every pair of dimensions is the first two of Sobol's sequence, shuffled and Owen-scrambled by hashing
 * (Burley 2020, "Practical hash-based Owen scrambling"). Any run of 2^k samples from a multiple of 2^k is
 * stratified, so the points do not depend on how many are taken. */
#pragma once

#include "kernels/maths.h"

typedef struct Sequence {
    uint32_t seed, sample;
} Sequence;

/* The camera draws the first two pairs, and each vertex of the path the next three. */
enum { PAIR_PIXEL, PAIR_LENS, PAIR_FIRST_VERTEX };
enum { PAIR_LIGHT, PAIR_SCATTER, PAIR_CHOICES, PAIRS_PER_VERTEX };

/* The camera's time is apart from those, since few scenes draw it. */
enum { PAIR_TIME = 0x7fffffff };

/* Two rounds of xorshift and multiply, with constants from Wellons' hash prospector. */
INLINE uint32_t hash_word(uint32_t x) {
    x = (x ^ x >> 16) * 0x21f0aaadu;
    x = (x ^ x >> 15) * 0x735a2d97u;
    return x ^ x >> 15;
}

/* The multiplier is 2^32 over the golden ratio, which spreads consecutive values of `b` far apart. */
INLINE uint32_t hash_pair(uint32_t a, uint32_t b) {
    return hash_word(a + b * 0x9e3779b9u);
}
INLINE float unit_float(uint32_t word) {
    return (float)(word >> 8) * 0x1p-24f;
}

/* Flips each bit by a hash of the bits below it (Laine and Karras 2011, with Vegdahl's constants). */
INLINE uint32_t scramble_upward(uint32_t x, uint32_t seed) {
    x ^= x * 0x3d20adeau;
    x += seed;
    x *= seed >> 16 | 1u;
    x ^= x * 0x05526c56u;
    return x ^ x * 0x53a22864u;
}

/* Sobol's second dimension, with its bits reversed: the index times Pascal's triangle, modulo 2. */
INLINE uint32_t sobol_second_reversed(uint32_t index) {
    index ^= index >> 1 & 0x55555555u;
    index ^= index >> 2 & 0x33333333u;
    index ^= index >> 4 & 0x0f0f0f0fu;
    index ^= index >> 8 & 0x00ff00ffu;
    return index ^ index >> 16;
}

/* The third and fourth, likewise, from the recurrences of their direction numbers (Joe and Kuo 2008).
 * Unrolled, those are constants. */
INLINE uint2 sobol_third_and_fourth_reversed(uint32_t index) {
    uint2 sum = UINT2(0, 0), third = UINT2(1, 3);
    uint3 fourth = UINT3(1, 3, 4);
    UNROLL for (uint32_t bit = 0; bit < 32; bit++) {
        sum = index >> bit & 1 ? UINT2(sum.x ^ third.x, sum.y ^ fourth.x) : sum;
        third = UINT2(third.y, third.y ^ third.x ^ third.x << 2);
        fourth = UINT3(fourth.y, fourth.z, fourth.y ^ fourth.x ^ fourth.x << 3);
    }
    return sum;
}

INLINE uint32_t shuffled_index(Sequence sequence, uint32_t pair) {
    return reverse_bits(scramble_upward(reverse_bits(sequence.sample), hash_pair(sequence.seed, pair)));
}

INLINE float2 scrambled_pair(Sequence sequence, uint32_t pair, uint2 reversed) {
    uint32_t first = hash_word(hash_pair(sequence.seed, pair)), second = hash_word(first);
    return FLOAT2(unit_float(reverse_bits(scramble_upward(reversed.x, first))),
                  unit_float(reverse_bits(scramble_upward(reversed.y, second))));
}

INLINE float2 sequence_pair(Sequence sequence, uint32_t pair) {
    uint32_t index = shuffled_index(sequence, pair);
    return scrambled_pair(sequence, pair, UINT2(index, sobol_second_reversed(index)));
}

/* The place on the lens, which is stratified together with that in the pixel. Where the blur is a few pixels
 * wide both move the ray alike, and an edge then has half the variance that two separate pairs would give. */
INLINE float2 sequence_lens(Sequence sequence) {
    return scrambled_pair(sequence, PAIR_LENS,
                          sobol_third_and_fourth_reversed(shuffled_index(sequence, PAIR_PIXEL)));
}

/* A seed for choices that need no stratification. */
INLINE uint32_t sequence_hash(Sequence sequence, uint32_t dimension) {
    return hash_pair(hash_pair(~sequence.seed, sequence.sample), dimension);
}

/* Returns true with probability `share`, and rescales `u` to be uniform on [0, 1) again, so that it can be
 * reused. */
INLINE bool choose(float *u, float share) {
    bool taken = *u < share;
    *u = minf((taken ? *u : *u - share) * reciprocal(taken ? share : 1.0f - share), ALMOST_ONE);
    return taken;
}
