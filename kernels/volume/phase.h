/* Phase functions. A cosine is that of the angle by which the light turns, so 1 is straight on. */
#pragma once

#include "kernels/maths.h"
#include "kernels/volume/data.h"

/* Henyey and Greenstein 1941, "Diffuse radiation in the galaxy". It is the pdf of phase_sample(). */
INLINE float phase_pdf(Phase phase, float cosine) {
    float g = phase.anisotropy, spread = square(1.0f - fabs(g)) +
                                         2.0f * maxf(fabs(g) - g * cosine, 0.0f); /* 1 + g g - 2 g cosine */
    return (1.0f - g * g) * (0.25f / PI) * reciprocal(spread) * fast_rsqrt(spread);
}

/* The phase function over that pdf (Draine 2003, "Scattering by interstellar dust grains. I"). */
INLINE float phase_weight(Phase phase, float cosine) {
    return (1.0f + phase.alpha * square(cosine)) *
           reciprocal(1.0f + phase.alpha * (1.0f + 2.0f * square(phase.anisotropy)) * (1.0f / 3.0f));
}

/* The inverse of the distribution, multiplied out so that it does not divide by the anisotropy. */
INLINE float3 phase_sample(Phase phase, float3 direction, float2 u) {
    float g = phase.anisotropy, even = 2.0f * u.x - 1.0f;
    float ratio = (even + g) * reciprocal(1.0f + g * even);
    float cosine = clampf(ratio + 0.5f * g * (1.0f - square(ratio)), -1.0f, 1.0f);
    return normalize3(
        from_basis(basis_around(direction), FLOAT3(circle_point(u.y) * sine_from_cosine(cosine), cosine)));
}
