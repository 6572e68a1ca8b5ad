/* The ShaderPoint of a lamp or of the world. It lies on no triangle, so it has no attributes. */
#pragma once

#include "kernels/light/lamp.h"
#include "kernels/light/sky.h"
#include "kernels/shader/point.h"

/* `position` and `normal` are in the graph's axes. */
INLINE void light_point_begin(const KernelGlobals *kg, ShaderPoint *point, uint32_t graph, ShaderRay ray,
                              float3 position, float3 normal) {
    GLOBAL const uint32_t *blocks = scene_at(kg, kg->scene->graphs.blocks);
    point->block = blocks + graph;
    point->rows = 0;
    point->ray = ray;
    point->position = position;
    point->incoming = -to_graph_axes(ray.direction);
    point->face_normal = point->normal = normal;
    point->edges[0] = point->edges[1] = FLOAT3(0.0f);
    point->barycentric = point->shift = FLOAT2(0.0f);
    shader_point_clear(kg, point, true);
}

/* The ray's direction is the scene's, before the world is turned. */
INLINE void world_point_begin(const KernelGlobals *kg, ShaderPoint *point, ShaderRay ray) {
    const Sky *sky = &kg->scene->sky;
    ray.direction = sky_turned(sky, ray.direction);
    ray.length = FAR;
    float3 direction = to_graph_axes(ray.direction);
    light_point_begin(kg, point, sky->graph, ray, direction, -direction);
    point->instance = PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.world_instance);
    point->is_distant = true;
}

/* From 0 to 1 across a flat lamp or a spot's cone, and by longitude and latitude round any other. */
INLINE float2 lamp_coordinates(GLOBAL const Lamp *lamp, const ShaderPoint *point, float3 from_centre) {
    if (lamp_is_flat(lamp)) {
        float3 own = to_basis(lamp_axes(lamp), from_centre);
        return FLOAT2(own.x / lamp->half_size[0], own.y / lamp->half_size[1]) * 0.5f + 0.5f;
    }
    if (lamp->flags & LAMP_SPOT) {
        float3 own = to_basis(lamp_axes(lamp), from_graph_axes(point->incoming));
        float reach = own.z * sine_from_cosine(lamp->edge);
        return own.xy * (0.5f * lamp->edge * reciprocal(maxf(reach, 1e-30f))) + 0.5f;
    }
    float3 own = to_basis(matrix_rows(lamp->instance.to_object), point->normal);
    return FLOAT2(0.5f - fast_atan2(own.x, own.y) * (0.5f / PI),
                  1.0f - fast_atan2(fast_sqrt(square(own.x) + square(own.y)), own.z) * (1.0f / PI));
}

/* The ray ends on the lamp at `target`, unless that is a distant one. */
INLINE void lamp_point_begin(const KernelGlobals *kg, ShaderPoint *point, GLOBAL const Lamp *lamp,
                             ShaderRay ray, float3 target) {
    bool is_distant = lamp->shape == LAMP_DISTANT;
    float3 from_centre = target - VECTOR(lamp->position), normal = -ray.direction;
    if (lamp->shape == LAMP_SPHERE)
        normal = normalize_or(from_centre, normal);
    if (lamp_is_flat(lamp))
        normal = VECTOR(lamp->axes[2]);
    if (is_distant)
        ray.length = FAR;
    light_point_begin(kg, point, lamp->graph, ray, to_graph_axes(is_distant ? normal : target),
                      to_graph_axes(normal));
    point->instance = &lamp->instance;
    point->is_distant = is_distant;
    /* The Parametric output gives the weights of a triangle's first two corners. */
    float2 place = lamp_coordinates(lamp, point, from_centre);
    point->barycentric = FLOAT2(place.y, 1.0f - place.x - place.y);
}

/* Whether a lamp gives the world's light that way, so that the sky must not. */
INLINE bool world_is_covered(const KernelGlobals *kg, float3 direction) {
    bool covered = false;
    for (uint32_t i = 0; i < kg->scene->lights.distant_lamp_count; i++)
        covered |= lamp_at(kg, i)->flags & LAMP_OF_WORLD && distant_lamp_covers(lamp_at(kg, i), direction);
    return covered;
}
