/* How much of the light one facet reflects and refracts, for each FresnelKind. */
#pragma once

#include "kernels/closure/thin_film.h"
#include "kernels/material/glass.h"

/* The F82 model pins a metal's colour at this cosine, about 82 degrees from the normal. */
#define F82_COSINE (1.0f / 7.0f)

/* Exact, for unpolarised light. */
INLINE float dielectric_reflectance(float eta, float cosine) {
    float beyond = refracted_cosine(eta, cosine);
    if (beyond == 0.0f)
        return 1.0f;
    return 0.5f * (square((cosine - eta * beyond) * reciprocal(cosine + eta * beyond)) +
                   square((eta * cosine - beyond) * reciprocal(eta * cosine + beyond)));
}

/* How far a dielectric's reflectance has risen from its value head on toward 1. */
INLINE float dielectric_rise(float eta, float reflectance) {
    float f0 = reflectance_from_ior(eta);
    return saturate((reflectance - f0) * reciprocal(maxf(1.0f - f0, 1e-12f)));
}

INLINE float ior_from_reflectance(float f0) {
    float root = fast_sqrt(clampf(f0, 0.0f, 0.99f));
    return (1.0f + root) * reciprocal(1.0f - root);
}

/* Schlick's term less a dip near the edge (Kutz, Hasan and Edmondson 2021, "Novel aspects of the Adobe
 * Standard Material"). */
INLINE float3 f82_reflectance(float3 f0, float3 dip, float cosine) {
    float schlick = schlick_weight(cosine);
    return saturate3(lerp3(f0, FLOAT3(1.0f), schlick) - dip * (cosine * schlick * (1.0f - cosine)));
}

/* The dip that gives the reflectance `f82` at F82_COSINE. */
INLINE float3 f82_dip(float3 f0, float3 f82) {
    float schlick = schlick_weight(F82_COSINE);
    return (lerp3(f0, FLOAT3(1.0f), schlick) - f82) * reciprocal(F82_COSINE * schlick * (1.0f - F82_COSINE));
}

/* It reflects everything. `tint` colours only the light that is put back for multiple scattering. */
INLINE Fresnel fresnel_mirror(float3 tint) {
    Fresnel fresnel = {FLOAT3(1.0f), tint, {0.0f, 1.0f}, 1.0f, FRESNEL_NONE, true, false};
    return fresnel;
}

/* It only reflects, until the caller lets it refract. `tint` colours the reflection head on. */
INLINE Fresnel fresnel_dielectric(float eta, float3 tint, ThinFilm film) {
    Fresnel fresnel = {saturate3(reflectance_from_ior(eta) * tint),
                       FLOAT3(1.0f),
                       film,
                       eta,
                       FRESNEL_DIELECTRIC,
                       true,
                       false};
    return fresnel;
}

INLINE Fresnel fresnel_f82(float3 colour, float3 edge_tint, ThinFilm film) {
    float3 f0 = saturate3(colour), f82 = lerp3(f0, FLOAT3(1.0f), schlick_weight(F82_COSINE));
    Fresnel fresnel = {f0, f82_dip(f0, f82 * saturate3(edge_tint)), film, 1.0f, FRESNEL_F82, true, false};
    return fresnel;
}

INLINE Fresnel fresnel_conductor(float3 ior, float3 extinction, ThinFilm film) {
    Fresnel fresnel = {
        non_negative(ior), non_negative(extinction), film, 1.0f, FRESNEL_CONDUCTOR, true, false};
    return fresnel;
}

INLINE float channel_of(float3 colour, int channel) {
    return channel == 0 ? colour.x : channel == 1 ? colour.y : colour.z;
}

/* The complex index under a film. That of an F82 metal is after Gulbrandsen 2014, "Artist friendly metallic
 * Fresnel". */
INLINE float2 fresnel_base_ior(const Fresnel *fresnel, int channel) {
    if (fresnel->kind == FRESNEL_DIELECTRIC)
        return FLOAT2(fresnel->eta, 0.0f);
    if (fresnel->kind == FRESNEL_CONDUCTOR)
        return FLOAT2(channel_of(fresnel->f0, channel), channel_of(fresnel->tint, channel));
    float f0 = minf(channel_of(fresnel->f0, channel), 0.999f), root = fast_sqrt(f0);
    float edge = channel_of(f82_reflectance(fresnel->f0, fresnel->tint, F82_COSINE), channel);
    float n = lerp((1.0f + root) * reciprocal(1.0f - root), (1.0f - f0) * reciprocal(1.0f + f0), edge);
    return FLOAT2(n, safe_sqrt((f0 * square(n + 1.0f) - square(n - 1.0f)) * reciprocal(1.0f - f0)));
}

/* Under a film an F82 metal keeps its own curve, from its reflectance head on within the film. Only the
 * phases come from its estimated index. */
INLINE Amplitudes f82_amplitudes(const Fresnel *fresnel, int channel, float2 relative_ior, float cosine,
                                 Amplitudes phases) {
    float3 f0 = FLOAT3(complex_norm(complex_contrast(relative_ior, FLOAT2(1.0f, 0.0f))));
    float3 dip = f82_dip(f0, f82_reflectance(fresnel->f0, fresnel->tint, F82_COSINE));
    float reflectance = channel_of(f82_reflectance(f0, dip, cosine), channel);
    phases.s *= fast_sqrt(reflectance * reciprocal(maxf(complex_norm(phases.s), 1e-30f)));
    phases.p *= fast_sqrt(reflectance * reciprocal(maxf(complex_norm(phases.p), 1e-30f)));
    return phases;
}

