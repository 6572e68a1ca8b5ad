/* The lobes that are made of facets: GGX and Beckmann (Walter and others 2007, "Microfacet models for
 * refraction through rough surfaces"), and Ashikhmin and Shirley 2000, "An anisotropic Phong BRDF model". As
 * in Cycles, refraction does not scale radiance by the squared ratio of indices. */
#pragma once

#include "kernels/closure/fresnel.h"

INLINE bool lobe_is_singular(const Lobe *lobe) {
    return lobe->model >= MODEL_ASHIKHMIN_SHIRLEY && lobe->facets.alpha.x == 0.0f;
}

INLINE bool facets_are_mirrored(const Lobe *lobe) {
    return HAS(RARE_CLOSURES) && lobe->facets.is_mirrored;
}

INLINE Basis facets_basis(const Lobe *lobe) {
    Basis basis = basis_around(lobe->normal);
    if (lobe->facets.tangent) {
        basis.y = normalize_or(cross3(lobe->normal, direction_unpack(lobe->facets.tangent)), basis.y);
        basis.x = cross3(basis.y, lobe->normal);
    }
    return basis;
}

/* From here on, directions are in that basis. */

INLINE float beckmann_ndf(float2 alpha, float3 facet) {
    float cos_squared = maxf(square(facet.z), 1e-12f);
    float2 slope = facet.xy / alpha;
    return exp(-(square(slope.x) + square(slope.y)) * reciprocal(cos_squared)) *
           reciprocal(PI * alpha.x * alpha.y * square(cos_squared));
}

/* Smith's Lambda, from Walter's rational fit. */
INLINE float beckmann_lambda(float2 alpha, float3 v) {
    float a = maxf(fabs(v.z) * fast_rsqrt(square(alpha.x * v.x) + square(alpha.y * v.y) + 1e-20f), 1e-12f);
    return a < 1.6f ? (1.0f + a * (0.396f * a - 1.259f)) * reciprocal(a * (3.535f + 2.181f * a)) : 0.0f;
}

/* The Phong exponents that look like these alphas. */
INLINE float2 phong_exponents(float2 alpha) {
    return 2.0f / (alpha * alpha) - 2.0f;
}

/* The density of a facet by solid angle. The logarithm of its cosine comes from its sine near the peak, where
 * the cosine itself rounds to 1. */
INLINE float phong_density(float2 alpha, float3 facet) {
    float2 n = phong_exponents(alpha);
    float sin_squared = square(facet.x) + square(facet.y);
    float exponent = (n.x * square(facet.x) + n.y * square(facet.y)) * reciprocal(maxf(sin_squared, 1e-30f));
    return fast_sqrt((n.x + 1.0f) * (n.y + 1.0f)) * (0.5f / PI) *
           exp(0.5f * exponent * log1p(-minf(sin_squared, ALMOST_ONE)));
}

INLINE float3 phong_sample_facet(float2 alpha, float2 u) {
    float2 n = phong_exponents(alpha) + 1.0f, turn = circle_point(u.y);
    turn *= FLOAT2(fast_rsqrt(n.x), fast_rsqrt(n.y));
    float inverse_exponent = square(turn.x) + square(turn.y);
    float sin_squared = -expm1(2.0f * inverse_exponent * log(1.0f - u.x));
    return FLOAT3(turn * safe_sqrt(sin_squared * reciprocal(inverse_exponent)),
                  safe_sqrt(1.0f - sin_squared));
}

/* GGX draws among the facets that the viewer sees, and the others among all. */
INLINE float3 facets_sample_facet(const Lobe *lobe, float3 wo, float2 u) {
    float2 alpha = lobe->facets.alpha;
    if (alpha.x == 0.0f)
        return FLOAT3(0.0f, 0.0f, 1.0f);
    if (HAS(RARE_CLOSURES) && lobe->model == MODEL_BECKMANN)
        return normalize3(FLOAT3(alpha * warp_to_gaussian(u) * 0.70710678f, 1.0f));
    if (HAS(RARE_CLOSURES) && lobe->model == MODEL_ASHIKHMIN_SHIRLEY)
        return phong_sample_facet(alpha, u);
    return ggx_sample_facet(alpha, wo, u);
}

