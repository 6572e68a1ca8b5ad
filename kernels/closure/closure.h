/* How a shader's surface scatters light, as Cycles has it.
 *
 * Set `point` and `lobes`, and call closures_clear(). Then each BSDF node adds its lobes with its weight in
 * the shader's mix, through a closures_add_ function of the headers below, and Emission and Transparent nodes
 * add to `emission` and `transparent`. The functions here work on the finished list. */
#pragma once

#include "kernels/closure/facets.h"
#include "kernels/closure/hair.h"
#include "kernels/closure/principled.h"
#include "kernels/closure/toon.h"
#include "kernels/hidden_from.h"

/* A sample is diffuse, glossy, transparent or subsurface. A glossy one may be singular too, and either of the
 * first two may transmit. */
enum {
    BOUNCE_DIFFUSE = 1,
    BOUNCE_GLOSSY = 2,
    BOUNCE_SINGULAR = 4,
    BOUNCE_TRANSMIT = 8,
    BOUNCE_TRANSPARENT = 16,
    BOUNCE_SUBSURFACE = 32,
};

typedef struct ClosureSample {
    float3 direction;
    float3 weight; /* the BSDF times the cosine, over the pdf; 0 where the path is absorbed */
    float pdf;     /* 0 for a singular or transparent sample */
    uint32_t bounce;
    float alpha_product; /* of a lobe with facets */
    uint32_t lobe;       /* the index of a subsurface one */
} ClosureSample;

/* Whether it scatters the light of most directions at this very point. */
INLINE bool lobe_is_rough(const Lobe *lobe) {
    return !lobe_is_singular(lobe) && !(HAS(SUBSURFACE) && lobe->model == MODEL_SUBSURFACE);
}

/* Whether it has a rough lobe, so that lights are worth sampling. */
INLINE bool closures_are_rough(const Closures *closures) {
    bool is_rough = false;
    for (uint32_t i = 0; i < closures->count; i++)
        is_rough = is_rough || lobe_is_rough(&closures->lobes[i]);
    return is_rough;
}

/* Whether lights behind the surface are worth sampling. */
INLINE bool closures_transmit(const Closures *closures) {
    bool transmits = false;
    for (uint32_t i = 0; i < closures->count; i++) {
        const Lobe *lobe = &closures->lobes[i];
        transmits = transmits || lobe->model == MODEL_TRANSLUCENT || IS_HAIR(lobe) ||
                    (lobe->model >= MODEL_BECKMANN && !lobe_is_singular(lobe) &&
                     (lobe->facets.fresnel.refracts || facets_are_mirrored(lobe)));
    }
    return transmits;
}

/* An estimate, for the albedo AOV. It leaves out transparency. */
INLINE float3 closures_albedo(const Closures *closures) {
    return saturate3(closures->albedo_sum);
}

/* The lobes' normals, weighted by their albedos. */
INLINE float3 closures_normal(const Closures *closures) {
    return normalize_or(closures->normal_sum, closures->point.normal);
}

/* Of a rough lobe, but for its weight: the BSDF times the cosine in xyz, and the pdf in w. */
INLINE float4 lobe_evaluate(const ClosurePoint *point, const Lobe *lobe, float3 wi, bool to_light) {
    if (lobe->model >= MODEL_ASHIKHMIN_SHIRLEY)
        return facets_evaluate(point, lobe, wi, to_light);
    if (IS_HAIR(lobe))
        return hair_evaluate(&lobe->hair, point->wo, wi);
    float cosine = dot3(lobe->normal, wi);
    float lambert = maxf(lobe->model == MODEL_TRANSLUCENT ? -cosine : cosine, 0.0f) * (1.0f / PI);
    if (!HAS(RARE_CLOSURES) || lobe->model <= MODEL_TRANSLUCENT)
        return FLOAT4(lambert);
    if (lobe->model == MODEL_OREN_NAYAR)
        return FLOAT4(oren_nayar_evaluate(lobe, point->wo, wi), 1.0f) * lambert;
    if (lobe->model == MODEL_SHEEN)
        return FLOAT4(microfiber_density(lobe, point->wo, wi));
    if (lobe->model == MODEL_VELVET)
        return FLOAT4(FLOAT3(velvet_evaluate(lobe, point->wo, wi)), cosine > 0.0f ? 0.5f / PI : 0.0f);
    float2 toon = toon_evaluate(lobe, point->wo, wi);
    return FLOAT4(FLOAT3(toon.x), toon.y);
}

INLINE float transparent_chance(const Closures *closures) {
    return average(non_negative(closures->transparent));
}

/* Whether a light with those HIDDEN_FROM_ bits is hidden from it. Glass sees one unless both its sides are
 * blind. */
INLINE bool lobe_is_blind_to(const Lobe *lobe, uint32_t hidden_from) {
    uint32_t kinds = lobe->model < MODEL_VELVET ? HIDDEN_FROM_DIFFUSE : HIDDEN_FROM_GLOSSY;
    if (lobe->model >= MODEL_BECKMANN && lobe->facets.fresnel.refracts)
        kinds = HIDDEN_FROM_TRANSMISSION | (lobe->facets.fresnel.reflects ? HIDDEN_FROM_GLOSSY : 0);
    return (hidden_from & kinds) == kinds;
}

/* `to_light` tells a light's sample from the surface's own, which Cycles weighs a little differently: it
 * shadows the bumps of a translucent lobe only then, and see facets_evaluate(). */
