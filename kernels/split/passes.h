/* Sorts a path's light among Cycles' light passes: emission, environment, and the direct and indirect light
 * of diffuse, glossy and transmitting lobes.
 *
 * No stage names a pass. All add their light to Path.radiance, and the path remembers where that is to go.
 * Whenever the destination changes, the radiance so far goes to the film, and starts again from 0. So the
 * passes always sum to the picture, and from its second bounce on a path writes nothing until it ends.
 *
 * The film has the light itself. Blender's passes are that over the lobes' colour. */
#pragma once

#include "kernels/split/film.h"

/* PassState.flags */
enum {
    LIGHT_TO_EMISSION,
    LIGHT_TO_ENVIRONMENT,
    LIGHT_TO_ENVIRONMENT_ALONE, /* of a world behind a transparent film, which the picture lacks */
    LIGHT_TO_SAMPLED_DIRECT,    /* the light of the first surface's shadow ray */
    LIGHT_TO_FOUND_DIRECT,      /* what the ray from there has met */
    LIGHT_TO_INDIRECT,
    LIGHT_TO_MASK = 7,
    PASSES_HAVE_SURFACE = 1 << 3, /* surface_passes.h has the rest */
    PASSES_HAVE_GUIDES = 1 << 4,
    PASSES_AT_GRAPH = 1 << 5, /* in this round */
};

/* A word of shares has ten bits for each of red, green and blue: how much of that light is not diffuse. The
 * bit above them says that this is transmitted, and not reflected. */
enum { SHARE_BITS = 10, SHARE_ONE = (1 << SHARE_BITS) - 1, SHARES_TRANSMIT = 1 << 3 * SHARE_BITS };

/* Rounds at random, by `u`, so that a share too small for the bits is still right on average. */
INLINE uint32_t shares_pack(float3 shares, float u) {
    float3 steps = saturate3(shares + u / (float)SHARE_ONE) * (float)SHARE_ONE;
    return (uint32_t)steps.x | (uint32_t)steps.y << SHARE_BITS | (uint32_t)steps.z << 2 * SHARE_BITS;
}

INLINE float3 shares_unpack(uint32_t word) {
    return FLOAT3((float)(word & SHARE_ONE), (float)(word >> SHARE_BITS & SHARE_ONE),
                  (float)(word >> 2 * SHARE_BITS & SHARE_ONE)) /
           (float)SHARE_ONE;
}

INLINE bool film_has_lobe_light(const KernelGlobals *kg) {
    return film_has(kg, AOV_DIFFUSE_DIRECT) || film_has(kg, AOV_DIFFUSE_INDIRECT) ||
           film_has(kg, AOV_GLOSSY_DIRECT) || film_has(kg, AOV_GLOSSY_INDIRECT) ||
           film_has(kg, AOV_TRANSMISSION_DIRECT) || film_has(kg, AOV_TRANSMISSION_INDIRECT);
}

/* The world that the camera sees is the denoiser's albedo there too. */
INLINE bool film_wants_world(const KernelGlobals *kg) {
    return film_has(kg, AOV_ENVIRONMENT) || film_has(kg, AOV_DENOISING_ALBEDO);
}

INLINE bool passes_sort_light(const KernelGlobals *kg) {
    return film_has_lobe_light(kg) || film_has(kg, AOV_EMISSION) || film_wants_world(kg);
}

INLINE void write_lobe_light(const KernelGlobals *kg, const Path *path, float3 light, uint32_t shares,
                             Aov diffuse, Aov glossy, Aov transmission) {
    float3 specular = light * shares_unpack(shares);
    film_write(kg, path, diffuse, light - specular);
    if (shares & SHARES_TRANSMIT)
        film_write(kg, path, transmission, specular);
    else
        film_write(kg, path, glossy, specular);
}

/* Adds the path's radiance to its light pass. Returns whether it belongs in the picture too. */
INLINE bool passes_take_light(const KernelGlobals *kg, const Path *path) {
    if (!passes_sort_light(kg))
        return true;
    const PassState *state = &path->passes;
    uint32_t to = state->flags & LIGHT_TO_MASK;
    float3 light = path->radiance * kg->scene->graphs.exposure;
    if (to == LIGHT_TO_EMISSION) {
        film_write(kg, path, AOV_EMISSION, light);
    } else if (to <= LIGHT_TO_ENVIRONMENT_ALONE) {
        film_write(kg, path, AOV_ENVIRONMENT, light);
        if (!(state->flags & PASSES_HAVE_GUIDES))
            film_write(kg, path, AOV_DENOISING_ALBEDO, path->radiance);
    } else if (to == LIGHT_TO_INDIRECT) {
        write_lobe_light(kg, path, light, state->scattered_shares, AOV_DIFFUSE_INDIRECT, AOV_GLOSSY_INDIRECT,
                         AOV_TRANSMISSION_INDIRECT);
    } else {
        write_lobe_light(kg, path, light,
                         to == LIGHT_TO_SAMPLED_DIRECT ? state->sampled_shares : state->scattered_shares,
                         AOV_DIFFUSE_DIRECT, AOV_GLOSSY_DIRECT, AOV_TRANSMISSION_DIRECT);
    }
    return to != LIGHT_TO_ENVIRONMENT_ALONE;
}
