/* Adds lobes of facets to the list: the Glossy, Metallic, Glass and Refraction nodes, and the specular layers
 * of the Principled BSDF. */
#pragma once

#include "kernels/closure/fresnel.h"
#include "kernels/closure/lookup.h"
#include "kernels/closure/normals.h"

typedef enum Distribution {
    DISTRIBUTION_GGX,
    DISTRIBUTION_MULTI_GGX,
    DISTRIBUTION_BECKMANN,
    DISTRIBUTION_ASHIKHMIN_SHIRLEY,
} Distribution;

/* The shape of a specular surface. */
typedef struct Microsurface {
    float3 normal;
    float2 alpha;
    uint32_t tangent; /* as in Facets */
    Distribution distribution;
    bool is_mirrored; /* as in Facets */
} Microsurface;

/* A node's inputs for anisotropy. */
typedef struct Anisotropy {
    float amount;
    float rotation; /* in turns */
    float3 tangent;
} Anisotropy;

/* A lobe whose alphas have a smaller product is a mirror, as in Cycles. */
#define SMOOTH_ALPHA_PRODUCT 2e-10f

/* Cycles' Filter Glossy: the less likely the path so far, the rougher all that it meets, which spreads
 * caustics out. `min_pdf` is the least pdf of its bounces that were not singular, or FAR. */
INLINE float filter_glossy_alpha(float filter_glossy, float min_pdf) {
    return min_pdf < filter_glossy ? 0.5f * safe_sqrt(1.0f - min_pdf * reciprocal(filter_glossy)) : 0.0f;
}

INLINE Microsurface microsurface(const Closures *closures, Distribution distribution, float roughness,
                                 float3 normal) {
    Microsurface surface = {specular_normal(closures, normal), FLOAT2(square(saturate(roughness))), 0,
                            distribution, false};
    return surface;
}

/* Multiplies alpha by `stretch` along the tangent, once that is turned about `axis`, and divides it across.
 */
OUTLINE void microsurface_stretch(Microsurface *surface, float stretch, Anisotropy anisotropy, float3 axis) {
    float3 tangent = normalize_or(anisotropy.tangent, axis);
    float2 turn = circle_point(anisotropy.rotation - fast_floor(anisotropy.rotation));
    surface->tangent =
        direction_pack(lerp3(axis * dot3(axis, tangent), tangent, turn.x) + cross3(axis, tangent) * turn.y);
    surface->alpha =
        FLOAT2(minf(surface->alpha.x * stretch, 1.0f), minf(surface->alpha.y * reciprocal(stretch), 1.0f));
}

/* After Burley 2012, "Physically based shading at Disney". */
INLINE void microsurface_brush(Microsurface *surface, Anisotropy anisotropy, float3 axis) {
    if (anisotropy.amount > 0.0f)
        microsurface_stretch(surface, fast_rsqrt(1.0f - 0.9f * minf(anisotropy.amount, 1.0f)), anisotropy,
                             axis);
}

/* Where a surface and its viewer lie in the tables. */
typedef struct TablePlace {
    float roughness, cosine, index;
} TablePlace;

/* Puts back the light that scatters between facets more than once, by scaling the lobe (Turquin 2019,
 * "Practical multiple scattering compensation for microfacet models"). Each bounce takes the colour `bounce`.
 * Returns the lobe's scale, and sets `albedo` to that of single scattering. */
INLINE float3 energy_compensation(GLOBAL const ClosureTables *tables, const Fresnel *fresnel, bool is_glass,
                                  TablePlace at, float3 bounce, float *albedo) {
    float mean;
    if (is_glass) {
        int side = fresnel->eta < 1.0f;
        *albedo = table_3d(tables->glass[side][0][0], COARSE_SIDE, at.roughness, at.cosine, at.index);
        mean = table_2d(tables->glass_mean[side][0], COARSE_SIDE, at.roughness, at.index);
    } else {
        *albedo = table_2d(tables->ggx[0], FINE_SIDE, at.roughness, at.cosine);
        mean = table_1d(tables->ggx_mean, FINE_SIDE, at.roughness);
    }
    return 1.0f + bounce * mean / (1.0f - bounce * (1.0f - mean)) * (reciprocal(*albedo) - 1.0f);
}

/* About how much of the light the facets return, had none been shadowed. */
INLINE float3 facets_albedo(GLOBAL const ClosureTables *tables, const Fresnel *fresnel, TablePlace at) {
    FresnelShares shares = fresnel_evaluate(tables, fresnel, saturate(at.cosine));
    bool has_table = fresnel->reflects && !has_film(fresnel->film);
    if (has_table && fresnel->kind == FRESNEL_DIELECTRIC)
        shares.reflected =
            lerp3(fresnel->f0, FLOAT3(1.0f),
                  table_3d(tables->dielectric_rise[0][0], COARSE_SIDE, at.roughness, at.cosine, at.index));
    else if (has_table && fresnel->kind == FRESNEL_F82)
        shares.reflected = lerp3(fresnel->f0, FLOAT3(1.0f),
                                 table_2d(tables->schlick_rise[0], COARSE_SIDE, at.roughness, at.cosine));
    /* Rough facets refract some light even where a smooth surface would refract none. */
    if (!fresnel->reflects)
        shares.refracted = fresnel->tint;
    return shares.reflected + shares.refracted;
}