/* In x, D G / wo.z. In y, the density with which `facet` is drawn, over its cosine to the viewer. */
INLINE float2 facets_density(const Lobe *lobe, float3 wo, float3 wi, float3 facet, float cosine) {
    float2 alpha = lobe->facets.alpha;
    if (HAS(RARE_CLOSURES) && lobe->model == MODEL_BECKMANN) {
        float hidden = beckmann_lambda(alpha, wo) + beckmann_lambda(alpha, wi);
        return beckmann_ndf(alpha, facet) *
               FLOAT2(reciprocal((1.0f + hidden) * wo.z), facet.z * reciprocal(cosine));
    }
    if (HAS(RARE_CLOSURES) && lobe->model == MODEL_ASHIKHMIN_SHIRLEY)
        return phong_density(alpha, facet) * reciprocal(cosine) *
               FLOAT2(wi.z * reciprocal(maxf(wo.z, wi.z)), 1.0f);
    return ggx_ndf(alpha, facet) * FLOAT2(ggx_shadowing(alpha, wo, wi), ggx_masking(alpha, wo));
}

/* Of a rough lobe: the BSDF times the cosine in xyz, and the pdf in w.
 *
 * For some pairs of directions, the facet that would refract one into the other faces the wrong way, so no
 * sample ever takes them. Cycles counts such facets when it connects to a light. Frosted glass under a lamp
 * is visibly brighter for it, so `to_light` counts them too. */
INLINE float4 facets_evaluate(const ClosurePoint *point, const Lobe *lobe, float3 toward, bool to_light) {
    const Fresnel *fresnel = &lobe->facets.fresnel;
    Basis basis = facets_basis(lobe);
    float3 wo = to_basis(basis, point->wo), wi = to_basis(basis, toward);
    wi.z = facets_are_mirrored(lobe) ? -wi.z : wi.z;
    bool refracts = wi.z < 0.0f;
    if (!(wo.z > 0.0f && (refracts ? fresnel->refracts : fresnel->reflects)))
        return FLOAT4(0.0f);
    float3 sum = wo + (refracts ? fresnel->eta : 1.0f) * wi, facet = normalize3(sum.z < 0.0f ? -sum : sum);
    float cos_o = dot3(wo, facet), cos_i = dot3(wi, facet);
    if (!(dot3(sum, sum) > 1e-12f && (to_light ? cos_o != 0.0f : cos_o > 0.0f && cos_i * wi.z > 0.0f)))
        return FLOAT4(0.0f);
    cos_o = fabs(cos_o);
    FresnelShares shares = fresnel_evaluate(point->tables, fresnel, cos_o);
    float chance = refracts ? 1.0f - reflection_chance(shares) : reflection_chance(shares);
    float jacobian =
        refracts ? fabs(cos_i) * cos_o * square(fresnel->eta) * reciprocal(dot3(sum, sum)) : 0.25f;
    float2 density = facets_density(lobe, wo, wi, facet, cos_o) * jacobian;
    return FLOAT4((refracts ? shares.refracted : shares.reflected) * density.x, chance * density.y);
}

typedef struct FacetSample {
    float3 direction; /* in world space */
    float3 weight;    /* what it would be if the lobe were smooth; 0 where there is no sample */
    bool transmits, is_singular;
} FacetSample;

/* `choice` decides whether glass reflects. */
INLINE FacetSample facets_sample(const ClosurePoint *point, const Lobe *lobe, float2 u, float choice) {
    const Fresnel *fresnel = &lobe->facets.fresnel;
    Basis basis = facets_basis(lobe);
    float3 wo = to_basis(basis, point->wo), facet = facets_sample_facet(lobe, wo, u);
    float cosine = dot3(wo, facet);
    FacetSample sample = {lobe->normal, FLOAT3(0.0f), false, false};
    if (!(wo.z > 0.0f && cosine > 0.0f))
        return sample;
    FresnelShares shares = fresnel_evaluate(point->tables, fresnel, cosine);
    float chance = reflection_chance(shares), inverse = reciprocal(fresnel->eta);
    bool refracts = choice >= chance;
    /* Between equal indices light goes straight on, however the facets lie. */
    sample.is_singular = lobe_is_singular(lobe) || (refracts && fabs(fresnel->eta - 1.0f) < 1e-4f);
    float3 wi = refracts ? (cosine * inverse - refracted_cosine(fresnel->eta, cosine)) * facet - inverse * wo
                         : reflect(wo, facet);
    sample.transmits = refracts || facets_are_mirrored(lobe);
    sample.direction = normalize3(from_basis(basis, FLOAT3(wi.xy, facets_are_mirrored(lobe) ? -wi.z : wi.z)));
    if (refracts ? wi.z < 0.0f : wi.z > 0.0f)
        sample.weight =
            refracts ? shares.refracted * reciprocal(1.0f - chance) : shares.reflected * reciprocal(chance);
    return sample;
}
