/* What shader graphs do to shadow rays: they let light through, and they give the light of an emitter that
 * varies. Neither runs in a shading stage, so that each kernel holds the interpreter only once. */
#pragma once

#include "kernels/shader/interpreter.h"
#include "kernels/shader/triangle.h"
#include "kernels/split/gather.h"

INLINE ShaderRay shader_ray_of_shadow(const ShadowRay *shadow, float t, uint32_t kind) {
    float3 direction = normalize_or(shadow->direction, FLOAT3(0.0f, 1.0f, 0.0f));
    ShaderRay ray = {direction, t * dot3(direction, shadow->direction), 0.0f, kind, shadow->path_flags};
    return ray;
}

/* Traversal has left a hit on a graph that may be transparent. As at a pane, a hash decides what passes. */
OUTLINE uint32_t graph_passing_channels(const KernelGlobals *kg, const ShadowRay *shadow, Hit hit) {
    ShaderTriangle triangle = triangle_of_hit(kg, hit);
    ShaderPoint point;
    shader_point_begin(kg, &point, &triangle, shader_ray_of_shadow(shadow, hit.t, TRACED_SHADOW));
    shader_run(kg, &point, PROGRAM_SHADOW);
    GLOBAL const Triangle *met = scene_at(kg, hit.triangle);
    return passing_channels(point.closures.transparent, triangle_seed(kg, shadow->seed, hit.object, met->id));
}

/* Light: a shading stage has sampled an emitter by the mean that its Material states. This puts the graph's
 * own emission in the place of that, and applies the clamps. The emitter must not be NO_INDEX. */
INLINE void stage_light(const KernelGlobals *kg, ShadowRay *shadow) {
    ShaderTriangle triangle = triangle_of_emitter(kg, shadow->emitter, shadow->barycentric);
    ShaderPoint point;
    shader_point_begin(kg, &point, &triangle, shader_ray_of_shadow(shadow, 1.0f, TRACED_TO_LIGHT));
    shader_run(kg, &point, PROGRAM_EMISSION);
    float3 gain = point.closures.emission / VECTOR(material_of(kg, triangle.place.surface)->emission);
    shadow->light = clamp_direct_light(kg, shadow->light * gain, shadow->path_flags);
}
