/* How a point scatters the light that leaves it in one direction: a sum of lobes, evaluated and sampled.
 * layers.h works out their weights. `shade_class` is a constant in a GPU's kernels, which drops the lobes
 * that the class cannot have. */
#pragma once

#include "kernels/material/glass.h"
#include "kernels/material/sheen.h"
#include "kernels/sample/sequence.h"

enum { LOBE_DIFFUSE, LOBE_SPECULAR, LOBE_THIN, LOBE_GLASS, LOBE_COAT, LOBE_TRANSLUCENT, LOBE_COUNT };

typedef struct Bsdf {
    uint32_t shade_class;
    float3 normal; /* as the normal map gives it; the basis may be tilted from it */
    Basis basis;
    float3 wo;                 /* toward the viewer, in `basis`; `wi` is toward the light */
    float chances[LOBE_COUNT]; /* of sampling each; the diffuse lobe stands for the sheen too */
    float3 diffuse;
    float2 alpha; /* 0 for a smooth surface */
    float3 f0, f90;
    float3 thin; /* transmission through a thin wall: the specular lobe, mirrored */
    Glass glass;
    float3 translucent, sheen;
    float sheen_alpha;
    float3 coat_normal;
    float coat, coat_alpha;
} Bsdf;

#define COAT_F0 0.04f /* glTF gives a clearcoat an index of 1.5 */

INLINE bool has_lobe(const Bsdf *bsdf, uint32_t lobe) {
    uint32_t first_class = lobe == LOBE_DIFFUSE ? CLASS_MATTE
                           : lobe <= LOBE_GLASS ? CLASS_GLOSSY
                                                : CLASS_LAYERED;
    return bsdf->shade_class >= first_class && bsdf->chances[lobe] > 0.0f;
}

/* Whether it has a lobe that is not a delta, so that lights are worth sampling. */
INLINE bool bsdf_is_rough(const Bsdf *bsdf) {
    return has_lobe(bsdf, LOBE_DIFFUSE) || has_lobe(bsdf, LOBE_TRANSLUCENT) ||
           (bsdf->shade_class >= CLASS_GLOSSY && bsdf->alpha.x > 0.0f) ||
           (has_lobe(bsdf, LOBE_COAT) && bsdf->coat_alpha > 0.0f);
}

INLINE bool bsdf_transmits(const Bsdf *bsdf) {
    return has_lobe(bsdf, LOBE_TRANSLUCENT) ||
           ((has_lobe(bsdf, LOBE_THIN) || has_lobe(bsdf, LOBE_GLASS)) && bsdf->alpha.x > 0.0f);
}

INLINE float4 coat_evaluate(const Bsdf *bsdf, float3 toward) {
    Basis basis = basis_around(bsdf->coat_normal);
    float3 wo = to_basis(basis, from_basis(bsdf->basis, bsdf->wo)), wi = to_basis(basis, toward);
    if (!(wi.z > 0.0f && wo.z > 0.0f))
        return FLOAT4(0.0f);
    GgxReflection lobe = ggx_reflection(FLOAT2(bsdf->coat_alpha), wo, wi);
    return FLOAT4(FLOAT3(bsdf->coat * lerp(COAT_F0, 1.0f, lobe.schlick) * lobe.value),
                  bsdf->chances[LOBE_COAT] * lobe.pdf);
}

/* The rough lobes' BSDF times the cosine in xyz, and the pdf with which they are sampled in w. */
INLINE float4 bsdf_evaluate(const Bsdf *bsdf, float3 toward) {
    float3 wi = to_basis(bsdf->basis, toward);
    bool reflects = wi.z > 0.0f;
    float4 sum = FLOAT4(0.0f);
    if (reflects)
        sum = FLOAT4(bsdf->diffuse, bsdf->chances[LOBE_DIFFUSE]) * (wi.z * (1.0f / PI));
    else if (has_lobe(bsdf, LOBE_TRANSLUCENT))
        sum = FLOAT4(bsdf->translucent, bsdf->chances[LOBE_TRANSLUCENT]) * (-wi.z * (1.0f / PI));
    if (bsdf->shade_class >= CLASS_GLOSSY && bsdf->alpha.x > 0.0f) {
        float chance = reflects ? bsdf->chances[LOBE_SPECULAR] : bsdf->chances[LOBE_THIN];
        if (chance > 0.0f) {
            GgxReflection lobe = ggx_reflection(bsdf->alpha, bsdf->wo, FLOAT3(wi.xy, fabs(wi.z)));
            float3 colour = reflects ? lerp3(bsdf->f0, bsdf->f90, lobe.schlick) : bsdf->thin;
            sum += FLOAT4(colour * lobe.value, chance * lobe.pdf);
        }
        if (has_lobe(bsdf, LOBE_GLASS))
            sum += glass_evaluate(&bsdf->glass, bsdf->alpha, bsdf->wo, wi) *
                   FLOAT4(1.0f, 1.0f, 1.0f, bsdf->chances[LOBE_GLASS]);
    }
    if (bsdf->shade_class >= CLASS_LAYERED && reflects && max_component(bsdf->sheen) > 0.0f)
        sum.xyz += bsdf->sheen * sheen_reflection(bsdf->sheen_alpha, bsdf->wo, wi);
    if (has_lobe(bsdf, LOBE_COAT) && bsdf->coat_alpha > 0.0f)
        sum += coat_evaluate(bsdf, toward);
    return sum;
}

