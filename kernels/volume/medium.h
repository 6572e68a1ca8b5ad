/* What one or more media do to light at a point. */
#pragma once

#include "kernels/sample/sequence.h"
#include "kernels/volume/data.h"

/* Light is scattered by one phase function, which stands for all of them without bias. */
typedef struct Medium {
    float3 extinction, emission;
    float3 scattering; /* of all that have `phase` */
    Phase phase;
    float u;       /* picks the phase function */
    bool is_mixed; /* there was more than one to pick from */
} Medium;

INLINE Medium medium_empty(float u) {
    Medium medium = {FLOAT3(0.0f), FLOAT3(0.0f), FLOAT3(0.0f), {0.0f, 0.0f}, u, false};
    return medium;
}

/* The caller adds it to the extinction. */
INLINE void medium_add_scattering(Medium *medium, float3 scattering, Phase phase) {
    float before = average(medium->scattering), added = average(scattering);
    if (!(added > 0.0f))
        return;
    if (before == 0.0f ||
        (phase.anisotropy == medium->phase.anisotropy && phase.alpha == medium->phase.alpha)) {
        medium->scattering += scattering;
        medium->phase = phase;
        return;
    }
    medium->is_mixed = true;
    if (choose(&medium->u, added * reciprocal(before + added))) {
        medium->scattering = scattering * ((before + added) * reciprocal(added));
        medium->phase = phase;
    } else {
        medium->scattering *= (before + added) * reciprocal(before);
    }
}

/* For a volume whose medium is the same everywhere. */
INLINE void medium_add_uniform(Medium *medium, GLOBAL const Volume *volume) {
    Phase phase = {volume->phase.anisotropy, volume->phase.alpha};
    medium->extinction += VECTOR(volume->extinction);
    medium->emission += VECTOR(volume->emission);
    medium_add_scattering(medium, VECTOR(volume->scattering), phase);
}
