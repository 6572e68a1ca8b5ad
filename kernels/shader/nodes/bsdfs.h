/* The BSDF nodes, each of which hands its inputs to kernels/closure/. */
#pragma once

#include "kernels/closure/closure.h"
#include "kernels/shader/node.h"

NODE_FUNCTION(principled_bsdf) {
    Principled node = {
        .distribution = in->distribution == PRINCIPLED_GGX ? DISTRIBUTION_GGX : DISTRIBUTION_MULTI_GGX,
        .base_colour = in->base_color,
        .normal = in->normal,
        .metallic = in->metallic,
        .roughness = in->roughness,
        .ior = in->ior,
        .alpha = in->alpha,
        .diffuse_roughness = in->diffuse_roughness,
        .transmission = in->transmission_weight,
        .is_thin_wall = in->thin_wall > 0.0f,
        .subsurface = in->subsurface_weight,
        .subsurface_ior = in->subsurface_ior,
        .subsurface_anisotropy = in->subsurface_anisotropy,
        .subsurface_radius = in->subsurface_radius * in->subsurface_scale,
        .subsurface_method = (SubsurfaceMethod)in->subsurface_method,
        .is_matt_after_diffuse = in->is_matt_after_diffuse,
        .specular_level = in->specular_ior_level,
        .specular_tint = in->specular_tint,
        .anisotropy = {in->anisotropic, in->anisotropic_rotation, in->tangent},
        .film = {in->thin_film_thickness, in->thin_film_ior},
        .coat = in->coat_weight,
        .coat_roughness = in->coat_roughness,
        .coat_ior = in->coat_ior,
        .coat_tint = in->coat_tint,
        .coat_normal = in->coat_normal,
        .sheen = in->sheen_weight,
        .sheen_roughness = in->sheen_roughness,
        .sheen_tint = in->sheen_tint,
        .emission = in->emission_color * in->emission_strength,
    };
    closures_add_principled(&point->closures, in->weight, &node);
}

NODE_FUNCTION(diffuse_bsdf) {
    closures_add_diffuse(&point->closures, in->weight, in->color, in->roughness, in->normal);
}

NODE_FUNCTION(glossy_bsdf) {
    Distribution distribution = in->distribution == GLOSSY_MULTI_GGX  ? DISTRIBUTION_MULTI_GGX
                                : in->distribution == GLOSSY_GGX      ? DISTRIBUTION_GGX
                                : in->distribution == GLOSSY_BECKMANN ? DISTRIBUTION_BECKMANN
                                                                      : DISTRIBUTION_ASHIKHMIN_SHIRLEY;
    Anisotropy anisotropy = {in->anisotropy, in->rotation, in->tangent};
    closures_add_glossy(&point->closures, in->weight, in->color, distribution, in->roughness, anisotropy,
                        in->normal);
}

NODE_FUNCTION(metallic_bsdf) {
    Distribution distribution = in->distribution == METALLIC_MULTI_GGX ? DISTRIBUTION_MULTI_GGX
                                : in->distribution == METALLIC_GGX     ? DISTRIBUTION_GGX
                                                                       : DISTRIBUTION_BECKMANN;
    ThinFilm film = {in->thin_film_thickness, in->thin_film_ior};
    Fresnel fresnel = in->fresnel_type == METAL_F82 ? fresnel_f82(in->base_color, in->edge_tint, film)
                                                    : fresnel_conductor(in->ior, in->extinction, film);
    Anisotropy anisotropy = {in->anisotropy, in->rotation, in->tangent};
    closures_add_metallic(&point->closures, in->weight, fresnel, distribution, in->roughness, anisotropy,
                          in->normal);
}

NODE_FUNCTION(glass_bsdf) {
    Distribution distribution = in->distribution == GLASS_MULTI_GGX ? DISTRIBUTION_MULTI_GGX
                                : in->distribution == GLASS_GGX     ? DISTRIBUTION_GGX
                                                                    : DISTRIBUTION_BECKMANN;
    ThinFilm film = {in->thin_film_thickness, in->thin_film_ior};
    closures_add_glass(&point->closures, in->weight, in->color, distribution, in->roughness, in->ior, film,
                       in->normal);
}

NODE_FUNCTION(refraction_bsdf) {
    Distribution distribution = in->distribution == REFRACTION_GGX ? DISTRIBUTION_GGX : DISTRIBUTION_BECKMANN;
    closures_add_refraction(&point->closures, in->weight, in->color, distribution, in->roughness, in->ior,
                            in->normal);
}

NODE_FUNCTION(translucent_bsdf) {
    closures_add_translucent(&point->closures, in->weight, in->color, in->normal);
}

NODE_FUNCTION(subsurface_scattering) {
    Subsurface below = {non_negative(in->color),  in->radius * in->scale,
                        in->anisotropy,           in->ior,
                        saturate(in->roughness),  in->falloff,
                        in->is_matt_after_diffuse};
    closures_add_subsurface(&point->closures, FLOAT3(in->weight), below,
                            closure_normal(&point->closures, in->normal));
}

NODE_FUNCTION(sheen_bsdf) {
    closures_add_sheen(&point->closures, in->weight, in->color, in->distribution == SHEEN_ASHIKHMIN,
                       in->roughness, in->normal);
}

NODE_FUNCTION(toon_bsdf) {
    closures_add_toon(&point->closures, in->weight, in->color, in->component == TOON_GLOSSY, in->size,
                      in->smooth, in->normal);
}
