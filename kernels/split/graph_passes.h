/* What Cycles' passes take from the closures of a shader graph. */
#pragma once

#include "kernels/shader/point.h"
#include "kernels/split/surface_passes.h"

/* What a lobe returns of white light, on the viewer's side and on the other. */
typedef struct LobeColours {
    float3 reflected, transmitted;
} LobeColours;

/* A lobe keeps only the mean of its albedo, as its chance, so this works out the hue again. */
INLINE LobeColours lobe_colours(const ClosurePoint *point, const Lobe *lobe) {
    float3 all = IS_HAIR(lobe) ? hair_albedo(&lobe->hair) : FLOAT3(1.0f), reflected = all,
           through = FLOAT3(0.0f);
    if (lobe->model >= MODEL_ASHIKHMIN_SHIRLEY) {
        const Fresnel *fresnel = &lobe->facets.fresnel;
        TablePlace at = {fast_sqrt(fast_sqrt(lobe->facets.alpha.x * lobe->facets.alpha.y)),
                         dot3(point->wo, lobe->normal), table_index_of_ior(fresnel->eta)};
        all = facets_albedo(point->tables, fresnel, at);
        if (facets_are_mirrored(lobe) || !fresnel->reflects) {
            reflected = FLOAT3(0.0f);
            through = all;
        } else {
            reflected =
                non_negative(all - fresnel_evaluate(point->tables, fresnel, saturate(at.cosine)).refracted);
            through = fresnel->refracts ? (1.0f - reflected) * fresnel->tint : through;
        }
    }
    float3 scale = lobe->weight * (lobe->chance / maxf(average(lobe->weight * all), 1e-30f));
    LobeColours colours = {reflected * scale, through * scale};
    return colours;
}

INLINE float smooth_step(float end, float x) {
    float t = saturate(x / end);
    return t * t * (3.0f - 2.0f * t);
}

/* The denoiser's guides look through a lobe whose alpha is 0, and stop at one with this. */
#define GUIDES_STOP_AT_ALPHA 0.15f

/* The lobes of one surface, summed. */
typedef struct SurfaceSums {
    float3 diffuse, glossy, transmission;
    float3 rough;  /* the part of those three that the guides stop at */
    float3 normal; /* by the lobes' weights, and not their albedos */
} SurfaceSums;

INLINE SurfaceSums surface_sums(const Closures *closures) {
    SurfaceSums sums = {FLOAT3(0.0f), FLOAT3(0.0f), FLOAT3(0.0f), FLOAT3(0.0f),
                        closures->point.normal * fabs(average(closures->transparent))};
    NO_UNROLL for (uint32_t i = 0; i < closures->count; i++) {
        const Lobe *lobe = &closures->lobes[i];
        LobeColours colours = lobe_colours(&closures->point, lobe);
        bool is_diffuse = lobe_is_blind_to(lobe, HIDDEN_FROM_DIFFUSE);
        float alpha = lobe->model >= MODEL_ASHIKHMIN_SHIRLEY
                          ? fast_sqrt(lobe->facets.alpha.x * lobe->facets.alpha.y)
                          : 1.0f;
        sums.diffuse += is_diffuse ? colours.reflected : FLOAT3(0.0f);
        sums.glossy += is_diffuse ? FLOAT3(0.0f) : colours.reflected;
        sums.transmission += colours.transmitted;
        sums.rough += (colours.reflected + colours.transmitted) * smooth_step(GUIDES_STOP_AT_ALPHA, alpha);
        sums.normal += lobe->normal * average(lobe->weight);
    }
    return sums;
}

/* Until a surface is opaque enough to give its normal, each replaces the depth and the indices of the last.
 */
INLINE void write_seen_surface(const KernelGlobals *kg, Path *path, Hit hit, float3 position,
                               const ShaderPoint *point, const SurfaceSums *sums) {
    float3 alpha = saturate3(1.0f - point->closures.transparent);
    if (!(path->passes.flags & PASSES_HAVE_SURFACE)) {
        film_write(kg, path, AOV_Z, FLOAT3(depth_of(kg, path, position)));
        film_write(kg, path, AOV_OBJECT_INDEX, FLOAT3((float)point->instance->pass_index));
        film_write(kg, path, AOV_MATERIAL_INDEX, FLOAT3(shader_head(point)->pass_index));
        if (average(alpha) >= kg->scene->graphs.alpha_threshold) {
            path->passes.flags |= PASSES_HAVE_SURFACE;
            film_write(kg, path, AOV_WORLD_NORMAL, normalize_or(sums->normal, point->normal));
            if (film_has(kg, AOV_MOVE_BEFORE) && !point_is_on_strand(point))
                write_moves(kg, path, motion_vectors(kg, hit));
        }
    }
    film_write(kg, path, AOV_DIFFUSE_COLOUR, sums->diffuse * path->throughput);
    film_write(kg, path, AOV_GLOSSY_COLOUR, sums->glossy * path->throughput);
    film_write(kg, path, AOV_TRANSMISSION_COLOUR, sums->transmission * path->throughput);
    write_mist(kg, path, position, average(alpha * path->throughput));
}

