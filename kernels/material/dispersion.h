/* Glass whose index varies with the wavelength, as KHR_materials_dispersion has it.
 *
 * A path that meets such glass keeps one colour channel, and stands for one wavelength in that channel's
 * band. Both follow from the path's throughput and one pair of its random numbers, so they need no state and
 * are the same at every surface. */
#pragma once

#include "kernels/material/bsdf.h"
#include "kernels/subsurface/flight.h"

/* Beyond the pairs of any vertex. */
#define PAIR_SPECTRUM NO_INDEX

/* In nanometres. The bands are tents round the dominant wavelengths of Rec. 709's primaries. They overlap, so
 * that a spectrum has yellow and cyan in it. */
#define BAND_CENTRES FLOAT3(611.0f, 549.0f, 464.0f)
#define BAND_HALF_WIDTH 60.0f

/* The extension's form of Cauchy's equation. `dispersion` is 20 over the Abbe number. */
INLINE float dispersed_ior(float ior, float dispersion, float wavelength) {
    return ior + (ior - 1.0f) * (dispersion / 20.0f) * (523655.0f * reciprocal(square(wavelength)) - 1.5168f);
}

/* Leaves one channel of the throughput, and returns the wavelength. */
INLINE float choose_wavelength(Sequence sequence, float3 *throughput) {
    float2 u = sequence_pair(sequence, PAIR_SPECTRUM);
    float3 centres = BAND_CENTRES;
    float centre = pick_by_shares(centres, colour_shares(*throughput), u.x);
    *throughput =
        FLOAT3((float)(centre == centres.x), (float)(centre == centres.y), (float)(centre == centres.z)) *
        (3.0f * average(*throughput));
    float offset = 1.0f - fast_sqrt(1.0f - fabs(2.0f * u.y - 1.0f));
    return centre + BAND_HALF_WIDTH * (u.y < 0.5f ? -offset : offset);
}

INLINE void disperse(GLOBAL const Material *material, bool entering, Sequence sequence, float3 *throughput,
                     Bsdf *bsdf) {
    if (material->dispersion > 0.0f && has_lobe(bsdf, LOBE_GLASS) && max_component(*throughput) > 0.0f)
        bsdf->glass.eta = glass_eta(
            dispersed_ior(material->ior, material->dispersion, choose_wavelength(sequence, throughput)),
            entering);
}
