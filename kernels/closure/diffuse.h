/* The Diffuse and Translucent nodes. A rough Diffuse is the energy-preserving Oren-Nayar model of Portsmouth,
 * Kutz and Hill 2024, "EON: a practical energy-preserving rough diffuse BRDF". */
#pragma once

#include "kernels/closure/normals.h"

/* The paper's A. Its B is A times the roughness. */
INLINE float oren_nayar_scale(float roughness) {
    return reciprocal(1.0f + (0.5f - 2.0f / (3.0f * PI)) * roughness);
}

/* Of single scattering on a white surface. (1 - sin^3) / cos is rewritten so that it holds at the horizon. */
INLINE float oren_nayar_albedo(float roughness, float cosine) {
    float sine = sine_from_cosine(cosine);
    float tail = cosine * (1.0f + sine + sine * sine) * reciprocal(1.0f + sine);
    float g = sine * (fast_atan2(sine, cosine) - sine * cosine + (2.0f / 3.0f) * (tail - 1.0f));
    return oren_nayar_scale(roughness) * (1.0f + roughness * g * (1.0f / PI));
}

/* The BRDF relative to Lambert's. */
INLINE float3 oren_nayar_evaluate(const Lobe *lobe, float3 wo, float3 wi) {
    float roughness = lobe->oren_nayar.roughness;
    float cos_o = saturate(dot3(lobe->normal, wo)), cos_i = saturate(dot3(lobe->normal, wi));
    float s = dot3(wo, wi) - cos_o * cos_i;
    s *= s > 0.0f ? reciprocal(maxf(maxf(cos_o, cos_i), 1e-12f)) : 1.0f;
    return oren_nayar_scale(roughness) * maxf(1.0f + roughness * s, 0.0f) +
           lobe->oren_nayar.multiple * (1.0f - oren_nayar_albedo(roughness, cos_i));
}

/* `weight` has a colour when the lobe lies under other layers. */
OUTLINE void closures_add_diffuse_layer(Closures *closures, float3 weight, float3 colour, float roughness,
                                        float3 normal) {
    bool is_rough = HAS(RARE_CLOSURES) && roughness > 1e-5f;
    Lobe *lobe = closures_push(closures, is_rough ? MODEL_OREN_NAYAR : MODEL_LAMBERT, weight * colour,
                               FLOAT3(1.0f), normal);
    if (!lobe || !is_rough)
        return;
    roughness = minf(roughness, 1.0f);
    colour = saturate3(colour);
    float mean = oren_nayar_scale(roughness) * (1.0f + (2.0f / 3.0f - 28.0f / (15.0f * PI)) * roughness);
    float lost = 1.0f - oren_nayar_albedo(roughness, saturate(dot3(normal, closures->point.wo)));
    lobe->oren_nayar.roughness = roughness;
    lobe->oren_nayar.multiple = colour * colour * mean / (1.0f - colour * (1.0f - mean)) *
                                (lost * reciprocal(maxf(1.0f - mean, 1e-7f)));
}

INLINE void closures_add_diffuse(Closures *closures, float weight, float3 colour, float roughness,
                                 float3 normal) {
    closures_add_diffuse_layer(closures, FLOAT3(weight), colour, roughness, closure_normal(closures, normal));
}

INLINE void closures_add_translucent(Closures *closures, float weight, float3 colour, float3 normal) {
    closures_push(closures, MODEL_TRANSLUCENT, weight * colour, FLOAT3(1.0f),
                  specular_normal(closures, closure_normal(closures, normal)));
}
