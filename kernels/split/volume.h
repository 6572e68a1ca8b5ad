/* Volume: takes a path through the media on the way to its hit, and across a boundary that has no surface.
 *
 * A path has one shadow ray in a round, and the media take it. So a path that gets through stops at a
 * surface or just short of a lamp, and meets that in the next round. */
#pragma once

#include "kernels/split/gather_lamps.h"
#include "kernels/split/volume_light.h"
#include "kernels/volume/boundary.h"
#include "kernels/volume/tracking.h"

/* A ray from a path's last bounce only finds what a shadow ray would find as well. So it is scattered this
 * much less readily, which leaves more paths for what lies behind the medium. */
#define LAST_BOUNCE_EAGERNESS (1.0f / 32.0f)

/* That leaves many faint paths. After their first bounce, roulette thins out those below this, which is about
 * the weight that a path keeps in Cycles behind fog of middling albedo. */
#define FAINT_BELOW 0.5f

/* Each segment of a ray has pairs of its own, beyond those of all vertices. */
enum { SEGMENT_LIGHT, SEGMENT_PLACES, SEGMENT_CHOICES, SEGMENT_PICKS, SEGMENT_PHASE, PAIRS_PER_SEGMENT };
enum { PAIR_FIRST_SEGMENT = 1 << 28 };

INLINE uint32_t segment_dimension(const Path *path, uint32_t pair) {
    uint32_t vertex = path->flags & (PATH_BOUNCE_MASK | PATH_PASS_MASK);
    return PAIR_FIRST_SEGMENT +
           (vertex * (VOLUME_SEGMENT_MASK + 1) + (path->volume_counts & VOLUME_SEGMENT_MASK)) *
               PAIRS_PER_SEGMENT +
           pair;
}

INLINE float2 segment_random(const Path *path, uint32_t pair) {
    return sequence_pair(path->sequence, segment_dimension(path, pair));
}

/* Where the count starts again, so does the seed, so that no random number is used twice. */
INLINE void count_segment(Path *path) {
    uint32_t count = (path->volume_counts + 1) & VOLUME_SEGMENT_MASK;
    path->volume_counts = (path->volume_counts & ~VOLUME_SEGMENT_MASK) | count;
    if (!count)
        path->sequence.seed = hash_word(path->sequence.seed);
}

/* Whether the light at the segment's end may be clamped as indirect. What a clamp takes depends on the
 * weights of the paths, so those are then kept near to Cycles'. */
INLINE bool ends_in_indirect_light(const Path *path, bool ends_at_lamp) {
    return path_bounces(path) > (ends_at_lamp ? 1u : 0u);
}

/* A sky that no shadow ray samples needs scattered rays, the more so the brighter it is. */
INLINE float scattering_eagerness(const KernelGlobals *kg, const Path *path, bool is_indirect) {
    Path after = *path;
    after.flags++;
    after.volume_counts += VOLUME_BOUNCE_UNIT;
    if (!path_is_spent(kg, &after) || (is_indirect && kg->scene->indirect_clamp < FAR))
        return 1.0f;
    float sky = samples_sky(kg) ? 0.0f : max_component(VECTOR(kg->scene->sky.scale));
    return clampf(2.0f * sky, LAST_BOUNCE_EAGERNESS, 1.0f);
}

INLINE bool survives_faintness(Path *path) {
    if (path_bounces(path) != 1 || path->volume_counts)
        return true;
    float chance = minf(max_component(path->throughput) * (1.0f / FAINT_BELOW), 1.0f);
    if (!(unit_float(sequence_hash(path->sequence, segment_dimension(path, SEGMENT_PICKS))) < chance))
        return false;
    path->throughput *= reciprocal(chance);
    return true;
}

