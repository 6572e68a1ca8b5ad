/* The light of the lamps that a path's ray has passed on the way to its hit, for those that have a shape.
 *
 * A lamp whose graph varies needs the light stage, and so the one shadow ray that a path has in a round. So
 * does a lamp in a shadow set that lies beyond the hit, since its light may go through that. The path then
 * stops just short of its hit, which it meets again in the next round. */
#pragma once

#include "kernels/split/gather.h"

/* Of the way to a hit. It is short by more than the rounding of a distance, so that the hit is found again.
 */
#define SHORT_OF_HIT (1.0f - 0x1p-18f)

/* Of several lamps that need the shadow ray, one stands for all. */
typedef struct LampChoice {
    uint32_t count, index;
    float3 light;
    float distance, u;
    bool is_beyond_hit;
} LampChoice;

INLINE bool path_sees_lamp(const KernelGlobals *kg, const Path *path, GLOBAL const Lamp *lamp) {
    if (path_is_blind_to(path, lamp->hidden_from) || IS_UNLINKED(lamp->instance.links, path->lineage.kind))
        return false;
    return path_is_unscattered(path) ? !(lamp->flags & LAMP_OF_WORLD && kg->scene->transparent)
                                     : !(lamp->flags & LAMP_ONLY_SAMPLED);
}

/* Whether the lamp counts once for the path's whole ray, as it sets out, and not for each stretch of that
 * between transparent surfaces. */
INLINE bool has_own_shadows(const Path *path, GLOBAL const Lamp *lamp) {
    return HAS(LIGHT_LINKS) && SHADOW_SET_OF(lamp->instance.links) && !path_is_unscattered(path);
}

/* `picked` is the chance that the path's last vertex had to sample this lamp. */
INLINE void gather_lamp(const KernelGlobals *kg, Path *path, uint32_t index, LampRay ray, float picked,
                        bool is_beyond_hit, LampChoice *choice) {
    GLOBAL const Lamp *lamp = lamp_at(kg, index);
    float weight = path->pdf > 0.0f ? mis_weight(path->pdf, picked * ray.pdf) : 1.0f;
    float3 light = VECTOR(lamp->intensity) * (ray.share * weight);
    bool varies = HAS(GRAPH_LIGHTS) && lamp->graph;
    if (!is_beyond_hit && !varies) {
        gather(kg, path, light);
    } else if (++choice->count == 1 || choose(&choice->u, reciprocal((float)choice->count))) {
        choice->index = index;
        choice->light = light;
        choice->distance = ray.distance;
        choice->is_beyond_hit = is_beyond_hit;
    }
}

INLINE void gather_distant_lamps(const KernelGlobals *kg, Path *path, bool escapes, LampChoice *choice) {
    GLOBAL const Sun *suns = PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.suns);
    for (uint32_t index = 0; index < kg->scene->lights.distant_lamp_count; index++) {
        GLOBAL const Lamp *lamp = lamp_at(kg, index);
        LampRay ray = {path->direction, 1.0f, lamp->inverse_area, distant_lamp_pdf(lamp)};
        bool counts = has_own_shadows(path, lamp) ? path->start == 0.0f : escapes;
        if (counts && distant_lamp_covers(lamp, path->direction) && path_sees_lamp(kg, path, lamp))
            gather_lamp(kg, path, index, ray, suns[index].share, HAS(LIGHT_LINKS) && !escapes, choice);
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
INLINE void gather_placed_lamps(const KernelGlobals *kg, Path *path, float end, LampChoice *choice) {
    const Lights *lights = &kg->scene->lights;
    GLOBAL const LightBranch *bounds = PAGE_AT(kg, PAGE_LIGHTS, lights->lamp_bounds);
    float last_distance = -1.0f;
    for (uint32_t next = 0; next < lights->lamp_bound_count;) {
        GLOBAL const LightBranch *bound = bounds + next;
        bool meets = ray_meets_bound(path, HAS(LIGHT_LINKS) ? FAR : end, bound);
        next += meets ? 1 : 2 * bound->count - 1;
        if (!meets || bound->count > 1)
            continue;
        uint32_t index = lamp_of_emitter(kg, bound->child);
        LampRay ray = lamp_meet(lamp_at(kg, index), path->origin, path->direction);
        bool counts = has_own_shadows(path, lamp_at(kg, index)) ? path->start == 0.0f : ray.distance <= end;
        if (!counts || ray.distance <= path->start || ray.distance == last_distance ||
            !path_sees_lamp(kg, path, lamp_at(kg, index)))
            continue;
        last_distance = ray.distance;
        float picked = lights->emitter_share *
                       light_tree_probability(kg, last_receiver(path), emitter_at(kg, bound->child)->rank);
        gather_lamp(kg, path, index, ray, picked, HAS(LIGHT_LINKS) && ray.distance > end, choice);
    }
}

/* Has the ray that gather_by_graph() made go all the way to its lamp. */
INLINE void trace_to_lamp(const KernelGlobals *kg, const Path *path, GLOBAL const Lamp *lamp,
                          ShadowRay *shadow) {
    shadow->length = lamp->shape == LAMP_DISTANT ? FAR : SHORT_OF_HIT;
    shadow->seed = sequence_hash(path->sequence, path->flags ^ EMITTER_WORLD);
    shadow->only_catchers = (path->address & ADDRESS_ONLY_CATCHERS) != 0;
    shadow->left = path->left;
    shadow->volumes = path->volumes;
    shadow->shadow_set = SHADOW_SET_OF(lamp->instance.links);
    if (HAS(GRAPH_LIGHTS) && lamp->graph)
        return;
    shadow->emitter = NO_INDEX;
    shadow->light = clamp_found_light(kg, shadow->light, path->flags);
}

/* Returns whether it has cast the shadow ray. The path must then be traced again. */
INLINE bool gather_lamps(const KernelGlobals *kg, Path *path, Hit hit, ShadowRay *shadow) {
    float end = hit.t * SHORT_OF_HIT;
    if (path->start >= end)
        return false;
    LampChoice choice = {0, 0, FLOAT3(0.0f), 0.0f,
                         unit_float(sequence_hash(path->sequence, path->flags ^ EMITTER_LAMP))};
    gather_placed_lamps(kg, path, end, &choice);
    if (hit.triangle == HIT_NOTHING || HAS(LIGHT_LINKS))
        gather_distant_lamps(kg, path, hit.triangle == HIT_NOTHING, &choice);
    if (!choice.count)
        return false;
    gather_by_graph(path, EMITTER_LAMP + choice.index, choice.light * (float)choice.count, choice.distance,
                    shadow);
    if (HAS(LIGHT_LINKS) && choice.is_beyond_hit)
        trace_to_lamp(kg, path, lamp_at(kg, choice.index), shadow);
    path->start = end;
    return true;
}
