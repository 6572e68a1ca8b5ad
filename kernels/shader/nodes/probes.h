/* The nodes that trace rays of their own. As in Cycles, they find nothing for a shadow ray. */
#pragma once

#include "kernels/material/vertex.h"
#include "kernels/sample/warp.h"
#include "kernels/shader/node.h"
#include "kernels/shader/triangle.h"

/* The first is Blender's own limit on samples. The second bounds the surfaces that one probe looks at. */
enum { MAX_PROBES = 128, MAX_PROBE_HITS = 16 };

INLINE uint32_t probe_count(const ShaderPoint *point, float samples, float reach) {
    bool probes = reach > 0.0f && !(point->ray.kind & (TRACED_SHADOW | TRACED_TO_LIGHT));
    return probes ? (uint32_t)clampf(samples, 0.0f, (float)MAX_PROBES) : 0;
}

/* The probes of one point are stratified among themselves. */
INLINE float2 probe_random(const ShaderPoint *point, uint32_t probe) {
    Sequence sequence = {point->closures.point.seed, probe};
    return sequence_pair(sequence, 0);
}

INLINE Ray probe_ray(float3 origin, float3 direction, float length) {
    Ray ray = {from_graph_axes(origin), from_graph_axes(direction), 0.0f, length, RAY_SCATTERED, 0};
    return ray;
}

/* Finds the next surface along the ray, or the next that is of the point's own instance, and starts the ray
 * from there. Lamps are no surfaces. */
OUTLINE bool probe_next(const KernelGlobals *kg, const ShaderPoint *point, Ray *ray, bool own_only,
                        Hit *hit) {
    NO_UNROLL for (uint32_t met = 0; met < MAX_PROBE_HITS; met++) {
        Traversal walk;
        traverse(kg, &walk, *ray, false);
        *hit = walk.hit;
        if (hit->triangle == HIT_NOTHING)
            return false;
        ray->start = hit->t;
        ShaderTriangle triangle = triangle_of_hit(kg, *hit);
        if (own_only ? hit->shade_class == CLASS_GRAPH && triangle_instance(kg, &triangle) == point->instance
                     : !(triangle.place.surface & SURFACE_LAMP))
            return true;
    }
    return false;
}

NODE_FUNCTION(ambient_occlusion) {
    uint32_t count = probe_count(point, in->samples, in->distance), blocked = 0;
    Basis basis = basis_around(normalize_or(in->inside ? -in->normal : in->normal, point->normal));
    float size = max_component(fabs(point->position) + fabs(point->edges[0]) + fabs(point->edges[1]));
    float margin = rounding_margin(point->face_normal, FLOAT3(2.0f * size), point->edges[0], point->edges[1]);
    NO_UNROLL for (uint32_t probe = 0; probe < count; probe++) {
        float3 direction = from_basis(basis, warp_to_cosine(probe_random(point, probe)));
        float3 lift = point->face_normal * (dot3(direction, point->face_normal) < 0.0f ? -margin : margin);
        Ray ray = probe_ray(point->position + lift, direction, in->distance);
        Hit hit;
        blocked += probe_next(kg, point, &ray, in->only_local, &hit);
    }
    out->ao = count ? 1.0f - (float)blocked / (float)count : 1.0f;
    out->color = in->color * out->ao;
}

/* How much a surface counts in a bevel, by its distance in radii. */
INLINE float bevel_falloff(float distance) {
    float left = maxf(1.0f - distance, 0.0f);
    return left * left * left;
}

/* A distance from the middle of the unit disk, where points fall as densely as bevel_falloff() says. Its
 * distribution is a quintic, which this inverts by halving. */
INLINE float bevel_distance(float u) {
    float x = 0.5f;
    NO_UNROLL for (float step = 0.25f; step > 0x1p-14f; step *= 0.5f) x +=
        x * x * (10.0f + x * (-20.0f + x * (15.0f - 4.0f * x))) < u ? step : -step;
    return x;
}

/* The weighted normals of what one probe finds. It goes through a sphere along one of three axes, half of the
 * time along the face's normal, and the power heuristic weighs those (King and others 2013, "BSSRDF
 * importance sampling"). */
INLINE float3 bevel_probe(const KernelGlobals *kg, const ShaderPoint *point, float radius, float2 u) {
    Basis axes = basis_around(point->face_normal);
    float turn = u.x;
    uint32_t axis = choose(&turn, 0.5f) ? 2 : choose(&turn, 0.5f) ? 1 : 0;
    float distance = bevel_distance(u.y), height = sine_from_cosine(distance);
    float3 start = FLOAT3(circle_point(turn) * distance, height), along = FLOAT3(0.0f, 0.0f, 1.0f);
    start = axis == 2 ? start : axis == 1 ? (float3)start.yzx : (float3)start.zxy;
    along = axis == 2 ? along : axis == 1 ? (float3)along.yzx : (float3)along.zxy;
    Ray ray = probe_ray(point->position + from_basis(axes, start) * radius, -from_basis(axes, along),
                        2.0f * height * radius);
    float3 sum = FLOAT3(0.0f);
    Hit hit;
    NO_UNROLL for (uint32_t met = 0; met < MAX_PROBE_HITS && probe_next(kg, point, &ray, true, &hit); met++) {
        Vertex vertex = vertex_at(kg, hit, ray.direction);
        float3 pdfs = fabs(to_basis(axes, to_graph_axes(vertex.face_normal))) * FLOAT3(0.25f, 0.25f, 0.5f);
        float reach = fast_sqrt(square(distance) + square(height - hit.t / radius));
        float weight = dot3(pdfs, along) / dot3(pdfs, pdfs) * bevel_falloff(reach) / bevel_falloff(distance);
        sum += to_graph_axes(vertex.normal) * (vertex.front == point->front ? weight : -weight);
    }
    return sum;
}

NODE_FUNCTION(bevel) {
    float3 sum = FLOAT3(0.0f);
    NO_UNROLL for (uint32_t probe = 0; probe < probe_count(point, in->samples, in->radius); probe++) sum +=
        bevel_probe(kg, point, in->radius, probe_random(point, probe));
    out->normal = normalize_or(in->normal + normalize_or(sum, point->normal) - point->normal, point->normal);
}
