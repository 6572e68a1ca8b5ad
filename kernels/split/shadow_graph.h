/* What shader graphs do to shadow rays: they let light through, and they give the light of an emitter that
 * varies. Neither runs in a shading stage, so that each kernel holds the interpreter only once. */
#pragma once

#include "kernels/shader/interpreter.h"
#include "kernels/shader/light_point.h"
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

/* Sets up the point on the emitter that a shadow ray names. Returns what multiplies its graph's emission:
 * that takes out the guess by which it was sampled. */
INLINE float3 emitter_point_begin(const KernelGlobals *kg, const ShadowRay *shadow, uint32_t kind,
                                  ShaderPoint *point) {
    ShaderRay ray = shader_ray_of_shadow(shadow, 1.0f, kind);
    if (shadow->emitter < EMITTER_LAMP) {
        ShaderTriangle triangle = triangle_of_emitter(kg, shadow->emitter, shadow->barycentric);
        shader_point_begin(kg, point, &triangle, ray);
        return FLOAT3(1.0f) / VECTOR(material_of(kg, triangle.place.surface)->emission);
    }
    if (shadow->emitter == EMITTER_WORLD) {
        world_point_begin(kg, point, ray);
        return world_is_covered(kg, ray.direction) ? FLOAT3(0.0f) : VECTOR(kg->scene->sky.scale);
    }
    GLOBAL const Lamp *lamp = lamp_at(kg, shadow->emitter - EMITTER_LAMP);
    if (lamp->flags & LAMP_OF_WORLD)
        world_point_begin(kg, point, ray);
    else
        lamp_point_begin(kg, point, lamp, ray, shadow->origin + shadow->direction);
    return FLOAT3(lamp->inverse_guess);
}

/* Light: a shading stage has sampled or found an emitter whose graph varies. This multiplies in that graph's
 * emission, and applies the clamps. The emitter must not be NO_INDEX. */
INLINE void stage_light(const KernelGlobals *kg, ShadowRay *shadow) {
    uint32_t found_by = shadow->emitter < EMITTER_LAMP ? 0 : (uint32_t)shadow->barycentric.x;
    ShaderPoint point;
    float3 gain = emitter_point_begin(kg, shadow, found_by ? found_by : (uint32_t)TRACED_TO_LIGHT, &point);
    shader_run(kg, &point, PROGRAM_EMISSION);
    float3 light = shadow->light * (point.closures.emission * gain);
    bool media_follow = HAS(VOLUMES) && shadow->length > 0.0f; /* the clamp comes after them */
    shadow->light = media_follow ? light
                    : found_by   ? clamp_found_light(kg, light, shadow->path_flags)
                                 : clamp_direct_light(kg, light, shadow->path_flags);
}