typedef struct BsdfSample {
    float3 direction;
    float3 weight; /* the BSDF times the cosine, over the pdf; 0 where the path is absorbed */
    float pdf;     /* 0 for a delta lobe */
    uint32_t lobe;
    bool transmits;
} BsdfSample;

/* Rescales `u` for reuse. */
INLINE uint32_t bsdf_choose_lobe(const Bsdf *bsdf, float *u, float *chance) {
    uint32_t chosen = LOBE_DIFFUSE;
    float below = 0.0f, start = 0.0f;
    *chance = 1.0f;
    if (bsdf->shade_class == CLASS_MATTE)
        return chosen;
    UNROLL for (uint32_t lobe = 0; lobe < LOBE_COUNT; lobe++) {
        if (has_lobe(bsdf, lobe)) {
            if (*u >= below)
                chosen = lobe, start = below, *chance = bsdf->chances[lobe];
            below += bsdf->chances[lobe];
        }
    }
    *u = minf((*u - start) * reciprocal(*chance), ALMOST_ONE);
    return chosen;
}

/* Sets the direction, and the weight that it would have if the lobe were smooth. */
INLINE void scatter_off_facet(const Bsdf *bsdf, float2 alpha, float2 u, float choice, BsdfSample *scatter) {
    bool coat = bsdf->shade_class >= CLASS_LAYERED && scatter->lobe == LOBE_COAT;
    Basis basis = bsdf->basis;
    float3 wo = bsdf->wo;
    if (coat) {
        basis = basis_around(bsdf->coat_normal);
        wo = to_basis(basis, from_basis(bsdf->basis, wo));
    }
    float3 facet = alpha.x > 0.0f ? ggx_sample_facet(alpha, wo, u) : FLOAT3(0.0f, 0.0f, 1.0f);
    float3 wi = reflect(wo, facet);
    if (coat) {
        scatter->weight = FLOAT3(bsdf->coat * lerp(COAT_F0, 1.0f, schlick_weight(wo.z)));
    } else if (scatter->lobe == LOBE_SPECULAR) {
        scatter->weight = lerp3(bsdf->f0, bsdf->f90, schlick_weight(wo.z));
    } else if (scatter->lobe == LOBE_THIN) {
        scatter->weight = bsdf->thin;
        scatter->transmits = true;
        wi.z = -wi.z;
    } else {
        float3 reflectance = glass_reflectance(&bsdf->glass, dot3(wo, facet));
        scatter->transmits = (alpha.x > 0.0f ? choice : u.x) >= max_component(reflectance);
        scatter->weight =
            bsdf->glass.weight *
            (scatter->transmits ? bsdf->glass.tint : reflectance * reciprocal(max_component(reflectance)));
        if (scatter->transmits)
            wi = glass_refract(&bsdf->glass, wo, facet);
    }
    if (!(scatter->transmits ? wi.z < 0.0f : wi.z > 0.0f))
        scatter->lobe = LOBE_COUNT;
    scatter->direction = from_basis(basis, wi);
}

/* `choice` decides whether rough glass reflects. */
INLINE BsdfSample bsdf_sample(const Bsdf *bsdf, float2 u, float choice) {
    BsdfSample scatter = {.weight = FLOAT3(0.0f), .pdf = 0.0f, .transmits = false};
    float first = u.x, chance;
    scatter.lobe = bsdf_choose_lobe(bsdf, &first, &chance);
    u.x = first;
    if (scatter.lobe == LOBE_DIFFUSE || scatter.lobe == LOBE_TRANSLUCENT) {
        float3 wi = warp_to_cosine(u);
        scatter.transmits = scatter.lobe == LOBE_TRANSLUCENT;
        scatter.direction = from_basis(bsdf->basis, FLOAT3(wi.xy, scatter.transmits ? -wi.z : wi.z));
        if (bsdf->shade_class == CLASS_MATTE) {
            scatter.weight = bsdf->diffuse;
            scatter.pdf = wi.z * (1.0f / PI);
            return scatter;
        }
    } else {
        float2 alpha = bsdf->shade_class >= CLASS_LAYERED && scatter.lobe == LOBE_COAT
                           ? FLOAT2(bsdf->coat_alpha)
                           : bsdf->alpha;
        scatter_off_facet(bsdf, alpha, u, choice, &scatter);
        if (scatter.lobe == LOBE_COUNT || alpha.x == 0.0f) {
            scatter.weight *= scatter.lobe == LOBE_COUNT ? 0.0f : reciprocal(chance);
            return scatter;
        }
    }
    float4 value = bsdf_evaluate(bsdf, scatter.direction);
    scatter.weight = value.w > 0.0f ? value.xyz * reciprocal(value.w) : FLOAT3(0.0f);
    scatter.pdf = value.w;
    return scatter;
}
