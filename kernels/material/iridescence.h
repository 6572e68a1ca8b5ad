/* Interference in a thin film (Belcour and Barla 2017, "A practical extension to microfacet theory for the
 * modeling of varying iridescence"), with the simplifications of KHR_materials_iridescence. */
#pragma once

#include "kernels/material/glass.h"

/* The Fourier transform of the eye's colour matching functions, as Gaussians, in linear Rec. 709.
 * `path` is the optical path difference in nanometres. */
INLINE float3 thin_film_sensitivity(float path, float3 shift) {
    float phase = 2.0f * PI * path * 1e-9f;
    float4 height = FLOAT4(5.4856e-13f, 4.4201e-13f, 5.2481e-13f, 9.7470e-14f);
    float4 centre = FLOAT4(1.6810e6f, 1.7953e6f, 2.2084e6f, 2.2399e6f);
    float4 variance = FLOAT4(4.3278e9f, 9.3046e9f, 6.6121e9f, 4.5282e9f);
    float4 lobes = height * sqrt(2.0f * PI * variance) * cos(centre * phase + shift.xyzx) *
                   exp(-variance * phase * phase);
    float3 xyz = FLOAT3(lobes.x + lobes.w, lobes.yz) * (1.0f / 1.0685e-7f);
    return FLOAT3(dot3(xyz, FLOAT3(3.2404542f, -1.5371385f, -0.4985314f)),
                  dot3(xyz, FLOAT3(-0.9692660f, 1.8760108f, 0.0415560f)),
                  dot3(xyz, FLOAT3(0.0556434f, -0.2040259f, 1.0572252f)));
}

/* The reflectance of a film over a base that reflects `f0` at normal incidence. */
OUTLINE float3 thin_film_reflectance(float ior, float thickness, float3 f0, float cosine) {
    float inside = refracted_cosine(ior, cosine);
    float top = lerp(reflectance_from_ior(ior), 1.0f, schlick_weight(cosine));
    float3 root = sqrt(saturate3(f0) * 0.9999f), base_ior = (1.0f + root) / (1.0f - root);
    float3 contrast = (base_ior - ior) / (base_ior + ior);
    float3 bottom = lerp3(contrast * contrast, FLOAT3(1.0f), schlick_weight(inside));
    float3 shift = PI * FLOAT3(base_ior.x < ior ? 2.0f : 1.0f, base_ior.y < ior ? 2.0f : 1.0f,
                               base_ior.z < ior ? 2.0f : 1.0f);
    float3 round_trip = top * bottom * 0.9999f, echoes = square(1.0f - top) * bottom / (1.0f - round_trip);
    float3 reflectance = top + echoes, amplitude = echoes - (1.0f - top);
    for (int order = 1; order <= 2; order++) {
        amplitude *= sqrt(round_trip);
        reflectance +=
            2.0f * amplitude *
            thin_film_sensitivity((float)order * 2.0f * ior * thickness * inside, (float)order * shift);
    }
    return saturate3(reflectance);
}
