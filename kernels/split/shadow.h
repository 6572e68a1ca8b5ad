/* Shadow: finds how much of a sampled light reaches its path. A shadow ray has no next stage.
 * The entry point walks the ray from shadow_begin to shadow_end. */
#pragma once

#include "kernels/split/path.h"

INLINE Ray shadow_begin(const ShadowRay *shadow) {
    Ray ray = {shadow->origin, shadow->direction, 0.0f, shadow->length, RAY_SHADOW, shadow->seed};
    return ray;
}

/* Whether shadow_end can give any light. */
INLINE bool shadow_counts(const KernelGlobals *kg, const Traversal *walk) {
    return walk->channels || has_ground(kg);
}

INLINE float3 shadow_end(const ShadowRay *shadow, const Traversal *walk) {
    uint32_t channels = walk->channels;
    float3 open = FLOAT3((float)(channels & 1), (float)(channels >> 1 & 1), (float)(channels >> 2));
    return shadow->light * (HAS(EXTRAS) && shadow->inverted ? FLOAT3(1.0f - average(open)) : open);
}
