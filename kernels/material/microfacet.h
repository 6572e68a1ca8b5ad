/* The GGX distribution and Fresnel's terms. Directions are in the surface's own basis, with the normal +Z. */
#pragma once

#include "kernels/globals.h"
#include "kernels/sample/warp.h"

INLINE float reflectance_from_ior(float ior) {
    return square((ior - 1.0f) * reciprocal(ior + 1.0f));
}

INLINE float schlick_weight(float cosine) {
    float x = saturate(1.0f - cosine);
    return square(x * x) * x;
}

INLINE float ggx_ndf(float2 alpha, float3 facet) {
    float3 stretched = FLOAT3(facet.x * alpha.y, facet.y * alpha.x, facet.z * alpha.x * alpha.y);
    float area = alpha.x * alpha.y;
    return area * (1.0f / PI) * square(area * reciprocal(dot3(stretched, stretched)));
}

/* |v.z| (1 + 2 Lambda(v)), from which Smith's masking follows (Heitz 2014). */
INLINE float ggx_reach(float2 alpha, float3 v) {
    return fast_sqrt(square(alpha.x * v.x) + square(alpha.y * v.y) + v.z * v.z);
}

/* G1(wo) / wo.z */
INLINE float ggx_masking(float2 alpha, float3 wo) {
    return 2.0f * reciprocal(wo.z + ggx_reach(alpha, wo));
}

/* G2(wo, wi) / wo.z, height-correlated. */
INLINE float ggx_shadowing(float2 alpha, float3 wo, float3 wi) {
    return 2.0f * fabs(wi.z) * reciprocal(fabs(wi.z) * ggx_reach(alpha, wo) + wo.z * ggx_reach(alpha, wi));
}

/* A facet that `wo` sees (Dupuy and Benyoub 2023, "Sampling visible GGX normals with spherical caps"). */
INLINE float3 ggx_sample_facet(float2 alpha, float3 wo, float2 u) {
    float3 view = normalize3(FLOAT3(alpha * wo.xy, wo.z));
    float3 facet = warp_to_cone(u, 1.0f + view.z) + view;
    return normalize3(FLOAT3(alpha * facet.xy, maxf(facet.z, 1e-7f)));
}

/* One reflection off the facets. `value` is the BRDF times the cosine, but for Fresnel's term. */
typedef struct GgxReflection {
    float value, pdf, schlick;
} GgxReflection;

INLINE GgxReflection ggx_reflection(float2 alpha, float3 wo, float3 wi) {
    float3 facet = normalize3(wo + wi);
    float quarter = 0.25f * ggx_ndf(alpha, facet);
    GgxReflection lobe = {quarter * ggx_shadowing(alpha, wo, wi), quarter * ggx_masking(alpha, wo),
                          schlick_weight(dot3(wo, facet))};
    return lobe;
}

/* An entry of MaterialTables.albedo, interpolated. The scale stops just short of the last row and column, so
 * that each entry has a next one. */
INLINE float3 lobe_albedo(const KernelGlobals *kg, float roughness, float cosine) {
    float2 place = FLOAT2(fast_sqrt(saturate(cosine)), saturate(roughness)) * (ALBEDO_SIDE - 1.0001f);
    int column = (int)place.x, row = (int)place.y;
    GLOBAL const float4 *entry = (GLOBAL const float4 *)material_tables(kg)->albedo[row][column];
    float across = place.x - (float)column;
    return lerp4(lerp4(entry[0], entry[1], across), lerp4(entry[ALBEDO_SIDE], entry[ALBEDO_SIDE + 1], across),
                 place.y - (float)row)
        .xyz;
}

/* The first two of those for facets that are stretched one way, which have too many parameters for a table:
 * a sum over a Fibonacci lattice. */
INLINE float2 stretched_albedo(float2 alpha, float3 wo) {
    enum { POINTS = 55, STRIDE = 34 }; /* consecutive Fibonacci numbers */
    float2 sum = FLOAT2(0.0f);
    for (uint32_t i = 0; i < POINTS; i++) {
        float3 facet = ggx_sample_facet(
            alpha, wo, (FLOAT2((float)i, (float)(i * STRIDE % POINTS)) + 0.5f) * (1.0f / POINTS));
        float3 wi = reflect(wo, facet);
        float schlick = schlick_weight(dot3(wo, facet));
        sum += FLOAT2(1.0f - schlick, schlick) * (wi.z > 0.0f ? ggx_shadowing(alpha, wo, wi) : 0.0f);
    }
    return sum * reciprocal(POINTS * ggx_masking(alpha, wo));
}