/* The path's throughput has been weighted already. */
INLINE Transition scatter_in_medium(const KernelGlobals *kg, Path *path, Hit hit, const Scattering *at,
                                    float eagerness, float u) {
    Vertex vertex = vertex_in_medium(path->origin + path->direction * at->t);
    /* The depth is still that of the surface, where there is one, since it is taken from one sample. */
    if (wants_aovs(kg, path))
        aovs_write_first_hit(kg, path, path->origin + path->direction * (hit.triangle ? hit.t : at->t),
                             -path->direction, saturate3(path->throughput));
    float3 direction = phase_sample(at->phase, path->direction, segment_random(path, SEGMENT_PHASE));
    float cosine = dot3(direction, path->direction);
    path->throughput *= phase_weight(at->phase, cosine);
    path->volume_counts = (path->volume_counts & ~VOLUME_SEGMENT_MASK) + VOLUME_BOUNCE_UNIT;
    hit.t = at->t;
    Bounce bounce = {direction, phase_pdf(at->phase, cosine), TRACED_VOLUME, 0};
    Transition next = bounce_off(path, hit, &vertex, bounce, u);
    path->pdf *= eagerness;
    return next;
}

/* Takes the path along its ray, at most to `*end`. Returns whether it is still on that ray, and then sets
 * `*end` to how far it has come. Otherwise it sets `*next`. */
INLINE bool travel(const KernelGlobals *kg, Path *path, Hit hit, bool is_indirect, float *end,
                   ShadowRay *shadow, Transition *next) {
    Segment segment = {path->origin,  path->direction,    path->start, minf(*end, MAX_SEGMENT),
                       path->volumes, path->lineage.kind, path->flags};
    float2 choices = segment_random(path, SEGMENT_CHOICES), places = segment_random(path, SEGMENT_PLACES),
           picks = segment_random(path, SEGMENT_PICKS);
    uint32_t seed = sequence_hash(path->sequence, segment_dimension(path, SEGMENT_PHASE));
    Medium medium = uniform_medium(kg, path->volumes, unit_float(seed));
    bool varies = volumes_vary(kg, path->volumes), may_scatter = !path_is_spent(kg, path);
    SegmentLight light = {.kind = LIGHT_NONE};
    if (may_scatter && (varies || average(medium.scattering) > 0.0f))
        light = segment_choose_light(kg, &segment, segment_random(path, SEGMENT_LIGHT), choices.x);
    float3 throughput = may_scatter ? path->throughput : FLOAT3(0.0f);
    Passage passage = HAS(VARYING_VOLUMES) && varies
                          ? passage_varying(kg, &segment, &medium, throughput, &light.beacon, places.y, seed)
                          : passage_uniform(&segment, &medium, throughput, &light.beacon, places, picks.x);
    if (max_component(fabs(passage.emission)) > 0.0f)
        gather(kg, path, passage.emission);
    /* No shadow ray finds the glow of a medium. */
    float eagerness =
        max_component(medium.emission) > 0.0f ? 1.0f : scattering_eagerness(kg, path, is_indirect);
    if (light.kind != LIGHT_NONE && passage.lit.total > 0.0f)
        shadow->is_cast = connect_medium(kg, path, &light, &passage.lit, eagerness, shadow);

    path->throughput *= passage.transmittance;
    float scattered = eagerness * passage.onward.total, passed = average(path->throughput);
    if (!(scattered + passed > 1e-30f)) {
        *next = path_terminate();
        return false;
    }
    if (choices.y * (scattered + passed) < scattered) {
        path->throughput = passage.onward.weight * ((scattered + passed) * reciprocal(eagerness));
        *next = scatter_in_medium(kg, path, hit, &passage.onward, eagerness, picks.y);
        return false;
    }
    path->throughput *= (scattered + passed) * reciprocal(passed);
    count_segment(path);
    *end = passage.end < segment.end ? passage.end : *end;
    *next = path_terminate();
    return survives(path, picks.y);
}

