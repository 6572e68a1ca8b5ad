/* The Principled Hair BSDF (Chiang, Bitterli, Tappan and Burley 2016, "A practical and controllable hair and
 * fur model for production path tracing").
 *
 * A fibre is a rough glass rod that absorbs. Light leaves it after crossing it 0, 1, 2 or more times, and
 * each of those four terms is an attenuation times a spread along the fibre and one round it. Theta is a
 * direction's angle out of the plane across the fibre, and phi its angle round the fibre from the viewer. */
#pragma once

#include "kernels/closure/fresnel.h"
#include "kernels/closure/lobe.h"

enum { HAIR_TERMS = 4 };

typedef struct PrincipledHair {
    float3 absorption; /* for each radius of depth */
    float3 tangent;    /* a unit vector */
    float offset;      /* where the ray has met the fibre, from -1 to 1 along hair_axes().y */
    float roughness, radial_roughness, coat, ior;
    float tilt; /* of the scales, in radians */
} PrincipledHair;

/* The fibre's axes: x along it, and z toward the viewer. */
INLINE Basis hair_axes(float3 tangent, float3 wo) {
    float3 side = normalize_or(cross3(wo, tangent), basis_around(tangent).x);
    Basis axes = {tangent, side, cross3(tangent, side)};
    return axes;
}

/* The absorption that gives a head of hair that colour: the paper's equation 9. */
INLINE float3 hair_absorption_of_colour(float3 colour, float radial_roughness) {
    float x = radial_roughness;
    float scale = 5.969f + x * (-0.215f + x * (2.532f + x * (-10.73f + x * (5.574f + x * 0.245f))));
    colour = maxf3(colour, FLOAT3(1e-30f));
    float3 root = FLOAT3(log(colour.x), log(colour.y), log(colour.z)) * reciprocal(scale);
    return root * root;
}

/* The pigments' coefficients are those of Blender's manual. */
INLINE float3 hair_absorption_of_melanin(float melanin, float redness) {
    float concentration = -log(maxf(1.0f - melanin, 1e-4f));
    return lerp3(FLOAT3(0.506f, 0.841f, 1.653f), FLOAT3(0.343f, 0.733f, 1.924f), redness) * concentration;
}

/* The paper's equations 7 and 8, which make a roughness look even from 0 to 1. */
INLINE float hair_variance(float roughness) {
    float x = clampf(roughness, 0.001f, 1.0f);
    return square(x * (0.726f + 0.812f * x) + 3.7f * pow(x, 20.0f));
}
INLINE float hair_logistic_scale(float roughness) {
    float x = clampf(roughness, 0.001f, 1.0f);
    return (x * (0.265f + 1.194f * x) + 5.372f * pow(x, 22.0f)) * 0.62665707f; /* the root of pi / 8 */
}

/* The share of the light in a term. The last sums the series of all further crossings. */
INLINE float3 hair_attenuation(const Hair *hair, uint32_t term) {
    float3 once = hair->transmittance * square(1.0f - hair->fresnel),
           again = hair->transmittance * hair->fresnel;
    return term == 0   ? FLOAT3(hair->fresnel)
           : term == 1 ? once
           : term == 2 ? once * again
                       : once * again * again / maxf3(1.0f - again, FLOAT3(1e-6f));
}

INLINE float3 hair_albedo(const Hair *hair) {
    return hair_attenuation(hair, 0) + hair_attenuation(hair, 1) + hair_attenuation(hair, 2) +
           hair_attenuation(hair, 3);
}

/* Where a term sends the light. */
typedef struct HairSpread {
    float2 theta; /* the cosine and sine at its peak */
    float variance, phi;
} HairSpread;

/* The tilt turns as in Cycles. Its multiples and those of the variance are from Marschner and others 2003,
 * "Light scattering from human hair fibers". */
INLINE HairSpread hair_spread(const Hair *hair, uint32_t term, float sin_out) {
    float turn = hair->tilt * (term == 0 ? 2.0f : term == 1 ? -1.0f : term == 2 ? -4.0f : 0.0f) * (0.5f / PI);
    float2 tilt = circle_point(turn - fast_floor(turn));
    float cos_out = sine_from_cosine(sin_out);
    HairSpread spread = {
        FLOAT2(fabs(cos_out * tilt.x - sin_out * tilt.y), -(sin_out * tilt.x + cos_out * tilt.y)),
        term == 0 ? hair->coat_variance : hair->variance * (term == 1 ? 0.25f : 4.0f),
        (float)term * (2.0f * hair->refracted + PI) - 2.0f * hair->incident};
    return spread;
}

/* exp(-x) I0(x), to 2e-7 (Abramowitz and Stegun 9.8.1 and 9.8.2). */
INLINE float scaled_bessel_i0(float x) {
    if (x < 3.75f) {
        float s = square(x * (1.0f / 3.75f));
        return exp(-x) *
               (1.0f + s * (3.5156229f +
                            s * (3.0899424f +
                                 s * (1.2067492f + s * (0.2659732f + s * (0.0360768f + s * 0.0045813f))))));
    }
    float s = 3.75f * reciprocal(x);
    float tail = 0.00916281f + s * (-0.02057706f + s * (0.02635537f + s * (-0.01647633f + s * 0.00392377f)));
    return fast_rsqrt(x) *
           (0.39894228f + s * (0.01328592f + s * (0.00225319f + s * (-0.00157565f + s * tail))));
}

/* The spread along the fibre, over the sine of theta (d'Eon and others 2011, "An energy-conserving hair
 * reflectance model"). Its exponents are gathered into one distance, so that no variance overflows it. */