INLINE float channel_reflectance(GLOBAL const ClosureTables *tables, const Fresnel *fresnel, int channel,
                                 float cosine) {
    float above = has_film(fresnel->film) ? film_ior(fresnel->film) : 1.0f;
    float inside = refracted_cosine(above, cosine);
    if (inside == 0.0f)
        return 1.0f;
    float2 base = fresnel_base_ior(fresnel, channel);
    Amplitudes bottom = fresnel_amplitudes(above, base, inside);
    if (!has_film(fresnel->film))
        return unpolarised_reflectance(bottom);
    if (fresnel->kind == FRESNEL_F82)
        bottom = f82_amplitudes(fresnel, channel, base * reciprocal(above), inside, bottom);
    float reflectance = film_reflectance(tables, channel, fresnel->film, cosine, inside, bottom);
    /* A dielectric's tint fades out toward full reflection, as it does without a film. */
    float untinted = reflectance_from_ior(fresnel->eta);
    if (fresnel->kind == FRESNEL_DIELECTRIC && untinted > 1e-5f)
        reflectance *= lerp(channel_of(fresnel->f0, channel) * reciprocal(untinted), 1.0f,
                            dielectric_rise(fresnel->eta, reflectance));
    return minf(reflectance, 1.0f);
}

/* For the kinds that need complex numbers: a conductor, and anything under a film. The loop is kept, since a
 * GPU has a copy of it wherever a lobe is made, evaluated or sampled. */
OUTLINE float3 wave_reflectance(GLOBAL const ClosureTables *tables, Fresnel fresnel, float cosine) {
    float3 result = FLOAT3(0.0f);
    NO_UNROLL for (int channel = 0; channel < 3; channel++) {
        result = FLOAT3(result.yz, channel_reflectance(tables, &fresnel, channel, cosine));
    }
    return result;
}

typedef struct FresnelShares {
    float3 reflected, refracted;
} FresnelShares;

INLINE FresnelShares fresnel_evaluate(GLOBAL const ClosureTables *tables, const Fresnel *fresnel,
                                      float cosine) {
    float3 reflectance = FLOAT3(fresnel->reflects ? 1.0f : 0.0f);
    if (HAS(RARE_CLOSURES) && (has_film(fresnel->film) || fresnel->kind == FRESNEL_CONDUCTOR))
        reflectance = wave_reflectance(tables, *fresnel, cosine);
    else if (fresnel->kind == FRESNEL_DIELECTRIC)
        reflectance = lerp3(fresnel->f0, FLOAT3(1.0f),
                            dielectric_rise(fresnel->eta, dielectric_reflectance(fresnel->eta, cosine)));
    else if (fresnel->kind == FRESNEL_F82)
        reflectance = f82_reflectance(fresnel->f0, fresnel->tint, cosine);
    bool refracts = fresnel->refracts && refracted_cosine(fresnel->eta, cosine) > 0.0f;
    FresnelShares shares = {fresnel->reflects ? reflectance : FLOAT3(0.0f),
                            refracts ? (1.0f - reflectance) * fresnel->tint : FLOAT3(0.0f)};
    return shares;
}

/* The chance with which a sample reflects. */
INLINE float reflection_chance(FresnelShares shares) {
    float reflected = average(shares.reflected), refracted = average(shares.refracted);
    return refracted > 0.0f ? reflected * reciprocal(reflected + refracted) : 1.0f;
}

/* The colour of one bounce between facets: the reflectance's mean over all angles, or the tint of glass. The
 * dielectric's fits are from Kulla and Conty 2017, "Revisiting physically based shading at Imageworks". A
 * conductor borrows the integral of the F82 curve that agrees with it. */
INLINE float3 fresnel_mean(GLOBAL const ClosureTables *tables, Fresnel fresnel) {
    if (fresnel.kind == FRESNEL_NONE)
        return fresnel.tint;
    if (fresnel.kind == FRESNEL_DIELECTRIC) {
        float eta = fresnel.eta;
        float mean = eta < 1.0f ? 0.997118f + eta * (0.1014f - eta * (0.965241f + eta * 0.130607f))
                                : (eta - 1.0f) * reciprocal(4.08567f + 1.00071f * eta);
        return fresnel.refracts ? fresnel.tint : lerp3(fresnel.f0, FLOAT3(1.0f), dielectric_rise(eta, mean));
    }
    float3 f0 = fresnel.f0, dip = fresnel.tint;
    if (HAS(RARE_CLOSURES) && fresnel.kind == FRESNEL_CONDUCTOR) {
        fresnel.film.thickness = 0.0f;
        f0 = wave_reflectance(tables, fresnel, 1.0f);
        dip = f82_dip(f0, wave_reflectance(tables, fresnel, F82_COSINE));
    }
    return saturate3(lerp3(f0, FLOAT3(1.0f), 1.0f / 21.0f) - dip * (1.0f / 126.0f));
}
