/* Blender's Principled BSDF, as its manual describes it: sheen lies over the coat, and the coat over emission
 * and a base. The base is a mix of metal, glass, and a specular layer over a diffuse or a subsurface one. A
 * layer passes on the light that its albedo leaves, as in the OpenPBR specification's albedo scaling. */
#pragma once

#include "kernels/closure/diffuse.h"
#include "kernels/closure/sheen.h"
#include "kernels/closure/specular.h"
#include "kernels/closure/subsurface.h"

/* The node's inputs, as they come. */
typedef struct Principled {
    Distribution distribution;
    float3 base_colour, normal;
    float metallic, roughness, ior, alpha, diffuse_roughness, transmission;
    bool is_thin_wall;
    float subsurface, subsurface_ior, subsurface_anisotropy;
    float3 subsurface_radius; /* times the scale */
    SubsurfaceMethod subsurface_method;
    bool is_matt_after_diffuse;
    float specular_level;
    float3 specular_tint;
    Anisotropy anisotropy;
    ThinFilm film;
    float coat, coat_roughness, coat_ior;
    float3 coat_tint, coat_normal;
    float sheen, sheen_roughness;
    float3 sheen_tint;
    float3 emission; /* the colour times the strength */
} Principled;

/* What is left of `weight` under a layer. The channel that loses most decides for all, so that a tinted layer
 * does not give the one below it the opposite tint. */
INLINE float3 under_layer(float3 weight, float3 albedo) {
    float3 lit = FLOAT3(weight.x > 0.0f ? albedo.x : 0.0f, weight.y > 0.0f ? albedo.y : 0.0f,
                        weight.z > 0.0f ? albedo.z : 0.0f);
    return weight * saturate(1.0f - max_component(lit));
}

/* What a layer lets through, given what it does head on. At a slant the way is longer, up to a limit that
 * only an index near 1 reaches, and that keeps a tint above 1 finite. */
INLINE float3 through_tint(float3 tint, float ior, float cosine) {
    float depth = reciprocal(maxf(refracted_cosine(ior, cosine), 0.05f));
    return FLOAT3(pow(tint.x, depth), pow(tint.y, depth), pow(tint.z, depth));
}

/* This and the next return the weight of what lies below. */
INLINE float3 principled_add_sheen(Closures *closures, float3 weight, const Principled *node, float3 normal) {
    float3 colour = node->sheen * non_negative(node->sheen_tint);
    normal = closure_normal(closures,
                            lerp3(normal, closure_normal(closures, node->coat_normal), saturate(node->coat)));
    return under_layer(
        weight, colour * closures_add_microfiber(closures, weight * colour, node->sheen_roughness, normal));
}

INLINE float3 principled_add_coat(Closures *closures, float3 weight, const Principled *node) {
    ThinFilm none = {0.0f, 1.0f};
    float ior = maxf(node->coat_ior, 1.0f);
    Microsurface surface = microsurface(closures, DISTRIBUTION_MULTI_GGX, node->coat_roughness,
                                        closure_normal(closures, node->coat_normal));
    weight = under_layer(weight, node->coat *
                                     closures_add_facets(closures, weight * node->coat, FLOAT3(1.0f), surface,
                                                         fresnel_dielectric(ior, FLOAT3(1.0f), none)));
    float3 through =
        through_tint(non_negative(node->coat_tint), ior, dot3(closures->point.wo, surface.normal));
    return weight * lerp3(FLOAT3(1.0f), through, saturate(node->coat));
}

/* Specular IOR Level scales the reflectance head on, and the index follows. */
INLINE float principled_specular_ior(const Principled *node) {
    float ior = maxf(node->ior, MIN_IOR);
    if (node->specular_level == 0.5f)
        return ior;
    float scaled = ior_from_reflectance(2.0f * node->specular_level * reflectance_from_ior(ior));
    return ior < 1.0f ? reciprocal(scaled) : scaled;
}

/* Both faces of a sheet of glass, with all the reflections between them, as OpenPBR's thin-walled mode has
 * it. Two refractions blur about as much as one reflection with another alpha (Kulla and Conty 2017). */