/* A surface takes all of the guides once half of its light is rough. What it leaves goes on with the path, so
 * that the denoiser sees what lies in a mirror or behind glass. */
INLINE void follow_guides(const KernelGlobals *kg, Path *path, const Closures *closures,
                          const SurfaceSums *sums) {
    float3 all = sums->diffuse + sums->glossy + sums->transmission,
           carried = 1.0f - shares_unpack(path->passes.guide_loss);
    float taken =
        smooth_step(0.5f, average(sums->rough) / maxf(average(all + closures->transparent), 1e-30f));
    float3 normal = from_graph_axes(closures->normal_sum) / maxf(closures->chance_sum, 1e-30f);
    float cover = saturate(1.0f - average(closures->transparent));
    write_guides(kg, path, (sums->rough * taken + closures->emission) * carried,
                 normal * (average(carried) * taken * cover));
    carried *= (all - sums->rough) * (1.0f - taken) + closures->transparent;
    path->passes.guide_loss = shares_pack(1.0f - carried, 0.5f);
    path->passes.flags |= path->passes.guide_loss == SHARES_TRANSMIT - 1 ? PASSES_HAVE_GUIDES : 0;
}

/* At every surface, once its closures are known. */
INLINE void passes_meet_graph(const KernelGlobals *kg, Path *path, Hit hit, float3 position,
                              const ShaderPoint *point) {
    if (!HAS(PASSES))
        return;
    path->passes.flags |= PASSES_AT_GRAPH;
    bool wants_guides = !(path->passes.flags & PASSES_HAVE_GUIDES) && !path_is_caught(path) &&
                        (film_has(kg, AOV_DENOISING_ALBEDO) || film_has(kg, AOV_DENOISING_NORMAL));
    if (!wants_guides && !passes_see_surface(path))
        return;
    SurfaceSums sums = surface_sums(&point->closures);
    if (passes_see_surface(path))
        write_seen_surface(kg, path, hit, position, point, &sums);
    if (wants_guides)
        follow_guides(kg, path, &point->closures, &sums);
}

INLINE bool passes_split_lobes(const KernelGlobals *kg, const Path *path) {
    return film_has_lobe_light(kg) && path_bounces(path) == 0;
}

/* The word of shares for light from `toward`. */
INLINE uint32_t lobe_shares(const Path *path, const Closures *closures, float3 toward, bool to_light,
                            uint32_t hidden_from) {
    float3 all = FLOAT3(0.0f), specular = all;
    NO_UNROLL for (uint32_t i = 0; i < 2; i++) {
        all = specular;
        specular =
            lobes_evaluate(closures, toward, to_light, hidden_from | (i ? HIDDEN_FROM_DIFFUSE : 0)).xyz;
    }
    /* Light that has gone through a hair counts as glossy. */
    bool transmits = dot3(toward, closures->point.normal) < 0.0f;
    NO_UNROLL for (uint32_t i = 0; HAS(HAIR) && i < closures->count; i++) {
        transmits = transmits && !IS_HAIR(&closures->lobes[i]);
    }
    float u = unit_float(sequence_hash(path->sequence, SHARES_TRANSMIT + to_light));
    return shares_pack(specular / maxf3(all, FLOAT3(1e-30f)), u) | (transmits ? SHARES_TRANSMIT : 0);
}

INLINE void passes_note_light(const KernelGlobals *kg, Path *path, const Closures *closures, float3 toward,
                              uint32_t hidden_from) {
    if (passes_split_lobes(kg, path))
        path->passes.sampled_shares = lobe_shares(path, closures, toward, true, hidden_from);
}

INLINE void passes_note_bounce(const KernelGlobals *kg, Path *path, const Closures *closures,
                               const ClosureSample *sample) {
    if (!passes_split_lobes(kg, path))
        return;
    uint32_t all_specular = (SHARES_TRANSMIT - 1) | (sample->bounce & BOUNCE_TRANSMIT ? SHARES_TRANSMIT : 0);
    path->passes.scattered_shares = sample->bounce & BOUNCE_SINGULAR
                                        ? all_specular
                                        : lobe_shares(path, closures, sample->direction, false, 0);
}
