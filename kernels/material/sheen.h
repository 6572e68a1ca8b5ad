/* The sheen of cloth as KHR_materials_sheen has it, after Estevez and Kulla 2017, "Production friendly
 * microfacet sheen BRDF". Directions are in the surface's own basis. */
#pragma once

#include "kernels/maths.h"

/* The paper's fit of the logarithm of Smith's Lambda, for a cosine up to a half. */
INLINE float sheen_log_lambda(float alpha, float cosine) {
    float t = square(1.0f - alpha), power = exp2(lerp(0.19823f, 0.16801f, t) * log2(maxf(cosine, 1e-12f)));
    return lerp(21.5473f, 25.3245f, t) * reciprocal(1.0f + lerp(3.82987f, 3.32435f, t) * power) -
           lerp(1.97760f, 1.27393f, t) * cosine - lerp(4.32054f, 4.85967f, t);
}

INLINE float sheen_lambda(float alpha, float cosine) {
    float near = sheen_log_lambda(alpha, minf(cosine, 1.0f - cosine));
    return exp(cosine < 0.5f ? near : 2.0f * sheen_log_lambda(alpha, 0.5f) - near);
}

/* The BRDF times the cosine. */
OUTLINE float sheen_reflection(float alpha, float3 wo, float3 wi) {
    float3 facet = normalize3(wo + wi);
    float sharpness = reciprocal(alpha), sine_squared = maxf(facet.x * facet.x + facet.y * facet.y, 1e-12f);
    float ndf = (2.0f + sharpness) * exp2(0.5f * sharpness * log2(sine_squared)) * (0.5f / PI);
    return ndf * reciprocal(4.0f * wo.z * (1.0f + sheen_lambda(alpha, wo.z) + sheen_lambda(alpha, wi.z)));
}
