/* Shadow: finds how much of a sampled light reaches its path. A shadow ray has no next stage.
 * The entry point walks the ray from shadow_begin to shadow_end, and after each item asks shadow_met_graph.
 * It calls shadow_cross_volumes just before the end. */
#pragma once

#include "kernels/split/gather.h"
#include "kernels/split/path.h"
#include "kernels/volume/boundary.h"

#if HAS(GRAPHS)
#include "kernels/split/shadow_graph.h"
#else
#define graph_passing_channels(kg, shadow, hit) ((void)(kg), (void)(shadow), 0u)
#define stage_light(kg, shadow)
#endif

#if HAS(VOLUMES)
#include "kernels/split/shadow_volume.h"
#else
#define shadow_note_crossing(kg, walk, crossings) ((void)0)
#define shadow_transmittance(kg, shadow, walk, crossings) ((void)(kg), (void)(crossings), FLOAT3(1.0f))
#endif

INLINE Ray shadow_begin(const ShadowRay *shadow) {
    Ray ray = {shadow->origin, shadow->direction, 0.0f, shadow->length, RAY_SHADOW,
               shadow->seed,   HIDDEN_FROM_SHADOW};
    ray.left = shadow->left;
    if (HAS(VISIBILITY) && shadow->only_catchers)
        ray.hidden_by |= INSTANCE_CATCHES_NOTHING;
    if (HAS(VISIBILITY))
        ray.hidden_by |= BIT_OF_SET(shadow->shadow_set);
    return ray;
}

INLINE bool shadow_met_graph(const Traversal *walk) {
    return (HAS(GRAPH_SHADOWS) || HAS(VOLUMES)) && walk->hit.triangle != HIT_NOTHING;
}

/* Counts the walk's hit, and tells whether the ray has transparent bounces left for it. A tree may hold a
 * triangle more than once, so those that have been counted are listed in `met`. */
INLINE bool shadow_may_pass(const KernelGlobals *kg, const ShadowRay *shadow, Traversal *walk, uint2 *met) {
    uint32_t limit = kg->scene->graphs.transparent_bounces, object = walk->hit.object;
    if (!HAS(GRAPH_SHADOWS) || limit > MAX_COUNTED_PASSES)
        return true;
    uint32_t id = ((GLOBAL const Triangle *)scene_at(kg, walk->hit.triangle))->id;
    for (uint32_t i = 0; i < walk->passes; i++)
        if (met[i].x == object && met[i].y == id)
            return true;
    if (walk->passes + passes_in(shadow->path_flags) >= limit)
        return false;
    met[walk->passes++] = UINT2(object, id);
    return true;
}

INLINE void shadow_pass_graph(const KernelGlobals *kg, const ShadowRay *shadow, Traversal *walk,
                              uint2 *stack) {
    uint32_t bounds = HAS(VOLUMES) ? hit_bounds(kg, walk->hit) : (uint32_t)BOUNDS_NOTHING;
    if (bounds != BOUNDS_NOTHING)
        shadow_note_crossing(kg, walk, stack + FIRST_CROSSING);
    if (HAS(GRAPH_SHADOWS) && bounds != BOUNDS_ONLY_VOLUME) {
        bool may_pass = shadow_may_pass(kg, shadow, walk, stack + BVH_STACK_SIZE);
        traversal_keep_channels(walk, may_pass ? graph_passing_channels(kg, shadow, walk->hit) : 0);
    }
    walk->hit.triangle = HIT_NOTHING;
}

/* Dims the light of a ray whose walk is over, and only then clamps it. */
INLINE void shadow_cross_volumes(const KernelGlobals *kg, ShadowRay *shadow, const Traversal *walk,
                                 const uint2 *stack) {
    if (HAS(VOLUMES) && walk->channels && shadow->length > 0.0f && !shadow->inverted)
        shadow->light = clamp_direct_light(
            kg, shadow->light * shadow_transmittance(kg, shadow, walk, stack + FIRST_CROSSING),
            shadow->path_flags);
}

/* The whole walk at once. */
INLINE void shadow_traverse(const KernelGlobals *kg, ShadowRay *shadow, Traversal *walk) {
    TraversalStack stack;
    traversal_begin(kg, walk, shadow_begin(shadow));
    do {
        if (!traversal_has_items(walk))
            traversal_visit_node(kg, walk, stack);
        while (traversal_has_items(walk)) {
            traversal_visit_item(kg, walk, stack, true);
            if (shadow_met_graph(walk))
                shadow_pass_graph(kg, shadow, walk, stack);
        }
    } while (traversal_resume(kg, walk, stack));
    shadow_cross_volumes(kg, shadow, walk, stack);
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