/* Adds a lobe of `weight * colour`. Returns the share of `weight` that it keeps from the layers below. */
OUTLINE float3 closures_add_facets(Closures *closures, float3 weight, float3 colour, Microsurface surface,
                                   Fresnel fresnel) {
    GLOBAL const ClosureTables *tables = closures->point.tables;
    bool is_glass = fresnel.refracts;
    fresnel.reflects =
        fresnel.reflects &&
        !closures_have_option(closures, surface.is_mirrored ? CLOSURE_NO_REFRACTION : CLOSURE_NO_REFLECTION);
    fresnel.refracts = fresnel.refracts && !closures_have_option(closures, CLOSURE_NO_REFRACTION);
    if (!fresnel.reflects && !fresnel.refracts)
        return FLOAT3(0.0f);
    TablePlace at = {fast_sqrt(fast_sqrt(surface.alpha.x * surface.alpha.y)),
                     dot3(closures->point.wo, surface.normal), table_index_of_ior(fresnel.eta)};
    float single = 1.0f;
    if (surface.distribution == DISTRIBUTION_MULTI_GGX)
        colour *= energy_compensation(tables, &fresnel, is_glass, at,
                                      saturate3(colour * fresnel_mean(tables, fresnel)), &single);
    float3 albedo = facets_albedo(tables, &fresnel, at) * single;
    LobeModel model = surface.distribution == DISTRIBUTION_BECKMANN            ? MODEL_BECKMANN
                      : surface.distribution == DISTRIBUTION_ASHIKHMIN_SHIRLEY ? MODEL_ASHIKHMIN_SHIRLEY
                                                                               : MODEL_GGX;
    Lobe *lobe = closures_push(closures, model, weight * colour, albedo, surface.normal);
    if (lobe) {
        float2 alpha = FLOAT2(maxf(surface.alpha.x, closures->point.min_alpha),
                              maxf(surface.alpha.y, closures->point.min_alpha));
        lobe->facets.fresnel = fresnel;
        lobe->facets.alpha = alpha.x * alpha.y > SMOOTH_ALPHA_PRODUCT ? alpha : FLOAT2(0.0f);
        lobe->facets.tangent = surface.tangent;
        lobe->facets.is_mirrored = surface.is_mirrored;
    }
    return colour * albedo;
}

INLINE void closures_add_glossy(Closures *closures, float weight, float3 colour, Distribution distribution,
                                float roughness, Anisotropy anisotropy, float3 normal) {
    normal = closure_normal(closures, normal);
    Microsurface surface = microsurface(closures, distribution, roughness, normal);
    float amount = clampf(anisotropy.amount, -0.99f, 0.99f);
    if (fabs(amount) > 1e-4f)
        microsurface_stretch(&surface, amount < 0.0f ? reciprocal(1.0f + amount) : 1.0f - amount, anisotropy,
                             surface.normal);
    closures_add_facets(closures, FLOAT3(weight), non_negative(colour), surface,
                        fresnel_mirror(FLOAT3(1.0f)));
}

/* `fresnel` comes from fresnel_f82() or fresnel_conductor(). */
INLINE void closures_add_metallic(Closures *closures, float weight, Fresnel fresnel,
                                  Distribution distribution, float roughness, Anisotropy anisotropy,
                                  float3 normal) {
    normal = closure_normal(closures, normal);
    Microsurface surface = microsurface(closures, distribution, roughness, normal);
    microsurface_brush(&surface, anisotropy, normal);
    closures_add_facets(closures, FLOAT3(weight), FLOAT3(1.0f), surface, fresnel);
}

/* The boundary of a body of index `ior`, from whichever side the viewer is on. */
INLINE Fresnel fresnel_glass(const Closures *closures, float ior, float3 reflection_tint, ThinFilm film) {
    ior = maxf(ior, MIN_IOR);
    film.ior *= closures->point.front ? 1.0f : reciprocal(ior);
    Fresnel fresnel =
        fresnel_dielectric(closures->point.front ? ior : reciprocal(ior), reflection_tint, film);
    fresnel.refracts = true;
    return fresnel;
}

INLINE void closures_add_glass(Closures *closures, float weight, float3 colour, Distribution distribution,
                               float roughness, float ior, ThinFilm film, float3 normal) {
    closures_add_facets(closures, FLOAT3(weight), non_negative(colour),
                        microsurface(closures, distribution, roughness, closure_normal(closures, normal)),
                        fresnel_glass(closures, ior, FLOAT3(1.0f), film));
}

INLINE void closures_add_refraction(Closures *closures, float weight, float3 colour,
                                    Distribution distribution, float roughness, float ior, float3 normal) {
    ThinFilm none = {0.0f, 1.0f};
    Fresnel fresnel = fresnel_glass(closures, ior, FLOAT3(1.0f), none);
    fresnel.kind = FRESNEL_NONE;
    fresnel.reflects = false;
    closures_add_facets(closures, FLOAT3(weight), non_negative(colour),
                        microsurface(closures, distribution, roughness, closure_normal(closures, normal)),
                        fresnel);
}
