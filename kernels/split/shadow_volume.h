/* What volumes do to shadow rays. A ray's walk meets their boundaries in any order, and lists them. Once it
 * is known that nothing blocks the ray, the media between them dim its light. */
#pragma once

#include "kernels/volume/boundary.h"
#include "kernels/volume/tracking.h"

/* A crossing is the bits of its distance, and twice the volume's name plus 1 where the ray leaves. */
INLINE bool crossing_precedes(uint2 a, uint2 b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

/* Adds the walk's hit to the list, which is kept in order. A tree may hold a triangle more than once. */
INLINE void shadow_note_crossing(const KernelGlobals *kg, Traversal *walk, uint2 *crossings) {
    uint32_t name = hit_volume(kg, walk->hit), place = 0;
    bool enters = vertex_at(kg, walk->hit, walk->ray.direction).front;
    uint2 crossing = UINT2(float_as_uint(walk->hit.t), 2 * name + !enters);
    while (place < walk->crossings && crossing_precedes(crossings[place], crossing))
        place++;
    if (!name || place == MAX_CROSSINGS ||
        (place < walk->crossings && !crossing_precedes(crossing, crossings[place])))
        return;
    walk->crossings = min(walk->crossings + 1, (uint32_t)MAX_CROSSINGS);
    for (uint32_t later = walk->crossings - 1; later > place; later--)
        crossings[later] = crossings[later - 1];
    crossings[place] = crossing;
}

/* A ray does not meet the boundary of a volume that is hidden from it, but may have begun within. */
INLINE VolumeStack volumes_that_shadow(const KernelGlobals *kg, VolumeStack all) {
    VolumeStack shadowing = UINT4(0);
    for (uint32_t name; (name = volumes_pop(&all));) {
        GLOBAL const ShaderInstance *instance = scene_at(kg, volume_named(kg, name)->placement);
        if (!(instance->flags & HIDDEN_FROM_SHADOW))
            shadowing = volumes_push(shadowing, name);
    }
    return shadowing;
}

INLINE float3 shadow_transmittance(const KernelGlobals *kg, const ShadowRay *shadow, const Traversal *walk,
                                   const uint2 *crossings) {
    float3 transmittance = FLOAT3(1.0f), direction = normalize_or(shadow->direction, FLOAT3(0.0f));
    float scale = dot3(direction, shadow->direction);
    Segment segment = {shadow->origin, direction,         0.0f, 0.0f, shadow->volumes,
                       TRACED_SHADOW,  shadow->path_flags};
    if (HAS(VISIBILITY))
        segment.volumes = volumes_that_shadow(kg, segment.volumes);
    uint32_t steps = 0;
    NO_UNROLL for (uint32_t i = 0; i <= walk->crossings && max_component(transmittance) > 0.0f; i++) {
        bool is_last = i == walk->crossings;
        segment.start = segment.end;
        segment.end = minf(
            minf(is_last ? shadow->length : uint_as_float(crossings[i].x), MAX_SEGMENT) * scale, MAX_SEGMENT);
        if (i == MAX_CROSSINGS)
            segment.volumes = volumes_of_world(kg);
        transmittance *=
            exp(uniform_medium(kg, segment.volumes, 0.0f).extinction * (segment.start - segment.end));
        if (HAS(VARYING_VOLUMES) && volumes_vary(kg, segment.volumes))
            transmit_varying(kg, &segment, hash_pair(shadow->seed, i), &steps, &transmittance);
        if (!is_last)
            segment.volumes = volumes_cross(segment.volumes, crossings[i].y / 2, crossings[i].y % 2 == 0);
    }
    return transmittance;
}