INLINE float hair_theta_pdf(HairSpread spread, float2 theta) {
    float sharpness = reciprocal(spread.variance);
    float2 apart = theta - spread.theta;
    return exp(-0.5f * sharpness * (square(apart.x) + square(apart.y))) *
           scaled_bessel_i0(theta.x * spread.theta.x * sharpness) * sharpness *
           reciprocal(1.0f - exp(-2.0f * sharpness));
}

/* The share of a logistic distribution that lies beyond pi on one side. */
INLINE float logistic_tail(float scale) {
    float fall = exp(-PI * reciprocal(scale));
    return fall * reciprocal(1.0f + fall);
}

/* The spread round the fibre: a logistic distribution, trimmed to one turn. */
INLINE float hair_phi_pdf(float scale, float from_peak) {
    from_peak -= 2.0f * PI * fast_floor(from_peak * (0.5f / PI) + 0.5f);
    float fall = exp(-fabs(from_peak) * reciprocal(scale));
    return fall * reciprocal(scale * square(1.0f + fall) * (1.0f - 2.0f * logistic_tail(scale)));
}

/* The BSDF times the cosine in xyz, and the pdf in w. */
INLINE float4 hair_evaluate(const Hair *hair, float3 wo, float3 wi) {
    Basis axes = hair_axes(direction_unpack(hair->tangent), wo);
    float3 in = to_basis(axes, wi);
    float2 theta = FLOAT2(fast_sqrt(square(in.y) + square(in.z)), in.x);
    float phi = fast_atan2(-in.y, in.z);
    float3 sum = FLOAT3(0.0f);
    NO_UNROLL for (uint32_t term = 0; term < HAIR_TERMS; term++) {
        HairSpread spread = hair_spread(hair, term, dot3(wo, axes.x));
        float round =
            term + 1 < HAIR_TERMS ? hair_phi_pdf(hair->logistic_scale, phi - spread.phi) : 0.5f / PI;
        sum += hair_attenuation(hair, term) * (hair_theta_pdf(spread, theta) * round);
    }
    return FLOAT4(sum, average(sum) * reciprocal(average(hair_albedo(hair))));
}

/* `u` picks a term by its attenuation, and then the two spreads (d'Eon, Marschner and Hanika 2013,
 * "Importance sampling for physically-based hair fiber models"), which take `choice` too. */
INLINE float3 hair_sample(const Hair *hair, float3 wo, float2 u, float choice, bool *enters) {
    float left = average(hair_albedo(hair)), pick = u.x;
    uint32_t term = 0;
    NO_UNROLL for (; term + 1 < HAIR_TERMS; term++) {
        float share = average(hair_attenuation(hair, term));
        if (choose(&pick, share < left ? share * reciprocal(left) : 1.0f))
            break;
        left -= share;
    }
    *enters = term > 0;
    Basis axes = hair_axes(direction_unpack(hair->tangent), wo);
    HairSpread spread = hair_spread(hair, term, dot3(wo, axes.x));
    float drop = -spread.variance * log(lerp(1.0f, exp(-2.0f * reciprocal(spread.variance)), u.y));
    float sin_in = (1.0f - drop) * spread.theta.y +
                   safe_sqrt(drop * (2.0f - drop)) * circle_point(choice).x * spread.theta.x;
    float tail = logistic_tail(hair->logistic_scale), below = maxf(lerp(tail, 1.0f - tail, pick), 1e-30f);
    float phi = spread.phi + hair->logistic_scale * log(below * reciprocal(maxf(1.0f - below, 1e-30f)));
    float turn = term + 1 < HAIR_TERMS ? phi * (0.5f / PI) : pick;
    float2 round = circle_point(turn - fast_floor(turn)) * sine_from_cosine(sin_in);
    return normalize3(from_basis(axes, FLOAT3(sin_in, -round.y, round.x)));
}

INLINE float arcsine(float sine) {
    return fast_atan2(sine, sine_from_cosine(sine));
}

INLINE void closures_add_hair(Closures *closures, float weight, const PrincipledHair *node) {
    const ClosurePoint *point = &closures->point;
    float3 tangent = node->tangent;
    float offset = clampf(node->offset, -1.0f, 1.0f);
    float sin_out = dot3(point->wo, tangent), cos_out = sine_from_cosine(sin_out),
          ior = maxf(node->ior, 1e-5f);
    /* Across the fibre, a slanting ray bends as if by a larger index (Bravais's law). */
    float inner = maxf(safe_sqrt(square(ior) - square(sin_out)), 1e-6f);
    float sin_refracted = clampf(offset * cos_out * reciprocal(inner), -1.0f, 1.0f);
    float crossing = 2.0f * sine_from_cosine(sin_refracted) * ior * reciprocal(inner);
    Hair hair = {
        exp(non_negative(node->absorption) * -crossing),
        direction_pack(tangent),
        dielectric_reflectance(ior, cos_out * sine_from_cosine(offset)),
        arcsine(offset),
        arcsine(sin_refracted),
        node->tilt,
        maxf(hair_variance(node->roughness), point->min_alpha),
        maxf(hair_variance(saturate(node->roughness) * saturate(1.0f - node->coat)), point->min_alpha),
        maxf(hair_logistic_scale(node->radial_roughness), point->min_alpha)};
    Lobe *lobe = closures_push(closures, MODEL_HAIR, FLOAT3(weight), hair_albedo(&hair), point->normal);
    if (lobe)
        lobe->hair = hair;
}
