/* The geometry of a hit on a curve or a sphere, in world space. Such a hit's barycentric coordinates are how
 * many segments along its strand it lies, and CurveHit.across. */
#pragma once

#include "kernels/bvh/traversal.h"

typedef struct StrandPoint {
    GLOBAL const Strand *strand;
    float3 position, normal; /* a ribbon has the normal of the round strand that it stands for */
    float3 along;            /* the derivative by u; 0 on a sphere */
    float4 axis;             /* the middle of the strand there, and its radius */
    float radius_scale;      /* of its object: under an uneven scale, along the diagonal */
    uint32_t segment;
    float2 uv; /* along the segment, and across a ribbon */
} StrandPoint;

INLINE bool hit_is_on_strand(const KernelGlobals *kg, Hit hit) {
    return HAS(CURVES) && is_strand_id(((GLOBAL const Triangle *)scene_at(kg, hit.triangle))->id);
}

INLINE GLOBAL const float4 *strand_points(GLOBAL const Strand *strand) {
    return (GLOBAL const float4 *)strand + strand->points;
}

/* Sets `axis` and `along` in the object's space. The axis is that of the piece, on which the ray was tested.
 */
INLINE void strand_follow(StrandPoint *point) {
    GLOBAL const Strand *strand = point->strand;
    GLOBAL const float4 *points = strand_points(strand) + point->segment;
    point->axis = points[0];
    point->along = FLOAT3(0.0f);
    if (strand->shape == STRAND_SPHERE)
        return;
    Cubic cubic = segment_cubic(points, strand->shape, point->segment == 0,
                                point->segment + 1 == strand->segment_count);
    float pieces = (float)(1u << strand->subdivisions), step = reciprocal(pieces);
    float piece = minf(fast_floor(point->uv.x * pieces), pieces - 1.0f);
    point->axis = lerp4(cubic_at(cubic, piece * step), cubic_at(cubic, (piece + 1.0f) * step),
                        point->uv.x * pieces - piece);
    point->along = cubic_derivative(cubic, point->uv.x);
}

/* `direction` is the ray's, in the object's space. */
INLINE void strand_turn_to_ray(StrandPoint *point, float across, float3 direction) {
    float3 tangent = normalize_or(point->along, FLOAT3(0.0f));
    if (point->strand->shape != STRAND_RIBBON) {
        point->normal = direction_unpack(float_as_uint(across));
        point->position = point->axis.xyz + point->normal * point->axis.w;
        /* As in Cycles, a taper does not tilt a round strand's normal. */
        if (point->strand->shape == STRAND_ROUND)
            point->normal -= tangent * dot3(tangent, point->normal);
        return;
    }
    float3 side = normalize_or(cross3(direction, tangent), FLOAT3(0.0f));
    point->uv.y = across;
    point->normal = side * across + cross3(side, tangent) * sine_from_cosine(across);
    point->position = point->axis.xyz + side * (across * point->axis.w);
}

/* `direction` is that of the ray that found the hit. */
INLINE StrandPoint strand_point(const KernelGlobals *kg, Hit hit, float3 direction) {
    StrandPoint point;
    point.strand = scene_at(kg, hit.triangle);
    point.segment = strand_segment(point.strand, hit.barycentric.x);
    point.uv = FLOAT2(hit.barycentric.x - (float)point.segment, 0.0f);
    Affine to_world = object_to_world(kg, hit.object);
    Basis turn = to_world.rows, back = object_from_world(kg, hit.object).rows;
    strand_follow(&point);
    strand_turn_to_ray(&point, hit.barycentric.y, to_basis(back, direction));
    float3 diagonal = to_basis(turn, FLOAT3(1.0f));
    point.radius_scale = fast_sqrt(dot3(diagonal, diagonal) * (1.0f / 3.0f));
    point.axis = FLOAT4(affine_apply(to_world, point.axis.xyz), point.axis.w * point.radius_scale);
    point.position = affine_apply(to_world, point.position);
    /* As in Cycles, a sphere's normal points away from its centre even where a scale has stretched it. */
    point.normal = normalize_or(point.strand->shape == STRAND_SPHERE ? to_basis(turn, point.normal)
                                                                     : from_basis(back, point.normal),
                                -direction);
    point.along = to_basis(turn, point.along);
    return point;
}
