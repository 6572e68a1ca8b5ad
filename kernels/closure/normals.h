/* What keeps a normal that is not the triangle's own from leaking light, or from losing it. */
#pragma once

#include "kernels/closure/lobe.h"

/* A node's Normal input, which may have any length. */
INLINE float3 closure_normal(const Closures *closures, float3 normal) {
    return normalize_or(normal, closures->point.normal);
}

/* Turns a normal toward the triangle's just far enough for the mirror direction to clear the surface (Keller
 * and others 2017, "The Iray light transport simulation and rendering system", A.3).
 *
 * In the plane of the two normals, let the view be (x, z) and the normal lean by t. The mirror direction's
 * height is then x sin 2t + z cos 2t, which is solved for 2t. */
OUTLINE float3 specular_normal(const Closures *closures, float3 normal) {
    float3 wo = closures->point.wo, up = closures->point.face_normal;
    float z = dot3(wo, up), height = minf(0.9f * z, 0.01f); /* the clearance that Cycles keeps */
    if (!closures_have_option(closures, CLOSURE_BUMP_CORRECTION) || dot3(reflect(wo, normal), up) >= height)
        return normal;
    float3 across = normalize_or(normal - dot3(normal, up) * up, normal);
    float x = dot3(wo, across), reach = maxf(x * x + z * z, 1e-20f);
    float cos_twice = (z * height - x * safe_sqrt(reach - height * height)) * reciprocal(reach);
    return safe_sqrt(0.5f - 0.5f * cos_twice) * across + safe_sqrt(0.5f + 0.5f * cos_twice) * up;
}

/* The share of the light from `wi` that reaches a lobe with a bent normal. None comes through the smooth
 * surface. On a diffuse lobe the bumps also shadow one another, which softens the terminator (Conty Estevez,
 * Lecocq and Stein 2019, "A microfacet-based shadowing function to solve the bump terminator problem"). */
INLINE float bump_shadowing(const Closures *closures, const Lobe *lobe, float3 wi) {
    float cos_light = dot3(closures->point.normal, wi), cos_bend = dot3(closures->point.normal, lobe->normal);
    if (cos_light * cos_bend * dot3(lobe->normal, wi) < 0.0f)
        return 0.0f;
    if (lobe->model >= MODEL_VELVET || !closures_have_option(closures, CLOSURE_BUMP_CORRECTION))
        return 1.0f;
    float alpha_squared = saturate(0.125f * (reciprocal(maxf(square(cos_bend), 1e-12f)) - 1.0f));
    float reach = fast_sqrt(lerp(square(cos_light), 1.0f, alpha_squared));
    return 2.0f * fabs(cos_light) * reciprocal(maxf(fabs(cos_light) + reach, 1e-12f));
}
