/* One step of a random walk through a homogeneous medium, for all three colours at once (Chiang, Kutz and
 * Burley 2016, "Practical and controllable subsurface scattering for production path tracing").
 *
 * A flight's length is drawn for one colour, which is chosen by the light that the path carries in it, and is
 * weighed by the mixture of all three pdfs. So the sum of a path's throughput never grows. */
#pragma once

#include "kernels/sample/sequence.h"
#include "kernels/sample/warp.h"

typedef struct WalkMedium {
    float3 extinction; /* per unit of length */
    float3 albedo;     /* of single scattering */
    float anisotropy;  /* the mean cosine of a turn */
} WalkMedium;

/* At 1 a medium would not scatter at all. */
#define MAX_ANISOTROPY 0.99f

/* A stage takes so many steps and goes on in the next round, so that one long walk does not hold up the
 * threads beside it. */
enum { WALK_STEPS_PER_ROUND = 16 };

/* The single scattering albedo at which a half space returns `colour` of even light: van de Hulst's relation,
 * as Kulla and Conty 2017, "Revisiting physically based shading at Imageworks", invert it. */
INLINE float3 van_de_hulst_albedo(float3 colour, float anisotropy) {
    float3 s = 4.09712f + 4.20863f * colour - sqrt(9.59217f + colour * (41.6808f + 17.7126f * colour));
    return saturate3((1.0f - s * s) / (1.0f - anisotropy * s * s));
}

/* The next of a stream of random numbers that need no stratification. */
INLINE float walk_random(uint32_t *seed) {
    *seed = hash_pair(*seed, 1);
    return unit_float(*seed);
}

INLINE float2 walk_random_pair(uint32_t *seed) {
    float first = walk_random(seed);
    return FLOAT2(first, walk_random(seed));
}

/* Each colour's share of a throughput, which must carry some light. */
INLINE float3 colour_shares(float3 throughput) {
    return throughput * reciprocal(3.0f * average(throughput));
}

/* The component of `values` that `u` picks by those shares. One whose share is 0 is never picked. */
INLINE float pick_by_shares(float3 values, float3 shares, float u) {
    return shares.z > 0.0f && u >= shares.x + shares.y ? values.z
           : shares.y > 0.0f && u >= shares.x          ? values.y
                                                       : values.x;
}

INLINE float flight_length(const WalkMedium *medium, float3 throughput, float2 u) {
    float extinction = pick_by_shares(medium->extinction, colour_shares(throughput), u.x);
    return -log(1.0f - u.y) * reciprocal(maxf(extinction, 1e-30f));
}

/* The throughput after a flight that has ended by scattering, or else at a surface. */
INLINE float3 flight_end(const WalkMedium *medium, float3 throughput, float length, bool scatters) {
    float3 density = exp(medium->extinction * -length) * (scatters ? medium->extinction : FLOAT3(1.0f));
    float pdf = dot3(colour_shares(throughput), density);
    throughput *= density * reciprocal(maxf(pdf, 1e-30f));
    return scatters ? throughput * medium->albedo : throughput;
}

/* Russian roulette spares a walk while it carries this much. */
#define WALK_ROULETTE_BELOW 0.1f

INLINE bool walk_survives(float3 *throughput, float u) {
    float chance = minf(max_component(*throughput) * (1.0f / WALK_ROULETTE_BELOW), 1.0f);
    if (!(u < chance))
        return false;
    *throughput *= reciprocal(chance);
    return true;
}

/* By the phase function of Henyey and Greenstein 1941. Its usual inverse divides by the anisotropy; this form
 * holds at 0 too. */
INLINE float3 walk_turn(float3 direction, float g, float2 u) {
    float even = 2.0f * u.x - 1.0f, lean = reciprocal(1.0f + g * even);
    float cosine = (even + g) * lean + 0.5f * g * (1.0f - g * g) * (1.0f - even * even) * lean * lean;
    float3 turned = FLOAT3(circle_point(u.y) * sine_from_cosine(cosine), cosine);
    return normalize3(from_basis(basis_around(direction), turned));
}
