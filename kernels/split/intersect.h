/* Intersect: finds what a path's ray hits first. The path goes on to the shading of that hit's class.
 * The entry point walks the ray from intersect_begin to intersect_end. */
#pragma once

#include "kernels/split/ground.h"

INLINE Ray intersect_begin(const KernelGlobals *kg, const Path *path) {
    Ray ray = {path->origin,
               path->direction,
               path->start,
               ground_distance(kg, path->origin, path->direction),
               path->pdf == PDF_CAMERA ? RAY_CAMERA : RAY_SCATTERED,
               HAS(TRANSPARENCY) ? sequence_hash(path->sequence, 2 * path_bounces(path)) : 0};
    return ray;
}

INLINE Hit intersect_end(const KernelGlobals *kg, const Traversal *walk) {
    Hit hit = walk->hit;
    if (has_ground(kg) && hit.triangle == HIT_NOTHING && hit.t < FAR) {
        hit.triangle = HIT_GROUND;
        hit.shade_class = CLASS_MATTE;
    }
    return hit;
}