OUTLINE float4 lobes_evaluate(const Closures *closures, float3 wi, bool to_light, uint32_t hidden_from) {
    float4 sum = FLOAT4(0.0f);
    NO_UNROLL for (uint32_t i = 0; i < closures->count; i++) {
        const Lobe *lobe = &closures->lobes[i];
        if (!lobe_is_rough(lobe))
            continue;
        float lit = lobe->bent && (to_light || lobe->model != MODEL_TRANSLUCENT)
                        ? bump_shadowing(closures, lobe, wi)
                        : 1.0f;
        if (hidden_from && lobe_is_blind_to(lobe, hidden_from))
            lit = 0.0f;
        sum += lobe_evaluate(&closures->point, lobe, wi, to_light) * FLOAT4(lobe->weight * lit, lobe->chance);
    }
    sum.w *= reciprocal(maxf(closures->chance_sum + transparent_chance(closures), 1e-30f));
    return sum;
}

/* For a sample of a light: the rough lobes' BSDF times the cosine in xyz, and their pdf in w. As in Cycles,
 * the light may lie a little below the triangle, where the smooth surface would see it. */
INLINE float4 closures_evaluate(const Closures *closures, float3 wi) {
    return lobes_evaluate(closures, wi, true, 0);
}

/* Likewise, but the lobes that are blind to the light add only to the pdf. */
INLINE float4 closures_evaluate_seeing(const Closures *closures, float3 wi, uint32_t hidden_from) {
    return lobes_evaluate(closures, wi, true, hidden_from);
}

/* For a lobe without facets. */
INLINE float3 lobe_sample_direction(const Lobe *lobe, float3 wo, float2 u) {
    if (HAS(RARE_CLOSURES) && lobe->model == MODEL_SHEEN)
        return microfiber_sample(lobe, wo, u);
    if (HAS(RARE_CLOSURES) && (lobe->model == MODEL_DIFFUSE_TOON || lobe->model == MODEL_GLOSSY_TOON))
        return toon_sample(lobe, wo, u);
    float3 wi = HAS(RARE_CLOSURES) && lobe->model == MODEL_VELVET ? warp_to_cone(u, 1.0f) : warp_to_cosine(u);
    return from_basis(basis_around(lobe->normal), lobe->model == MODEL_TRANSLUCENT ? -wi : wi);
}

/* The weight is what it would be if the lobe were singular, and were the only one. */
INLINE ClosureSample lobe_sample(const ClosurePoint *point, const Lobe *lobe, float2 u, float choice) {
    ClosureSample sample = {lobe->normal, lobe->weight, 0.0f,
                            (uint32_t)(lobe->model <= MODEL_VELVET ? BOUNCE_DIFFUSE : BOUNCE_GLOSSY)};
    /* As in Cycles, light that has been inside a hair is transmitted, on whichever side it leaves. */
    if (IS_HAIR(lobe)) {
        bool enters;
        sample.direction = hair_sample(&lobe->hair, point->wo, u, choice, &enters);
        sample.bounce |= enters ? BOUNCE_TRANSMIT : 0;
        sample.alpha_product = FAR; /* It is no glass for a transparent film to show through. */
        return sample;
    }
    bool transmits = lobe->model == MODEL_TRANSLUCENT;
    if (lobe->model >= MODEL_ASHIKHMIN_SHIRLEY) {
        /* A smooth lobe has no other use for `u`, which is stratified. */
        FacetSample facet = facets_sample(point, lobe, u, lobe_is_singular(lobe) ? u.x : choice);
        sample.direction = facet.direction;
        sample.weight *= facet.weight;
        sample.alpha_product = lobe->facets.alpha.x * lobe->facets.alpha.y;
        sample.bounce |= facet.is_singular ? BOUNCE_SINGULAR : 0;
        transmits = facet.transmits;
    } else {
        sample.direction = lobe_sample_direction(lobe, point->wo, u);
    }
    sample.bounce |= transmits ? BOUNCE_TRANSMIT : 0;
    if ((dot3(sample.direction, point->face_normal) < 0.0f) != transmits)
        sample.weight = FLOAT3(0.0f);
    return sample;
}

/* `u` picks a lobe or transparency, and then a direction. `choice` decides whether rough glass reflects. */
INLINE ClosureSample closures_sample(const Closures *closures, float2 u, float choice) {
    float clear = transparent_chance(closures), total = closures->chance_sum + clear;
    float pick = u.x * total - clear;
    if (pick < 0.0f || closures->count == 0) {
        ClosureSample through = {-closures->point.wo,
                                 non_negative(closures->transparent) *
                                     (total * reciprocal(maxf(clear, 1e-30f))),
                                 0.0f, BOUNCE_TRANSPARENT};
        return through;
    }
    uint32_t chosen = 0;
    for (; chosen + 1 < closures->count && pick >= closures->lobes[chosen].chance; chosen++)
        pick -= closures->lobes[chosen].chance;
    const Lobe *lobe = &closures->lobes[chosen];
    u.x = minf(pick * reciprocal(lobe->chance), ALMOST_ONE);
    if (HAS(SUBSURFACE) && lobe->model == MODEL_SUBSURFACE) {
        float3 inward = subsurface_entry(closures, lobe, u);
        float gain =
            dot3(inward, closures->point.face_normal) < 0.0f ? total * reciprocal(lobe->chance) : 0.0f;
        ClosureSample under = {inward, lobe->weight * gain, 0.0f, BOUNCE_SUBSURFACE, 0.0f, chosen};
        return under;
    }
    ClosureSample sample = lobe_sample(&closures->point, lobe, u, choice);
    if (sample.bounce & BOUNCE_SINGULAR || !(max_component(sample.weight) > 0.0f)) {
        sample.weight *= total * reciprocal(lobe->chance);
        return sample;
    }
    float4 value = lobes_evaluate(closures, sample.direction, false, 0);
    sample.weight = value.w > 0.0f ? value.xyz * reciprocal(value.w) : FLOAT3(0.0f);
    sample.pdf = value.w;
    return sample;
}
