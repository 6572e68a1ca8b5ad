/* The points of a round at which the destination of a path's light changes. kernels/split/passes.h has the
 * scheme. */
#pragma once

#include "kernels/split/accumulate.h"
#include "kernels/split/gather.h"
#include "kernels/split/surface_passes.h"

/* A path that shows the backdrop has no light, and keeps its alpha for its end. */
INLINE void send_light_to(const KernelGlobals *kg, Path *path, uint32_t to) {
    if (!passes_sort_light(kg) || path->address & ADDRESS_CLEAR || (path->passes.flags & LIGHT_TO_MASK) == to)
        return;
    stage_accumulate(kg, path);
    path->radiance = FLOAT3(0.0f);
    path->passes.flags = (path->passes.flags & ~LIGHT_TO_MASK) | to;
}

/* Before anything is gathered. */
INLINE void passes_begin_round(const KernelGlobals *kg, Path *path) {
    if (!HAS(PASSES))
        return;
    uint32_t bounces = path_bounces(path);
    path->passes.flags &= ~PASSES_AT_GRAPH;
    send_light_to(kg, path,
                  bounces == 0   ? LIGHT_TO_EMISSION
                  : bounces == 1 ? LIGHT_TO_FOUND_DIRECT
                                 : LIGHT_TO_INDIRECT);
}

/* For the world in a mirror or behind glass. Its map is near enough, so its graph is not run. */
INLINE void guide_by_world(const KernelGlobals *kg, const Path *path) {
    if (!film_has(kg, AOV_DENOISING_ALBEDO) || path->passes.flags & PASSES_HAVE_GUIDES ||
        path->pdf == PDF_CAMERA)
        return;
    float3 world = sky_radiance(kg, sky_uv(&kg->scene->sky, path->direction));
    film_write(kg, path, AOV_DENOISING_ALBEDO, world * (1.0f - shares_unpack(path->passes.guide_loss)));
}

/* For a ray that has met nothing, between its lamps and the world. Returns whether that has ended the path.
 * As in Cycles, the pass has the world even where the film is transparent. */
INLINE bool passes_meet_world(const KernelGlobals *kg, Path *path, ShadowRay *shadow) {
    if (!HAS(PASSES) || path_is_caught(path))
        return false;
    if (!path_is_unscattered(path)) {
        guide_by_world(kg, path);
        return false;
    }
    write_world_moves(kg, path);
    bool is_alone = kg->scene->transparent && film_wants_world(kg);
    send_light_to(kg, path, is_alone ? LIGHT_TO_ENVIRONMENT_ALONE : LIGHT_TO_ENVIRONMENT);
    if (is_alone) {
        film_add_transparency(kg, path, average(path->throughput));
        gather_world(kg, path, shadow);
    }
    return is_alone;
}

INLINE bool shadow_carries_found_light(const ShadowRay *shadow) {
    return shadow->emitter != NO_INDEX && shadow->emitter >= EMITTER_LAMP && shadow->barycentric.x != 0.0f;
}

/* After a stage, for a path that came to it with so many bounces. A shadow ray that only carries what the
 * path has found (gather_by_graph) goes the way of all else that it found. */
INLINE void passes_end_round(const KernelGlobals *kg, Path *path, uint32_t bounces, const ShadowRay *shadow) {
    if (HAS(PASSES) && shadow->is_cast && !shadow_carries_found_light(shadow))
        send_light_to(kg, path, bounces == 0 ? LIGHT_TO_SAMPLED_DIRECT : LIGHT_TO_INDIRECT);
}
