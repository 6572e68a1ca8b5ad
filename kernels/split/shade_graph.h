/* Shade graph: what shade.h does for a standard surface, for one that wears a shader graph.
 *
 * A graph's transparency is one of its closures, so only shadow rays ask about it during traversal. Any other
 * ray stops at the surface, and may then pass through it as through a pane. */
#pragma once

#include "kernels/split/catcher.h"
#include "kernels/split/graph_passes.h"
#include "kernels/split/leave.h"
#include "kernels/split/pattern.h"
#include "kernels/split/shade.h"
#include "kernels/split/subsurface.h"
#include "kernels/split/terminator.h"

INLINE void ask_for_lobes(const KernelGlobals *kg, const Path *path, ShaderPoint *point) {
    const Graphs *graphs = &kg->scene->graphs;
    bool after_diffuse = path->lineage.kind & TRACED_DIFFUSE;
    ClosurePoint *at = &point->closures.point;
    at->options = (shader_head(point)->corrects_bumps ? CLOSURE_BUMP_CORRECTION : 0) |
                  (after_diffuse && graphs->no_reflective_caustics ? CLOSURE_NO_REFLECTION : 0) |
                  (after_diffuse && graphs->no_refractive_caustics ? CLOSURE_NO_REFRACTION : 0);
    if (HAS(SUBSURFACE) && (after_diffuse || path->flags >> PATH_DIFFUSE_SHIFT & PATH_BOUNCE_MASK))
        at->options |= CLOSURE_AFTER_DIFFUSE;
    at->min_alpha = filter_glossy_alpha(graphs->filter_glossy, path->lineage.min_pdf);
}

/* A holdout object keeps only its transparency. */
INLINE void hold_out(ShaderPoint *point) {
    float3 clear = point->closures.transparent;
    closures_clear(&point->closures);
    point->closures.transparent = clear;
    point->holdout = 1.0f - average(clear);
}

INLINE void gather_closures(const KernelGlobals *kg, Path *path, const Vertex *vertex, ShaderPoint *point) {
    if (point->instance->flags & INSTANCE_HOLDOUT && path_sees_backdrop(path))
        hold_out(point);
    if (point->holdout > 0.0f && path_sees_backdrop(path))
        film_add_transparency(kg, path, point->holdout * average(path->throughput));
    if (max_component(fabs(point->closures.emission)) > 0.0f &&
        path_finds_emitter(path, vertex, point->instance->links))
        gather(kg, path, point->closures.emission * emitter_hit_weight(kg, path, vertex));
}

/* The lobes that a sample's light does not reach. */
INLINE uint32_t light_hidden_from(const KernelGlobals *kg, const LightSample *sample) {
    if (sample->kind != LIGHT_TRIANGLE || sampled_lamp(kg, sample) || !kg->scene->graphs.hides_objects)
        return sample_hidden_from(kg, sample);
    ShaderTriangle triangle = triangle_of_emitter(kg, sample->emitter, sample->barycentric);
    if (surface_class(triangle.place.surface) != CLASS_GRAPH)
        return 0;
    return instance_from(kg, triangle.first_instance, triangle.place.attributes)->flags & HIDDEN_FROM_ALL;
}

INLINE bool connect_closures(const KernelGlobals *kg, const Path *path, Vertex vertex,
                             const ShaderPoint *point, const LightSample *sample, ShadowRay *shadow) {
    if (IS_UNLINKED(sample->links, point->instance->links))
        return false;
    float3 toward = to_graph_axes(sample->direction);
    vertex.position += from_graph_axes(terminator_offset(point, toward));
    float4 value = closures_evaluate_seeing(&point->closures, toward, light_hidden_from(kg, sample)) *
                   FLOAT4(FLOAT3(terminator_shading(point, toward)), 1.0f);
    return cast_to_light(kg, path, &vertex, value, sample, shadow);
}

INLINE uint32_t traced_kind(uint32_t bounce) {
    return (bounce & BOUNCE_DIFFUSE ? TRACED_DIFFUSE : TRACED_GLOSSY) |
           (bounce & BOUNCE_SINGULAR ? TRACED_SINGULAR : 0) |
           (bounce & BOUNCE_TRANSMIT ? TRACED_TRANSMISSION : TRACED_REFLECTION);
}

INLINE void write_aovs(const KernelGlobals *kg, const Path *path, const Vertex *vertex,
                       const Closures *closures) {
    if (wants_aovs(kg, path))
        aovs_write_first_hit(kg, path, vertex->position, from_graph_axes(closures_normal(closures)),
                             closures_albedo(closures));
}

INLINE bool keeps_backdrop(const KernelGlobals *kg, const Path *path, const ClosureSample *sample) {
    return sample->bounce & BOUNCE_TRANSMIT && sample->bounce & BOUNCE_GLOSSY && path_sees_backdrop(path) &&
           sample->alpha_product <= kg->scene->graphs.clear_glass;
}

