/* The sheen of cloth as KHR_materials_sheen has it, after Estevez and Kulla 2017, "Production friendly
 * microfacet sheen BRDF". Directions are in the surface's own basis. */
#pragma once

#include "kernels/maths.h"

/* The paper's fit of the logarithm of Smith's Lambda, for a cosine up to a half. */
INLINE float sheen_log_lambda(float alpha, float cosine) {
    float t = square(1.0f - alpha), power = exp2(blend(0.19823f, 0.16801f, t) * log2(most(cosine, 1e-12f)));
    return blend(21.5473f, 25.3245f, t) * reciprocal(1.0f + blend(3.82987f, 3.32435f, t) * power) -
           blend(1.97760f, 1.27393f, t) * cosine - blend(4.32054f, 4.85967f, t);
}

INLINE float sheen_lambda(float alpha, float cosine) {
    float near = sheen_log_lambda(alpha, least(cosine, 1.0f - cosine));
    return exp(cosine < 0.5f ? near : 2.0f * sheen_log_lambda(alpha, 0.5f) - near);
}

/* The BRDF times the cosine. */
OUTLINE float sheen_reflection(float alpha, float3 out, float3 in) {
    float3 facet = unit(out + in);
    float sharpness = reciprocal(alpha), sine_squared = most(facet.x * facet.x + facet.y * facet.y, 1e-12f);
    float density = (2.0f + sharpness) * exp2(0.5f * sharpness * log2(sine_squared)) * (0.5f / PI);
    return density *
           reciprocal(4.0f * out.z * (1.0f + sheen_lambda(alpha, out.z) + sheen_lambda(alpha, in.z)));
}
