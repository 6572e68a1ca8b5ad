/* Russian roulette for the shadow rays whose light fog is sure to take nearly all of. They are the longest
 * rays of a foggy scene, and most of them. */
#pragma once

#include "kernels/shader/point.h"

/* A ray may be dropped if less than this share of its light can get through, and that comes to less than this
 * much of the film's white. */
#define DIM_SHARE 0.25f
#define DIM_LIGHT 0.125f

/* This bounds the noise that is added to a picture that is dim all over. */
#define MIN_DIM_CHANCE (1.0f / 32.0f)

/* The draws are stratified, so a pixel loses close to its share of rays. Their pairs lie beyond those of
 * segments. */
enum { PAIR_FIRST_DIM_SHADOW = 1 << 29 };

/* How far a ray goes within the box that a volume fills, in lengths of its direction. */
INLINE float reach_in_filled_box(const KernelGlobals *kg, GLOBAL const Volume *volume,
                                 const ShadowRay *shadow) {
    GLOBAL const ShaderInstance *instance = scene_at(kg, volume->placement);
    float3 origin = matrix_apply(instance->to_object, to_graph_axes(shadow->origin));
    float3 inverse =
        box_ray(origin, to_basis(matrix_rows(instance->to_object), to_graph_axes(shadow->direction))).inverse;
    float3 low = (VECTOR(volume->filled_low) - origin) * inverse,
           high = (VECTOR(volume->filled_high) - origin) * inverse;
    bool starts_within = min_component(maxf3(-low, -high)) >= 0.0f;
    float leaves = min_component(maxf3(low, high));
    return starts_within && !(instance->flags & HIDDEN_FROM_SHADOW) ? clampf(leaves, 0.0f, shadow->length)
                                                                    : 0.0f;
}

/* The most that the volumes in which it begins can let through. */
INLINE float3 transmittance_bound(const KernelGlobals *kg, const ShadowRay *shadow) {
    float3 depth = FLOAT3(0.0f);
    VolumeStack volumes = shadow->volumes;
    for (uint32_t name; (name = volumes_pop(&volumes));) {
        GLOBAL const Volume *volume = volume_named(kg, name);
        depth += VECTOR(volume->extinction) * reach_in_filled_box(kg, volume, shadow);
    }
    return exp(depth * -fast_sqrt(dot3(shadow->direction, shadow->direction)));
}

/* `bounces` are those that its path had before. A ray whose light is only a guess is spared. */
INLINE void thin_out_dim_shadow(const KernelGlobals *kg, Sequence sequence, uint32_t bounces,
                                ShadowRay *shadow) {
    if (!shadow->is_cast || shadow->inverted || shadow->emitter != NO_INDEX ||
        volumes_are_empty(shadow->volumes))
        return;
    float3 through = transmittance_bound(kg, shadow);
    float light = max_component(shadow->light * through) * kg->scene->graphs.exposure;
    float chance = clampf(maxf(light * (1.0f / DIM_LIGHT), max_component(through) * (1.0f / DIM_SHARE)),
                          MIN_DIM_CHANCE, 1.0f);
    shadow->is_cast = sequence_pair(sequence, PAIR_FIRST_DIM_SHADOW + bounces).x < chance;
    shadow->light *= reciprocal(chance);
}
