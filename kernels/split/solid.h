/* Solid: walks a path through a standard surface's solid that scatters, as KHR_materials_volume_scatter has
 * it, up to the next surface of any kind. That surface is shaded as usual, in the next round.
 *
 * No light is sampled on the way, since the solid's own surface would block the shadow ray. So a path that
 * has scattered has the pdf of a mirror's, and needs no last_normal: that counts its steps. */
#pragma once

#include "kernels/split/gather_lamps.h"
#include "kernels/split/intersect.h"
#include "kernels/subsurface/flight.h"

/* From one surface to the next. A deep white solid loses 3% of its light to this limit. */
enum { MAX_SOLID_STEPS = 4096 };

INLINE bool solid_scatters(const KernelGlobals *kg, uint32_t surface) {
    return HAS(SCATTERING_SOLIDS) && surface != NO_INDEX &&
           max_component(VECTOR(material_of(kg, surface)->scatter_colour)) > 0.0f;
}

/* Sends a path that has left a surface to this stage, if it is in such a solid. */
INLINE Transition solid_divert(const KernelGlobals *kg, Path *path, Transition next) {
    if (transition_terminates(next) || !solid_scatters(kg, path->medium))
        return next;
    if (path->pdf == PDF_DELTA)
        path->last_normal = 0;
    return path_next(path, STAGE_SOLID);
}

INLINE WalkMedium solid_medium(GLOBAL const Material *material) {
    float g = clampf(material->scatter_anisotropy, -MAX_ANISOTROPY, MAX_ANISOTROPY);
    WalkMedium medium = {VECTOR(material->absorption),
                         van_de_hulst_albedo(VECTOR(material->scatter_colour), g), g};
    return medium;
}

INLINE Transition stage_solid(const KernelGlobals *kg, Path *path, Hit hit, ShadowRay *shadow) {
    (void)shadow;
    /* A ray that meets nothing has found a hole in the solid's surface. */
    if (hit.triangle == HIT_NOTHING || hit.triangle == HIT_GROUND) {
        path->medium = NO_INDEX;
        return path_next(path, STAGE_INTERSECT);
    }
    WalkMedium medium = solid_medium(material_of(kg, path->medium));
    uint32_t first = path->pdf == PDF_DELTA ? path->last_normal : 0;
    NO_UNROLL for (uint32_t step = first; step < first + WALK_STEPS_PER_ROUND; step++) {
        uint32_t seed = hash_pair(sequence_hash(path->sequence, ~path->flags), step);
        float length = flight_length(&medium, path->throughput, walk_random_pair(&seed));
        Ray ray = intersect_begin(kg, path);
        ray.end = path->start + length;
        Traversal walk;
        traverse(kg, &walk, ray, false);
        if (walk.hit.triangle != HIT_NOTHING) {
            path->throughput = flight_end(&medium, path->throughput, walk.hit.t - path->start, false);
            path->start = maxf(path->start, walk.hit.t * SHORT_OF_HIT);
            return path_next(path, STAGE_INTERSECT);
        }
        path->throughput = flight_end(&medium, path->throughput, length, true);
        if (!walk_survives(&path->throughput, walk_random(&seed)))
            return path_terminate();
        path->origin += path->direction * ray.end;
        path->direction = walk_turn(path->direction, medium.anisotropy, walk_random_pair(&seed));
        path->start = 0.0f;
        path->pdf = PDF_DELTA;
        path->left = 0;
        path->last_normal = step + 1;
    }
    return path->last_normal < MAX_SOLID_STEPS ? path_next(path, STAGE_SOLID) : path_terminate();
}
