/* The Sheen node's two models. Microfiber is a linearly transformed cosine (Zeltner, Burley and Chiang 2022,
 * "Practical multiple-scattering sheen using linearly transformed cosines"). Velvet is from Ashikhmin and
 * Premoze 2007, "Distribution-based BRDFs". */
#pragma once

#include "kernels/closure/lookup.h"
#include "kernels/closure/normals.h"
#include "kernels/sample/warp.h"

/* The viewer lies toward +X. */
INLINE Basis microfiber_basis(const Lobe *lobe, float3 wo) {
    Basis basis = basis_around(lobe->normal);
    basis.y = normalize_or(cross3(lobe->normal, wo), basis.y);
    basis.x = cross3(basis.y, lobe->normal);
    return basis;
}

/* The BRDF times the cosine, over the albedo. It is the pdf too. */
INLINE float microfiber_density(const Lobe *lobe, float3 wo, float3 toward) {
    float3 wi = to_basis(microfiber_basis(lobe, wo), toward);
    float3 original = FLOAT3(lobe->sheen.x * wi.x + lobe->sheen.y * wi.z, lobe->sheen.x * wi.y, wi.z);
    return maxf(wi.z, 0.0f) * (1.0f / PI) * square(lobe->sheen.x * reciprocal(dot3(original, original)));
}

INLINE float3 microfiber_sample(const Lobe *lobe, float3 wo, float2 u) {
    float3 original = warp_to_cosine(u);
    float3 wi = FLOAT3(original.x - lobe->sheen.y * original.z, original.y, lobe->sheen.x * original.z);
    return from_basis(microfiber_basis(lobe, wo), normalize3(wi));
}

/* The BRDF times the cosine. */
INLINE float velvet_evaluate(const Lobe *lobe, float3 wo, float3 wi) {
    float3 facet = normalize3(wo + wi);
    float cos_o = dot3(lobe->normal, wo), cos_i = dot3(lobe->normal, wi), cos_h = dot3(lobe->normal, facet);
    float sin_squared = 1.0f - cos_h * cos_h, spread = square(lobe->velvet_sigma) * sin_squared;
    if (!(cos_o > 0.0f && cos_i > 0.0f && sin_squared > 2e-5f))
        return 0.0f;
    float ndf = exp(-cos_h * cos_h * reciprocal(spread)) * reciprocal(PI * spread * sin_squared);
    float unshadowed = 2.0f * cos_h * minf(cos_o, cos_i) * reciprocal(maxf(dot3(wo, facet), 1e-5f));
    return 0.25f * ndf * minf(unshadowed, 1.0f) * reciprocal(cos_o);
}

/* Returns the lobe's albedo, which it keeps from the layers below. */
OUTLINE float closures_add_microfiber(Closures *closures, float3 weight, float roughness, float3 normal) {
    GLOBAL const ClosureTables *tables = closures->point.tables;
    float cosine = dot3(normal, closures->point.wo);
    roughness = maxf(roughness, 1e-3f);
    float2 transform = FLOAT2(table_2d(tables->sheen[0][0], FINE_SIDE, cosine, roughness),
                              table_2d(tables->sheen[1][0], FINE_SIDE, cosine, roughness));
    float albedo = table_2d(tables->sheen[2][0], FINE_SIDE, cosine, roughness);
    if (transform.x < 1e-5f)
        return 0.0f;
    Lobe *lobe = closures_push(closures, MODEL_SHEEN, weight * albedo, FLOAT3(1.0f), normal);
    if (lobe)
        lobe->sheen = transform;
    return albedo;
}

INLINE void closures_add_sheen(Closures *closures, float weight, float3 colour, bool is_velvet,
                               float roughness, float3 normal) {
    normal = closure_normal(closures, normal);
    if (!is_velvet) {
        closures_add_microfiber(closures, weight * colour, roughness, normal);
        return;
    }
    Lobe *lobe = closures_push(closures, MODEL_VELVET, weight * colour, FLOAT3(1.0f), normal);
    if (lobe)
        lobe->velvet_sigma = clampf(roughness, 0.01f, 1.0f);
}
