/* Intersect: finds what a path's ray hits first, and sends the path to the stage that shades it.
 * The entry point walks the ray from intersect_begin to intersect_end. */
#pragma once

#include "kernels/split/camera.h"
#include "kernels/split/flow.h"
#include "kernels/split/gather_lamps.h"
#include "kernels/split/ground.h"
#include "kernels/volume/boundary.h"

/* The camera's ray ends at its far clip. */
INLINE float path_reach(const KernelGlobals *kg, const Path *path) {
    return HAS(GRAPHS) && path_is_unscattered(path) ? camera_ray_end(kg, path->direction) : FAR;
}

INLINE Ray intersect_begin(const KernelGlobals *kg, const Path *path) {
    Ray ray = {path->origin,
               path->direction,
               path_remembers_hit(path) ? FAR : path->start,
               ground_distance(kg, path->origin, path->direction),
               path->pdf == PDF_CAMERA  ? RAY_CAMERA
               : path->pdf == PDF_DELTA ? RAY_SPECULAR
                                        : RAY_SCATTERED,
               HAS(TRANSPARENCY) ? sequence_hash(path->sequence, 2 * path_bounces(path)) : 0,
               ray_visibility_bit(path->lineage.kind)};
    ray.left = path->left;
    if (HAS(VISIBILITY) && path->address & ADDRESS_ONLY_CATCHERS)
        ray.hidden_by |= INSTANCE_CATCHES_NOTHING;
    if (HAS(GRAPHS))
        ray.end = minf(ray.end, path_reach(kg, path));
    return ray;
}

/* Whether it has media to go through before its hit, or has hit a volume that has no surface. */
INLINE bool meets_volume(const KernelGlobals *kg, const Path *path, Hit hit) {
    return (!volumes_are_empty(path->volumes) && path->start < hit.t * SHORT_OF_HIT) ||
           hit_bounds(kg, hit) == BOUNDS_ONLY_VOLUME;
}

INLINE Transition intersect_end(const KernelGlobals *kg, const Path *path, const Traversal *walk, Hit *hit) {
    *hit = walk->hit;
    if (path_remembers_hit(path))
        *hit = path_remembered_hit(path);
    /* The ray ended at the ground's plane, so one that met nothing before it has hit the ground. */
    if (has_ground(kg) && hit->triangle == HIT_NOTHING &&
        (HAS(GRAPHS) ? ground_distance(kg, path->origin, path->direction) < path_reach(kg, path)
                     : hit->t < FAR)) {
        hit->triangle = HIT_GROUND;
        hit->shade_class = CLASS_MATTE;
    }
    if (HAS(VOLUMES) && meets_volume(kg, path, *hit))
        return path_shade_hit(path, STAGE_VOLUME);
    bool on_graph = HAS(GRAPHS) && hit->triangle != HIT_NOTHING && hit->shade_class == CLASS_GRAPH;
    return path_shade_hit(path, on_graph ? STAGE_SHADE_GRAPH : STAGE_SHADE);
}
