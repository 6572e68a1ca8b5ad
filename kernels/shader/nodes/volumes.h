/* The closures of media. They run only in a volume's program, where the point has a volume and a medium. */
#pragma once

#include "kernels/shader/grid_attribute.h"
#include "kernels/shader/nodes/light.h"
#include "kernels/shader/nodes/surface.h"

/* At 1 the phase function is no function. */
#define MAX_PHASE_ANISOTROPY 0.999f

/* A coefficient above this is opaque within the rounding of any distance, and products of it stay finite. */
#define MAX_COEFFICIENT 1e12f

INLINE float3 coefficient(float3 value) {
    return FLOAT3(clampf(finite_or_zero(value.x), 0.0f, MAX_COEFFICIENT),
                  clampf(finite_or_zero(value.y), 0.0f, MAX_COEFFICIENT),
                  clampf(finite_or_zero(value.z), 0.0f, MAX_COEFFICIENT));
}

INLINE void add_medium(ShaderPoint *point, float3 extinction, float3 scattering, Phase phase) {
    float density = instance_density(point->instance);
    point->medium.extinction += coefficient(extinction * density);
    medium_add_scattering(&point->medium, coefficient(scattering * density), phase);
}

/* Rayleigh's is Draine's with no anisotropy and an alpha of 1. */
INLINE Phase phase_of(uint32_t kind, float anisotropy, float alpha) {
    Phase phase = {kind == PHASE_RAYLEIGH ? 0.0f
                                          : clampf(anisotropy, -MAX_PHASE_ANISOTROPY, MAX_PHASE_ANISOTROPY),
                   kind == PHASE_RAYLEIGH ? 1.0f
                   : kind == PHASE_DRAINE ? maxf(alpha, -1.0f)
                                          : 0.0f};
    return phase;
}

NODE_FUNCTION(volume_absorption) {
    Phase none = {0.0f, 0.0f};
    add_medium(point, (1.0f - in->color) * (maxf(in->density, 0.0f) * in->weight), FLOAT3(0.0f), none);
}

NODE_FUNCTION(volume_scatter) {
    float3 scattering = in->color * (maxf(in->density, 0.0f) * in->weight);
    add_medium(point, scattering, scattering, phase_of(in->phase, in->anisotropy, in->alpha));
}

NODE_FUNCTION(volume_coefficients) {
    add_medium(point, (in->absorption_coefficients + in->scatter_coefficients) * in->weight,
               in->scatter_coefficients * in->weight, phase_of(in->phase, in->anisotropy, in->alpha));
    add_emission(point, in->emission_coefficients * in->weight);
}

/* 1 where the volume lacks the attribute. */
INLINE float3 attribute_factor(const KernelGlobals *kg, const ShaderPoint *point, uint32_t attribute) {
    AttributeValue found = grid_attribute(kg, point, attribute);
    return found.width ? (float3)found.value.xyz : FLOAT3(1.0f);
}

/* The constant of the Stefan-Boltzmann law, as a radiance, and in Cycles' unit of a million. */
#define BLACKBODY_RADIANCE (5.670373e-8f * 1e-6f / PI)

INLINE float3 blackbody_glow(const KernelGlobals *kg, ShaderPoint *point, float temperature,
                             float intensity) {
    Inputs_blackbody in = {.weight = 1.0f, .temperature = temperature};
    Outputs_blackbody out;
    node_blackbody(kg, point, &in, &out);
    return out.color * (BLACKBODY_RADIANCE * lerp(1.0f, square(square(temperature)), intensity));
}

NODE_FUNCTION(principled_volume) {
    float density = maxf(in->density, 0.0f) * in->weight;
    if (density > 0.0f)
        density *= average(attribute_factor(kg, point, in->densities));
    if (density > 0.0f) {
        float3 colour = in->color * attribute_factor(kg, point, in->colours);
        float3 kept = sqrt(maxf3(in->absorption_color, FLOAT3(0.0f)));
        float3 absorbed = maxf3(1.0f - colour, FLOAT3(0.0f)) * maxf3(1.0f - kept, FLOAT3(0.0f));
        add_medium(point, (colour + absorbed) * density, colour * density,
                   phase_of(PHASE_HENYEY_GREENSTEIN, in->anisotropy, 0.0f));
    }
    add_emission(point, in->emission_color * (maxf(in->emission_strength, 0.0f) * in->weight));
    if (in->blackbody_intensity > 0.0f) {
        float temperature =
            maxf(in->temperature * average(attribute_factor(kg, point, in->temperatures)), 0.0f);
        add_emission(point, in->blackbody_tint * in->weight *
                                blackbody_glow(kg, point, temperature, in->blackbody_intensity));
    }
}
