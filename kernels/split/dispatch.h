/* From a row of the table of stages to its function, and a whole path through those functions. */
#pragma once

#include "kernels/split/accumulate.h"
#include "kernels/split/gather_lamps.h"
#include "kernels/split/generate.h"
#include "kernels/split/intersect.h"
#include "kernels/split/pass_flow.h"
#include "kernels/split/shade.h"
#include "kernels/split/shadow.h"

#if HAS(GRAPHS)
#include "kernels/split/shade_graph.h"
#else
#define stage_shade_graph(rest...) path_terminate()
#define stage_subsurface(rest...) path_terminate()
#endif

#if HAS(VOLUMES)
#include "kernels/split/dim_shadows.h"
#include "kernels/split/volume.h"
#else
#define stage_volume(kg, path, hit, shadow) path_terminate()
#define thin_out_dim_shadow(kg, sequence, bounces, shadow) ((void)0)
#define cross_surface(kg, hit, incoming, next, path, shadow) ((void)(incoming))
#endif

#define CALL_IF_CHOSEN(id, name, queues, features)                    \
    if (stage == STAGE_##id && (FEATURES & (features)) == (features)) \
        return stage_##name(kg, path, hit, shadow);

INLINE Transition call_stage(const KernelGlobals *kg, Stage stage, Path *path, Hit hit, ShadowRay *shadow) {
    STAGE_TABLE(SKIP_STAGE, CALL_IF_CHOSEN)
    return path_terminate();
}

/* Runs a shading stage. Where `stage` is a constant, the kernel holds that stage alone. */
INLINE Transition dispatch_shading(const KernelGlobals *kg, Stage stage, Path *path, Hit hit,
                                   ShadowRay *shadow) {
    shadow->is_cast = shadow->only_catchers = false;
    if (HAS(VOLUMES))
        path->lineage.kind &= ~TRACED_ALREADY;
    passes_begin_round(kg, path);
    if (HAS(LAMPS) && stage != STAGE_VOLUME && gather_lamps(kg, path, hit, shadow))
        return path_next(path, STAGE_INTERSECT);
    if (stage == STAGE_SHADE && hit.shade_class == CLASS_MISS && passes_meet_world(kg, path, shadow))
        return path_terminate();
    uint32_t bounces = path_bounces(path);
    float3 incoming = path->direction;
    Transition next = call_stage(kg, stage, path, hit, shadow);
    if (stage == STAGE_SHADE_GRAPH)
        cross_surface(kg, hit, incoming, next, path, shadow);
    thin_out_dim_shadow(kg, path->sequence, bounces, shadow);
    passes_end_round(kg, path, bounces, shadow);
    return next;
}

typedef struct RayCounts {
    uint32_t traced, shadowed;
} RayCounts;

/* Takes one of a film's paths through all its stages, with no queues, and adds its rays to `counts`. */
INLINE void trace_whole_path(KernelGlobals *kg, uint32_t film, uint32_t index, RayCounts *counts) {
    Path path;
    Transition next = stage_generate(kg, film, index, &path);
    globals_set_time(kg, path.time);
    for (; !transition_terminates(next); counts->traced++) {
        Traversal walk;
        Hit hit;
        ShadowRay shadow;
        traverse(kg, &walk, intersect_begin(kg, &path), false);
        next = intersect_end(kg, &path, &walk, &hit);
        next = dispatch_shading(kg, next.stage, &path, hit, &shadow);
        if (shadow.is_cast) {
            if (HAS(GRAPH_LIGHTS) && shadow.emitter != NO_INDEX) {
                stage_light(kg, &shadow);
            }
            shadow_traverse(kg, &shadow, &walk);
            path.radiance += shadow_end(&shadow, &walk);
            counts->shadowed++;
        }
    }
    stage_accumulate(kg, &path);
}