/* The distance to the first lamp that the path's ray meets before `end`, or else FAR. */
INLINE float next_lamp(const KernelGlobals *kg, const Path *path, float end) {
    const Lights *lights = &kg->scene->lights;
    GLOBAL const LightBranch *bounds = PAGE_AT(kg, PAGE_LIGHTS, lights->lamp_bounds);
    float nearest = FAR;
    for (uint32_t next = 0; HAS(LAMPS) && next < lights->lamp_bound_count;) {
        GLOBAL const LightBranch *bound = bounds + next;
        bool meets = ray_meets_bound(path, end, bound);
        next += meets ? 1 : 2 * bound->count - 1;
        if (!meets || bound->count > 1)
            continue;
        GLOBAL const Lamp *lamp = lamp_at(kg, lamp_of_emitter(kg, bound->child));
        float distance = lamp_meet(lamp, path->origin, path->direction).distance;
        if (distance > path->start && distance <= end && path_sees_lamp(kg, path, lamp))
            nearest = end = distance;
    }
    return nearest;
}

/* For a path that stands just short of a lamp. */
INLINE Transition pass_lamp(const KernelGlobals *kg, Path *path, Hit hit, float distance, ShadowRay *shadow) {
    hit.t = minf(distance / (SHORT_OF_HIT * SHORT_OF_HIT), hit.t);
    hit.triangle = HIT_GROUND; /* anything but the sky */
    gather_lamps(kg, path, hit, shadow);
    path->start = hit.t * SHORT_OF_HIT;
    return path_next(path, STAGE_INTERSECT);
}

/* As in Cycles, a ray that hits nothing is in no mesh, whatever it has entered, and the world's medium goes
 * on beyond the camera's far clip. */
INLINE Transition stage_volume(const KernelGlobals *kg, Path *path, Hit hit, ShadowRay *shadow) {
    bool escapes = hit.triangle == HIT_NOTHING;
    if (escapes)
        path->volumes = volumes_of_world(kg);
    float lamp = next_lamp(kg, path, hit.t * SHORT_OF_HIT);
    if (lamp < FAR && (path->start >= lamp * SHORT_OF_HIT || volumes_are_empty(path->volumes)))
        return pass_lamp(kg, path, hit, lamp, shadow);
    float goal = minf(lamp, escapes ? FAR : hit.t) * SHORT_OF_HIT, end = goal;
    if (!volumes_are_empty(path->volumes) && path->start < goal) {
        Transition next;
        bool is_indirect = ends_in_indirect_light(path, lamp < FAR);
        if (is_indirect && !escapes && !survives_faintness(path))
            return path_terminate();
        if (!travel(kg, path, hit, is_indirect, &end, shadow, &next))
            return next;
    }
    if (lamp < FAR || end < goal) {
        path->start = end;
    } else if (escapes) {
        /* Some of the ray is left, so that the distant lamps are gathered. */
        path->start = maxf(path->start, hit.t * (SHORT_OF_HIT * SHORT_OF_HIT));
        path->volumes = UINT4(0);
    } else if (hit_bounds(kg, hit) == BOUNDS_ONLY_VOLUME) {
        path->start = hit.t;
        if (hit_volume(kg, hit))
            path->volumes =
                volumes_cross(path->volumes, hit_volume(kg, hit), vertex_at(kg, hit, path->direction).front);
    } else {
        path_remember_hit(path, hit);
    }
    return path_next(path, STAGE_INTERSECT);
}

/* After a surface has been shaded: the rays that have gone through it enter or leave the volume that it
 * bounds. `incoming` is the direction that found the hit. */
INLINE void cross_surface(const KernelGlobals *kg, Hit hit, float3 incoming, Transition next, Path *path,
                          ShadowRay *shadow) {
    uint32_t name = hit_bounds(kg, hit) == BOUNDS_NOTHING ? 0 : hit_volume(kg, hit);
    if (!name)
        return;
    Vertex vertex = vertex_at(kg, hit, incoming);
    VolumeStack beyond = volumes_cross(path->volumes, name, vertex.front);
    if (shadow->is_cast && dot3(shadow->direction, vertex.face_normal) < 0.0f)
        shadow->volumes = beyond;
    if (next.stage == STAGE_INTERSECT && dot3(path->direction, vertex.face_normal) < 0.0f)
        path->volumes = beyond;
}