INLINE void principled_add_sheet(Closures *closures, float3 weight, const Principled *node, float3 normal) {
    float ior = maxf(node->ior, MIN_IOR), cosine = saturate(dot3(closures->point.wo, normal));
    float3 tint = non_negative(node->specular_tint);
    ThinFilm film_within = {node->film.thickness, node->film.ior * reciprocal(ior)};
    Fresnel outside = fresnel_dielectric(ior, tint, node->film),
            inside = fresnel_dielectric(reciprocal(ior), tint, film_within);
    float3 outer = fresnel_evaluate(closures->point.tables, &outside, cosine).reflected;
    float3 inner = fresnel_evaluate(closures->point.tables, &inside, refracted_cosine(ior, cosine)).reflected;
    float3 once = through_tint(saturate3(node->base_colour), ior, cosine), echo = inner * once;
    float3 through = (1.0f - outer) * (1.0f - inner) * once / maxf3(1.0f - echo * echo, FLOAT3(1e-12f));
    Microsurface surface = {normal, FLOAT2(square(saturate(node->roughness))), 0, DISTRIBUTION_MULTI_GGX,
                            false};
    closures_add_facets(closures, weight * (outer + through * echo), FLOAT3(1.0f), surface,
                        fresnel_mirror(tint));
    float blur = safe_sqrt(3.4f * (ior - 1.0f) * square(ior - 0.5f) * reciprocal(ior * ior * ior));
    surface.alpha = FLOAT2(saturate(surface.alpha.x * blur));
    surface.is_mirrored = true;
    closures_add_facets(closures, weight * through, FLOAT3(1.0f), surface, fresnel_mirror(FLOAT3(1.0f)));
}

INLINE void principled_add_glass(Closures *closures, float3 weight, const Principled *node, float3 normal) {
    if (HAS(RARE_CLOSURES) && node->is_thin_wall) {
        principled_add_sheet(closures, weight, node, normal);
        return;
    }
    Microsurface surface = {normal, FLOAT2(square(saturate(node->roughness))), 0, node->distribution, false};
    Fresnel glass = fresnel_glass(closures, node->ior, non_negative(node->specular_tint), node->film);
    glass.tint = sqrt(saturate3(node->base_colour)); /* once on the way in, and once on the way out */
    closures_add_facets(closures, weight, FLOAT3(1.0f), surface, glass);
}

/* Returns the weight of the diffuse lobe beside it. Only skin has an index of its own. */
INLINE float3 principled_add_subsurface(Closures *closures, float3 weight, const Principled *node,
                                        float3 normal) {
    float share = saturate(node->subsurface);
    Subsurface below = {saturate3(node->base_colour),
                        node->subsurface_radius,
                        node->subsurface_anisotropy,
                        node->subsurface_method == SUBSURFACE_SKIN ? node->subsurface_ior
                                                                   : principled_specular_ior(node),
                        square(saturate(node->roughness)),
                        node->subsurface_method,
                        node->is_matt_after_diffuse};
    closures_add_subsurface(closures, weight * share, below, normal);
    return weight * (1.0f - share);
}

INLINE void principled_add_base(Closures *closures, float3 weight, const Principled *node, float3 normal) {
    float3 tint = non_negative(node->specular_tint);
    ThinFilm film = node->film;
    Microsurface surface = microsurface(closures, node->distribution, node->roughness, normal);
    microsurface_brush(&surface, node->anisotropy, normal);
    float metallic = saturate(node->metallic), transmission = saturate(node->transmission);
    if (metallic > MIN_CLOSURE_WEIGHT) {
        closures_add_facets(closures, weight * metallic, FLOAT3(1.0f), surface,
                            fresnel_f82(node->base_colour, tint, film));
        weight *= 1.0f - metallic;
    }
    if (transmission > MIN_CLOSURE_WEIGHT) {
        principled_add_glass(closures, weight * transmission, node, surface.normal);
        weight *= 1.0f - transmission;
    }
    if (!(max_component(weight) > 0.0f))
        return;
    float eta = principled_specular_ior(node);
    if (eta != 1.0f || has_film(film))
        weight = under_layer(weight, closures_add_facets(closures, weight, FLOAT3(1.0f), surface,
                                                         fresnel_dielectric(eta, tint, film)));
    if (HAS(SUBSURFACE) && node->subsurface > MIN_CLOSURE_WEIGHT)
        weight = principled_add_subsurface(closures, weight, node, normal);
    closures_add_diffuse_layer(closures, weight, node->base_colour, node->diffuse_roughness, normal);
}

OUTLINE void closures_add_principled(Closures *closures, float mix_weight, const Principled *node) {
    float3 weight = FLOAT3(mix_weight * saturate(node->alpha)),
           normal = closure_normal(closures, node->normal);
    closures->transparent += mix_weight - weight;
    if (HAS(RARE_CLOSURES) && node->sheen > MIN_CLOSURE_WEIGHT)
        weight = principled_add_sheen(closures, weight, node, normal);
    if (node->coat > MIN_CLOSURE_WEIGHT)
        weight = principled_add_coat(closures, weight, node);
    closures->emission += weight * node->emission;
    if (!closures_have_option(closures, CLOSURE_NO_LOBES))
        principled_add_base(closures, weight, node, normal);
}
