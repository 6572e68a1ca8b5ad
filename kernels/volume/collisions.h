/* Tentative collisions along a segment through media that vary: a Poisson process whose rate bounds their
 * extinction (Woodcock and others 1965; Novak and others 2018, "Monte Carlo methods for volumetric light
 * transport simulation").
 *
 * The bound of a graph is an estimate. Where a medium is denser, it counts as only that dense. */
#pragma once

#include "kernels/grid/majorants.h"
#include "kernels/volume/point.h"
#include "kernels/volume/segment.h"

/* The majorants were found at some points only, so the rate is this much above them. */
#define MAJORANT_MARGIN 1.25f

/* Below this transmittance, roulette may end a walk. */
#define WALK_ROULETTE_BELOW 0.1f

typedef struct Collisions {
    float t;
    float rate, rate_end; /* it holds up to there */
    uint32_t random;
} Collisions;

INLINE Collisions collisions_begin(const Segment *segment, uint32_t seed) {
    Collisions collisions = {segment->start, 0.0f, segment->start, seed};
    return collisions;
}

INLINE float collisions_random(Collisions *collisions) {
    collisions->random += 0x9e3779b9u; /* as in hash_pair() */
    return unit_float(hash_word(collisions->random));
}

/* `base_rate` is what the uniform media add. */
INLINE void collisions_find_rate(const KernelGlobals *kg, const Segment *segment, float base_rate,
                                 Collisions *collisions) {
    VolumeStack volumes = segment->volumes;
    collisions->rate = base_rate;
    collisions->rate_end = segment->end;
    for (uint32_t name; (name = volumes_pop(&volumes));) {
        GLOBAL const Volume *volume = volume_named(kg, name);
        if (!volume->majorants)
            continue;
        GLOBAL const ShaderInstance *instance = scene_at(kg, volume->placement);
        MajorantSpan span = majorant_span(
            scene_at(kg, volume->majorants),
            matrix_apply(instance->to_object, to_graph_axes(segment->origin)),
            to_basis(matrix_rows(instance->to_object), to_graph_axes(segment->direction)), collisions->t);
        float least = span.high > 0.0f || span.emission > 0.0f ? volume->min_rate : volume->empty_rate;
        collisions->rate += span.end < FAR ? maxf(MAJORANT_MARGIN * span.high, least) : 0.0f;
        collisions->rate_end = minf(collisions->rate_end, span.end);
    }
}

/* Moves on to the next collision and returns true, or else to where the rate changes, or to `stop`. */
INLINE bool collisions_advance(const KernelGlobals *kg, const Segment *segment, float base_rate, float stop,
                               Collisions *collisions) {
    if (collisions->t >= collisions->rate_end)
        collisions_find_rate(kg, segment, base_rate, collisions);
    float depth = -log(1.0f - collisions_random(collisions)), end = minf(stop, collisions->rate_end);
    bool collides = depth < collisions->rate * (end - collisions->t);
    /* A step is never lost in rounding, so that every walk ends. */
    float next =
        maxf(collisions->t + depth * reciprocal(collisions->rate), collisions->t * (1.0f + 0x1p-22f));
    collisions->t = collides ? minf(next, end) : end;
    return collides;
}

/* Adds the media that vary, where the walk stands, and holds the sum within the rate. */
INLINE void collisions_add_media(const KernelGlobals *kg, const Segment *segment,
                                 const Collisions *collisions, Medium *medium) {
    ShaderRay ray = {segment->direction, collisions->t, 0.0f, segment->kind, segment->flags};
    VolumeStack volumes = segment->volumes;
    NO_UNROLL for (uint32_t name; (name = volumes_pop(&volumes));) {
        if (volume_named(kg, name)->majorants)
            medium_add_graph(kg, medium, volume_named(kg, name), segment_point(segment, collisions->t), ray);
    }
    float densest = max_component(medium->extinction);
    if (densest > collisions->rate) {
        medium->extinction *= collisions->rate * reciprocal(densest);
        medium->scattering *= collisions->rate * reciprocal(densest);
    }
}

/* Ratio tracking (Novak, Selle and Jarosz 2014, "Residual ratio tracking for estimating attenuation in
 * participating media"). Returns false, with no transmittance left, where roulette ends the walk. */
INLINE bool collisions_attenuate(Collisions *collisions, const Medium *medium, float3 *transmittance) {
    *transmittance *= saturate3(1.0f - medium->extinction * reciprocal(collisions->rate));
    float chance = minf(max_component(*transmittance) * (1.0f / WALK_ROULETTE_BELOW), 1.0f);
    bool survives = collisions_random(collisions) < chance;
    *transmittance *= survives ? reciprocal(chance) : 0.0f;
    return survives;
}