/* Whether it has used up its transparent bounces, so that the surface only gives it its emission. */
INLINE bool is_out_of_passes(const KernelGlobals *kg, const Path *path) {
    uint32_t limit = kg->scene->graphs.transparent_bounces;
    return limit <= MAX_COUNTED_PASSES && passes_in(path->flags) >= max(limit, 1u);
}

/* Where there is no limit the count starts again, under a new seed so that no random number is used twice. */
INLINE Transition pass_through_graph(Path *path, Hit hit) {
    if (passes_in(path->flags) >= MAX_COUNTED_PASSES) {
        path->flags &= ~PATH_PASS_MASK;
        path->sequence.seed = hash_word(path->sequence.seed);
    }
    return pass_through(path, hit);
}

/* A clamp takes more from the survivors of a roulette, so one that is stronger than Blender's default gives
 * Cycles' picture only with Cycles' roulette. */
#define STRONG_CLAMP 10.0f

/* That comes after a surface's emission, and spares a path by the root of its throughput. */
INLINE bool survives_as_in_cycles(Path *path, float u) {
    float chance =
        path_bounces(path) < ROULETTE_FROM ? 1.0f : minf(safe_sqrt(max_component(path->throughput)), 1.0f);
    if (!(u < chance))
        return false;
    path->throughput *= reciprocal(chance);
    return true;
}

INLINE Transition stage_shade_graph(const KernelGlobals *kg, Path *path, Hit hit, ShadowRay *shadow) {
    bool surfaces = path_is_under_surface(path);
    hit = graph_hit(path, hit);
    Lobe lobes[MAX_LOBES];
    ShaderPoint point;
    point.closures.lobes = lobes;
    if (!surfaces)
        absorb(kg, path, hit);
    graph_point_begin(kg, path, hit, &point);
    if (!path_is_spent(kg, path))
        ask_for_lobes(kg, path, &point);
    run_closures(kg, &point);
    /* Only now, so that it takes none of the interpreter's registers. */
    Vertex vertex = vertex_at(kg, hit, path->direction);
    if (surfaces)
        closures_replace_by_exit(&point.closures);
    if (meets_catcher(kg, path, &point)) {
        write_aovs(kg, path, &vertex, &point.closures);
        catch_path(kg, path);
    }
    gather_closures(kg, path, &vertex, &point);
    passes_meet_graph(kg, path, hit, vertex.position, &point);
    if (is_out_of_passes(kg, path))
        return path_terminate();

    const Closures *closures = &point.closures;
    float2 choices = path_random(path, PAIR_CHOICES);
    bool is_clamped = kg->scene->indirect_clamp < STRONG_CLAMP;
    if (is_clamped && !survives_as_in_cycles(path, choices.y))
        return path_terminate();
    /* The smooth normal, since a light that lies a little under the face may still shine on it. */
    Receiver receiver = {vertex.position, closures_transmit(closures) ? FLOAT3(0.0f) : vertex.normal};
    if (closures_are_rough(closures)) {
        LightSample light = light_sample(kg, receiver, path_random(path, PAIR_LIGHT), choices.x);
        shadow->is_cast = light.kind != LIGHT_NONE &&
                          connect_closures(kg, path, vertex_leaving(kg, vertex, hit, &point, light.direction),
                                           &point, &light, shadow);
        if (HAS(PASSES) && shadow->is_cast)
            passes_note_light(kg, path, closures, to_graph_axes(light.direction),
                              light_hidden_from(kg, &light));
    }

    ClosureSample sample =
        closures_sample(closures, path_random(path, PAIR_SCATTER), reused_choice(choices.x));
    bool carries_light = max_component(sample.weight) > 0.0f;
    if (sample.bounce & BOUNCE_TRANSPARENT && carries_light) {
        path->throughput *= sample.weight;
        /* The pieces of a round strand overlap, and the ray is to pass it only once. */
        path->left = point_is_on_strand(&point) ? primitive_key(object_id(kg, hit.object), point.strand->id)
                                                : path->left;
        return pass_through_graph(path, hit);
    }
    write_aovs(kg, path, &vertex, closures);
    if (!carries_light)
        return path_terminate();
    if (HAS(SUBSURFACE) && sample.bounce & BOUNCE_SUBSURFACE) {
        path->throughput *= sample.weight;
        return subsurface_enter(kg, path, hit, &vertex, &lobes[sample.lobe].subsurface,
                                from_graph_axes(sample.direction));
    }
    passes_note_bounce(kg, path, closures, &sample);
    path->throughput *= sample.weight * terminator_shading(&point, sample.direction);
    Bounce bounce = {from_graph_axes(sample.direction), sample.pdf,
                     traced_kind(sample.bounce) | (HAS(LIGHT_LINKS) ? point.instance->links & LINK_BITS : 0) |
                         (keeps_backdrop(kg, path, &sample) ? TRACED_TO_BACKDROP : 0),
                     closures_transmit(closures) ? 0 : direction_pack(vertex.normal), is_clamped};
    vertex = vertex_leaving(kg, vertex, hit, &point, bounce.direction);
    return bounce_off(path, hit, &vertex, bounce, choices.y);
}
