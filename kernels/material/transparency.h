/* Surfaces that a ray may pass straight through: cutouts, and panes of thin smooth glass. */
#pragma once

#include "kernels/material/microfacet.h"
#include "kernels/material/texture.h"

/* The chance that a cutout is there. */
OUTLINE float cutout_coverage(const KernelGlobals *kg, SurfacePoint point) {
    GLOBAL const Material *material = material_of(kg, point.surface);
    float alpha = base_colour_at(kg, point, material).w;
    return material->flags & MATERIAL_ALPHA_MASK ? (float)(alpha >= material->alpha_cutoff) : alpha;
}

/* What a pane passes to a shadow ray. It leaves out coats and the textures of the specular layer, which would
 * take most of shading into the shadow kernel. */
OUTLINE float3 pane_transmittance(const KernelGlobals *kg, SurfacePoint point, float cosine) {
    GLOBAL const Material *material = material_of(kg, point.surface);
    float metallic = material->metallic;
    if (metallic > 0.0f)
        metallic *= texture_read(kg, point, material, TEXTURE_METALLIC_ROUGHNESS).z;
    float f0 =
        minf(reflectance_from_ior(material->ior) * max_component(VECTOR(material->specular_colour)), 1.0f);
    float reflected = material->specular * lerp(f0, 1.0f, schlick_weight(cosine));
    float transmission = material->transmission * texture_read(kg, point, material, TEXTURE_TRANSMISSION).x;
    return base_colour_at(kg, point, material).xyz * (transmission * (1.0f - metallic) * (1.0f - reflected));
}
