/* The profile of Christensen and Burley 2015, "Approximate reflectance profiles for efficient subsurface
 * scattering", and the probe that samples a surface by it (King and others 2013, "BSSRDF importance
 * sampling"). A probe is a chord of the sphere round the entry within which the profile is not 0. */
#pragma once

#include "kernels/subsurface/flight.h"

/* As in Cycles, the profile ends at this many widths. It has then spent this share of its light. */
#define BURLEY_REACH 16.0f
#define BURLEY_SHARE_IN_REACH 0.996379f

/* Each colour's pdf over the distance from the entry. `sharpness` is 1 over the width. */
INLINE float3 burley_profile(float3 sharpness, float distance) {
    float3 x = sharpness * distance, tail = exp(x * (-1.0f / 3.0f));
    float3 within =
        FLOAT3((float)(x.x < BURLEY_REACH), (float)(x.y < BURLEY_REACH), (float)(x.z < BURLEY_REACH));
    return within * sharpness * (tail + tail * tail * tail) * (0.25f / BURLEY_SHARE_IN_REACH);
}

/* A distance in widths. The distribution is a cubic in exp(-x / 3), which has one real root (Golubev 2019,
 * "Sampling Burley's normalized diffusion profiles"). */
INLINE float burley_distance(float u) {
    float left = 1.0f - u * BURLEY_SHARE_IN_REACH;
    float root = pow(2.0f * left + fast_sqrt(1.0f + 4.0f * left * left), 1.0f / 3.0f);
    return clampf(-3.0f * log(root - reciprocal(root)), 0.0f, BURLEY_REACH);
}

typedef struct BurleyProbe {
    Basis axes;    /* z is the face's normal at the entry */
    float3 along;  /* in those axes, and one of them */
    float3 middle; /* from the entry */
    float half_length;
    float pdf; /* of the middle's distance */
} BurleyProbe;

/* Half of the probes go along the normal. `shares` are the chances of the colours. */
INLINE BurleyProbe burley_probe(float3 normal, float3 sharpness, float3 shares, float2 u, float2 choices) {
    float width = reciprocal(pick_by_shares(sharpness, shares, choices.x)), distance = burley_distance(u.x);
    float2 place = circle_point(u.y) * (distance * width);
    BurleyProbe probe;
    probe.axes = basis_around(normal);
    probe.along = FLOAT3((float)(choices.y >= 0.75f), (float)(choices.y >= 0.5f && choices.y < 0.75f),
                         (float)(choices.y < 0.5f));
    probe.middle = from_basis(probe.axes, place.x * probe.along.yzx + place.y * probe.along.zxy);
    probe.half_length = safe_sqrt(square(BURLEY_REACH) - square(distance)) * width;
    probe.pdf = dot3(shares, burley_profile(sharpness, distance * width));
    return probe;
}

/* Of a surface with that normal, which the probe crosses at that distance from the entry. The power heuristic
 * weighs the three axes. */
INLINE float3 burley_weight(const BurleyProbe *probe, float3 sharpness, float3 normal, float distance) {
    float3 pdfs = fabs(to_basis(probe->axes, normal)) * FLOAT3(0.25f, 0.25f, 0.5f);
    return burley_profile(sharpness, distance) *
           (dot3(pdfs, probe->along) * reciprocal(maxf(dot3(pdfs, pdfs) * probe->pdf, 1e-30f)));
}
