/* The Toon node: a cone of even light about the normal or the mirror direction, which then fades linearly
 * with the angle. */
#pragma once

#include "kernels/closure/normals.h"
#include "kernels/sample/warp.h"

INLINE float3 toon_axis(const Lobe *lobe, float3 wo) {
    return lobe->model == MODEL_GLOSSY_TOON ? reflect(wo, lobe->normal) : lobe->normal;
}

INLINE float toon_reach(Toon toon) {
    return minf(toon.size + toon.smooth, 0.5f * PI);
}

/* 1 - cos of the whole cone's angle, in a form that holds for a narrow one. */
INLINE float toon_spread(Toon toon) {
    return 2.0f * square(sin(0.5f * toon_reach(toon)));
}

/* The BRDF times the cosine in x, and the pdf in y. */
INLINE float2 toon_evaluate(const Lobe *lobe, float3 wo, float3 wi) {
    float3 axis = toon_axis(lobe, wo), across = cross3(axis, wi);
    float angle = fast_atan2(fast_sqrt(dot3(across, across)), dot3(axis, wi));
    bool is_seen = lobe->model == MODEL_DIFFUSE_TOON || dot3(lobe->normal, wo) > 0.0f;
    if (!(is_seen && dot3(lobe->normal, wi) > 0.0f && angle < toon_reach(lobe->toon)))
        return FLOAT2(0.0f);
    float fade = saturate((angle - lobe->toon.size) * reciprocal(maxf(lobe->toon.smooth, 1e-12f)));
    return FLOAT2(1.0f - fade, 1.0f) * reciprocal(2.0f * PI * toon_spread(lobe->toon));
}

INLINE float3 toon_sample(const Lobe *lobe, float3 wo, float2 u) {
    return from_basis(basis_around(toon_axis(lobe, wo)), warp_to_cone(u, toon_spread(lobe->toon)));
}

INLINE void closures_add_toon(Closures *closures, float weight, float3 colour, bool is_glossy, float size,
                              float smooth, float3 normal) {
    if (is_glossy && closures_have_option(closures, CLOSURE_NO_REFLECTION))
        return;
    Lobe *lobe = closures_push(closures, is_glossy ? MODEL_GLOSSY_TOON : MODEL_DIFFUSE_TOON, weight * colour,
                               FLOAT3(1.0f), closure_normal(closures, normal));
    if (!lobe)
        return;
    lobe->toon.size = clampf(size, 1e-5f, 1.0f) * (0.5f * PI);
    lobe->toon.smooth = saturate(smooth) * (0.5f * PI);
}
