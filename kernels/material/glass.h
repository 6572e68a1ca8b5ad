/* The boundary of a volume, which reflects and refracts (Walter and others 2007, "Microfacet models for
 * refraction through rough surfaces"). Radiance is not scaled by the squared ratio of indices: that cancels
 * for any path that begins and ends in air. */
#pragma once

#include "kernels/material/microfacet.h"

typedef struct Glass {
    float weight; /* of the whole lobe, with the light that single scattering loses put back */
    float eta;    /* the index beyond the surface over the index before it */
    float3 f0, tint;
    float f90;
} Glass;

/* At an index of exactly 1 a rough boundary has no half vector. */
INLINE float glass_eta(float ior, bool entering) {
    ior = clampf(ior, 1.001f, 1000.0f);
    return entering ? ior : reciprocal(ior);
}

/* The cosine after refraction, or 0 where all is reflected. */
INLINE float refracted_cosine(float eta, float cosine) {
    return safe_sqrt(1.0f - (1.0f - cosine * cosine) * reciprocal(eta * eta));
}

/* Schlick's term, at the angle in the thinner medium. */
INLINE float3 glass_reflectance(const Glass *glass, float cosine) {
    float thinner = glass->eta < 1.0f ? refracted_cosine(glass->eta, cosine) : cosine;
    return thinner > 0.0f ? lerp3(glass->f0, FLOAT3(glass->f90), schlick_weight(thinner)) : FLOAT3(1.0f);
}

INLINE float3 glass_refract(const Glass *glass, float3 wo, float3 facet) {
    float cosine = dot3(wo, facet), inverse = reciprocal(glass->eta);
    return normalize3((cosine * inverse - refracted_cosine(glass->eta, cosine)) * facet - inverse * wo);
}

/* The BSDF times the cosine in xyz, and the pdf of sampling `wi` in w. */
INLINE float4 glass_evaluate(const Glass *glass, float2 alpha, float3 wo, float3 wi) {
    bool reflects = wi.z > 0.0f;
    float3 sum = wo + (reflects ? 1.0f : glass->eta) * wi, facet = normalize3(sum.z < 0.0f ? -sum : sum);
    float cos_o = dot3(wo, facet), cos_i = dot3(wi, facet);
    if (!(cos_o > 0.0f && cos_i * wi.z > 0.0f))
        return FLOAT4(0.0f);
    float3 reflectance = glass_reflectance(glass, cos_o);
    float chance = reflects ? max_component(reflectance) : 1.0f - max_component(reflectance);
    float spread = reflects ? 0.25f : -cos_i * cos_o * square(glass->eta) * reciprocal(dot3(sum, sum));
    float facets = ggx_ndf(alpha, facet) * spread;
    float3 colour = reflects ? reflectance : glass->tint * chance;
    return FLOAT4(colour * (glass->weight * facets * ggx_shadowing(alpha, wo, wi)),
                  chance * facets * ggx_masking(alpha, wo));
}

/* An entry of MaterialTables.glass, interpolated. */
INLINE float glass_albedo(const KernelGlobals *kg, float eta, float roughness, float cosine) {
    float contrast = fabs(eta - 1.0f) * reciprocal((eta + 1.0f) * GLASS_MAX_CONTRAST);
    float x = fast_sqrt(saturate(cosine)) * (GLASS_SIDE - 1.0001f),
          y = saturate(roughness) * (GLASS_SIDE - 1.0001f);
    float z = fast_sqrt(saturate(contrast)) * (GLASS_IORS - 1.0001f), albedo = 0.0f;
    for (int corner = 0; corner < 4; corner++) {
        int row = (int)y + (corner & 1), layer = (int)z + (corner >> 1), column = (int)x;
        GLOBAL const float *entry = &material_tables(kg)->glass[eta < 1.0f][layer][row][column];
        albedo += lerp(entry[0], entry[1], x - (float)column) * (1.0f - fabs(y - (float)row)) *
                  (1.0f - fabs(z - (float)layer));
    }
    return albedo;
}
