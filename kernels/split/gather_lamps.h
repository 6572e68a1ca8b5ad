/* The light of the lamps that a path's ray has passed on the way to its hit, for those that have a shape.
 *
 * A lamp whose graph varies needs the light stage, and so the one shadow ray that a path has in a round. The
 * path then stops just short of its hit, which it meets again in the next round. */
#pragma once

#include "kernels/split/gather.h"

/* Of the way to a hit. It is short by more than the rounding of a distance, so that the hit is found again.
 */
#define SHORT_OF_HIT (1.0f - 0x1p-18f)

/* Of several lamps with graphs that a ray has passed, one stands for all. */
typedef struct GraphLampChoice {
    uint32_t count, index;
    float3 light;
    float distance, u;
} GraphLampChoice;

INLINE bool path_sees_lamp(const KernelGlobals *kg, const Path *path, GLOBAL const Lamp *lamp) {
    if (path_is_blind_to(path, lamp->hidden_from))
        return false;
    return path_is_unscattered(path) ? !(lamp->flags & LAMP_OF_WORLD && kg->scene->transparent)
                                     : !(lamp->flags & LAMP_ONLY_SAMPLED);
}

/* `picked` is the chance that the path's last vertex had to sample this lamp. */
INLINE void gather_lamp(const KernelGlobals *kg, Path *path, uint32_t index, LampRay ray, float picked,
                        GraphLampChoice *choice) {
    GLOBAL const Lamp *lamp = lamp_at(kg, index);
    float weight = path->pdf > 0.0f ? mis_weight(path->pdf, picked * ray.pdf) : 1.0f;
    float3 light = VECTOR(lamp->intensity) * (ray.share * weight);
    if (!HAS(GRAPH_LIGHTS) || !lamp->graph) {
        gather(kg, path, light);
    } else if (++choice->count == 1 || choose(&choice->u, reciprocal((float)choice->count))) {
        choice->index = index;
        choice->light = light;
        choice->distance = ray.distance;
    }
}

INLINE void gather_distant_lamps(const KernelGlobals *kg, Path *path, GraphLampChoice *choice) {
    GLOBAL const Sun *suns = PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.suns);
    for (uint32_t index = 0; index < kg->scene->lights.distant_lamp_count; index++) {
        GLOBAL const Lamp *lamp = lamp_at(kg, index);
        LampRay ray = {path->direction, 1.0f, lamp->inverse_area, distant_lamp_pdf(lamp)};
        if (distant_lamp_covers(lamp, path->direction) && path_sees_lamp(kg, path, lamp))
            gather_lamp(kg, path, index, ray, suns[index].share, choice);
    }
}

INLINE bool ray_meets_bound(const Path *path, float end, GLOBAL const LightBranch *bound) {
    float3 toward = VECTOR(bound->centre) - path->origin, across = cross3(toward, path->direction);
    float along = dot3(toward, path->direction);
    /* A disc that faces the ray's origin lies within its sphere, like every other shape. */
    return dot3(across, across) <= square(bound->radius) && along + bound->radius >= path->start &&
           along - bound->radius <= end;
}

/* As in Cycles, a ray finds only one of several lamps that are in the very same place. Those are neighbours
 * in the tree. */
INLINE void gather_placed_lamps(const KernelGlobals *kg, Path *path, float end, GraphLampChoice *choice) {
    const Lights *lights = &kg->scene->lights;
    GLOBAL const LightBranch *bounds = PAGE_AT(kg, PAGE_LIGHTS, lights->lamp_bounds);
    float last_distance = -1.0f;
    for (uint32_t next = 0; next < lights->lamp_bound_count;) {
        GLOBAL const LightBranch *bound = bounds + next;
        bool meets = ray_meets_bound(path, end, bound);
        next += meets ? 1 : 2 * bound->count - 1;
        if (!meets || bound->count > 1)
            continue;
        uint32_t index = lamp_of_emitter(kg, bound->child);
        LampRay ray = lamp_meet(lamp_at(kg, index), path->origin, path->direction);
        if (ray.distance <= path->start || ray.distance > end || ray.distance == last_distance ||
            !path_sees_lamp(kg, path, lamp_at(kg, index)))
            continue;
        last_distance = ray.distance;
        float picked = lights->emitter_share *
                       light_tree_probability(kg, last_receiver(path), emitter_at(kg, bound->child)->rank);
        gather_lamp(kg, path, index, ray, picked, choice);
    }
}

/* Returns whether it has cast the shadow ray. The path must then be traced again. */
INLINE bool gather_lamps(const KernelGlobals *kg, Path *path, Hit hit, ShadowRay *shadow) {
    float end = hit.t * SHORT_OF_HIT;
    if (path->start >= end)
        return false;
    GraphLampChoice choice = {0, 0, FLOAT3(0.0f), 0.0f,
                              unit_float(sequence_hash(path->sequence, path->flags ^ EMITTER_LAMP))};
    gather_placed_lamps(kg, path, end, &choice);
    if (hit.triangle == HIT_NOTHING)
        gather_distant_lamps(kg, path, &choice);
    if (!choice.count)
        return false;
    gather_by_graph(path, EMITTER_LAMP + choice.index, choice.light * (float)choice.count, choice.distance,
                    shadow);
    path->start = end;
    return true;
}
