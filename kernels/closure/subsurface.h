/* The lobe of light that goes under a surface and leaves it somewhere else: the Subsurface Scattering node,
 * and that part of the Principled BSDF. It has no value where the path enters. kernels/split/subsurface.h
 * finds the place where the path leaves, and there the surface is a white Lambertian one. */
#pragma once

#include "kernels/closure/diffuse.h"
#include "kernels/closure/facets.h"

/* As in Cycles, a colour that goes less far than this is reflected where it arrives. */
#define MIN_SUBSURFACE_RADIUS 1e-8f

/* `weight` has a colour when the lobe lies under other layers. */
OUTLINE void closures_add_subsurface(Closures *closures, float3 weight, Subsurface below, float3 normal) {
    float3 deep = FLOAT3((float)(below.radius.x >= MIN_SUBSURFACE_RADIUS),
                         (float)(below.radius.y >= MIN_SUBSURFACE_RADIUS),
                         (float)(below.radius.z >= MIN_SUBSURFACE_RADIUS));
    if (closures_have_option(closures, CLOSURE_AFTER_DIFFUSE) &&
        (below.is_matt_after_diffuse || below.method == SUBSURFACE_BURLEY))
        deep = FLOAT3(0.0f);
    weight *= below.colour;
    closures_push(closures, MODEL_LAMBERT, weight * (1.0f - deep), FLOAT3(1.0f), normal);
    Lobe *lobe = closures_push(closures, MODEL_SUBSURFACE, weight * deep, FLOAT3(1.0f), normal);
    if (!lobe)
        return;
    below.radius *= deep;
    below.ior = clampf(below.ior, 1.01f, 3.8f); /* the range of the node's socket */
    lobe->subsurface = below;
}

/* The direction in which a walk sets off: the view, refracted by a facet. Skin has the roughest facets, and
 * half of its light enters diffusely. Fresnel's term is left to the specular layer above. Returns 0 where
 * there is no way in. */
INLINE float3 subsurface_entry(const Closures *closures, const Lobe *lobe, float2 u) {
    const Subsurface *below = &lobe->subsurface;
    if (below->method == SUBSURFACE_BURLEY)
        return -closures->point.face_normal;
    Basis basis = basis_around(specular_normal(closures, lobe->normal));
    bool is_skin = below->method == SUBSURFACE_SKIN;
    float first = u.x;
    bool is_diffuse = is_skin && choose(&first, 0.5f);
    u.x = first;
    if (is_diffuse)
        return -from_basis(basis, warp_to_cosine(u));
    float3 wo = to_basis(basis, closures->point.wo);
    if (wo.z <= 0.0f)
        return FLOAT3(0.0f);
    float3 facet = ggx_sample_facet(FLOAT2(is_skin ? 1.0f : below->alpha), wo, u);
    float cosine = dot3(wo, facet), inverse = reciprocal(below->ior);
    return from_basis(basis,
                      (cosine * inverse - refracted_cosine(below->ior, cosine)) * facet - inverse * wo);
}

/* Where a path leaves, the shader only lends it the bumps of its subsurface lobes. */
INLINE void closures_replace_by_exit(Closures *closures) {
    float3 normal = FLOAT3(0.0f);
    NO_UNROLL for (uint32_t i = 0; i < closures->count; i++) {
        const Lobe *lobe = &closures->lobes[i];
        if (lobe->model == MODEL_SUBSURFACE)
            normal += (lobe->bent ? specular_normal(closures, lobe->normal) : lobe->normal) * lobe->chance;
    }
    closures_clear(closures);
    closures_push(closures, MODEL_LAMBERT, FLOAT3(1.0f), FLOAT3(1.0f), closure_normal(closures, normal));
}
