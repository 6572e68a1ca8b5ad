/* From a place on a triangle that wears a graph to its ShaderPoint. */
#pragma once

#include "kernels/shader/point.h"

/* Its corners are in the world, in the kernels' axes. */
typedef struct ShaderTriangle {
    float3 corner, edges[2];
    SurfacePoint place;
    uint32_t first_instance; /* of its placement */
    Moment moment;           /* likewise */
    Hit hit;                 /* only where it is on a strand, which has no corners; else HIT_NOTHING */
} ShaderTriangle;

INLINE ShaderTriangle triangle_of_hit(const KernelGlobals *kg, Hit hit) {
    GLOBAL const float4 *rows = scene_at(kg, hit.triangle);
    GLOBAL const uint32_t *firsts = scene_at(kg, kg->scene->graphs.first_instances);
    float4 a = rows[0], b = rows[1], c = rows[2];
    Moment moment = object_moment(kg, hit.object);
    deform_corners(kg, moment_step_count(moment), &a, &b, &c);
    ShaderTriangle triangle = {a.xyz,
                               {b.xyz - a.xyz, c.xyz - a.xyz},
                               {float_as_uint(b.w), float_as_uint(c.w), hit.barycentric},
                               firsts[object_id(kg, hit.object)],
                               moment};
    if (hit_is_on_strand(kg, hit))
        triangle.hit = hit;
    if (has_objects(kg)) {
        Affine to_world = object_to_world(kg, hit.object);
        triangle.corner = affine_apply(to_world, triangle.corner);
        triangle.edges[0] = to_basis(to_world.rows, triangle.edges[0]);
        triangle.edges[1] = to_basis(to_world.rows, triangle.edges[1]);
    }
    return triangle;
}

INLINE ShaderTriangle triangle_of_emitter(const KernelGlobals *kg, uint32_t index, float2 barycentric) {
    GLOBAL const uint32_t *firsts = PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.first_instances);
    EmitterCorners rows = emitter_corners(kg, index);
    ShaderTriangle triangle = {rows.a.xyz,
                               {rows.b.xyz - rows.a.xyz, rows.c.xyz - rows.a.xyz},
                               {float_as_uint(rows.b.w), float_as_uint(rows.c.w), barycentric},
                               firsts[index],
                               rows.moment};
    return triangle;
}

INLINE GLOBAL const ShaderInstance *triangle_instance(const KernelGlobals *kg,
                                                      const ShaderTriangle *triangle) {
    uint32_t own = triangle_head(scene_at(kg, triangle->place.attributes))->instance;
    return shader_instance(kg, triangle->first_instance + (own & ~TRIANGLE_IN_OBJECT_SPACE));
}

/* A mesh that was set in place has had its corners put in order. One with a tree of its own has not. */
INLINE bool winding_is_reversed(const ShaderPoint *point) {
    Basis rows = point_to_world(point).rows;
    return triangle_head(point->rows)->instance & TRIANGLE_IN_OBJECT_SPACE &&
           dot3(cross3(normalize3(rows.x), normalize3(rows.y)), rows.z) < 0.0f;
}

/* As in Cycles, closures take a ribbon's round normal for its true one. */
INLINE void strand_point_begin(const KernelGlobals *kg, ShaderPoint *point, Hit hit) {
    StrandPoint found = strand_point(kg, hit, point->ray.direction);
    point->position = to_graph_axes(found.position);
    point->face_normal = point->normal = to_graph_axes(found.normal);
    point->barycentric = found.uv;
    point->edges[0] = to_graph_axes(found.along);
    point->edges[1] = cross3(point->normal, point->edges[0]);
    shader_point_clear(kg, point, true);
    point->strand = found.strand;
    point->segment = found.segment;
    point->axis = to_graph_axes(found.axis.xyz);
    point->radius_scale = found.radius_scale;
}

/* Leaves its closures empty, and set to take no lobes. */
INLINE void shader_point_begin(const KernelGlobals *kg, ShaderPoint *point, const ShaderTriangle *triangle,
                               ShaderRay ray) {
    GLOBAL const uint32_t *blocks = scene_at(kg, kg->scene->graphs.blocks);
    float2 weights = triangle->place.barycentric;
    point->block = blocks + blocks[triangle->place.surface & SURFACE_MATERIAL_MASK];
    point->rows = scene_at(kg, triangle->place.attributes);
    point->instance = triangle_instance(kg, triangle);
    point->moment = triangle->moment;
    point->ray = ray;
    point->barycentric = weights;
    point->shift = FLOAT2(0.0f);
    point->incoming = -to_graph_axes(ray.direction);
    if (HAS(CURVES) && triangle->hit.triangle != HIT_NOTHING) {
        strand_point_begin(kg, point, triangle->hit);
        return;
    }
    point->edges[0] = to_graph_axes(triangle->edges[0]);
    point->edges[1] = to_graph_axes(triangle->edges[1]);
    point->position =
        to_graph_axes(triangle->corner) + (point->edges[0] * weights.x + point->edges[1] * weights.y);
    float3 across = normalize_or(cross3(point->edges[0], point->edges[1]), point->incoming);
    bool faces = dot3(across, point->incoming) >= 0.0f;
    point->face_normal = faces ? across : -across;
    point->front = faces != winding_is_reversed(point);
    point->normal = triangle_normal(point, weights);
    shader_point_clear(kg, point, point->front);
}

/* How far above the triangle the curved surface of its normals lies, on the side of `incoming`: each corner
 * lifts the point onto its own tangent plane (Hanika 2021, "Hacking the shadow terminator"). */
INLINE float3 smooth_surface_offset(const ShaderPoint *point) {
    float2 weights = point->barycentric;
    float3 from_first = point->edges[0] * weights.x + point->edges[1] * weights.y, offset = FLOAT3(0.0f);
    NO_UNROLL for (uint32_t corner = 0; corner < 3; corner++) {
        float2 place = corner_place(corner);
        float3 normal = triangle_normal(point, place);
        float depth = dot3(point->edges[0] * place.x + point->edges[1] * place.y - from_first, normal);
        offset += normal * (corner_weight(point, corner) * maxf(depth, 0.0f));
    }
    return offset;
}
