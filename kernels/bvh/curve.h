/* A ray against a stretch of a strand, or a sphere. kernels/curve_data.h has the layouts.
 *
 * Each piece is tested in the ray's own frame, where the ray is the z axis (Nakamaru and Ohno 2002, "Ray
 * tracing for curves primitive"). As in Cycles, only the outside of a round shape is ever hit. */
#pragma once

#include "kernels/bvh/slabs.h"
#include "kernels/bvh/triangle.h"
#include "kernels/curve_data.h"
#include "kernels/material/attributes.h"

INLINE bool is_strand_id(uint32_t id) {
    return id >= STRAND_ID;
}

/* The segment that lies so many segments along a strand. */
INLINE uint32_t strand_segment(GLOBAL const Strand *strand, float along) {
    return min((uint32_t)along, max(strand->segment_count, 1u) - 1);
}

/* For a standard surface. Its colours are read as those of a triangle's first edge. */
INLINE SurfacePoint strand_surface_point(GLOBAL const Strand *strand, float along) {
    uint32_t segment = strand_segment(strand, along);
    SurfacePoint point = {strand->surface, strand->attributes, FLOAT2(along - (float)segment, 0.0f)};
    point.attributes += strand->surface & SURFACE_COLOURS ? strand->first_point + segment : 0;
    return point;
}

/* Curves need distances across the ray, so their x and y are unit vectors that are square to it. */
INLINE Shear frame_across(float3 direction) {
    float3 unit = normalize_or(direction, FLOAT3(0.0f, 0.0f, 1.0f));
    Basis basis = basis_around(unit);
    Shear frame = {basis.x, basis.y, unit * reciprocal(dot3(unit, direction))};
    return frame;
}

INLINE float high_half(uint32_t word) {
    return uint_as_float(word & 0xffff0000u);
}
INLINE float low_half(uint32_t word) {
    return uint_as_float(word << 16);
}

/* A vector along a CurveNode's axes. */
INLINE float3 to_node_axes(uint4 axes, float3 v) {
    return FLOAT3(high_half(axes.x) * v.x + low_half(axes.x) * v.y,
                  dot3(FLOAT3(high_half(axes.y), low_half(axes.y), high_half(axes.z)), v),
                  dot3(FLOAT3(low_half(axes.z), high_half(axes.w), low_half(axes.w)), v));
}

/* The ray as a CurveNode's boxes see it. It keeps its octant, by which the children were put in order. The
 * margin covers the rounding of this turn and of a piece's test; the host pads boxes for their share of it.
 */
INLINE BoxRay box_ray_in_node(BoxRay ray, Shear frame, uint4 axes) {
    float3 direction = frame.along * reciprocal(dot3(frame.along, frame.along));
    BoxRay turned = box_ray(to_node_axes(axes, ray.origin), to_node_axes(axes, direction));
    turned.octant = ray.octant;
    turned.margin = 0x1p-19f * max_component(fabs(ray.origin));
    return turned;
}

/* A segment's position and radius, as the coefficients of a polynomial in u, which runs from 0 to 1. */
typedef struct Cubic {
    float4 start, linear, quadratic, cubic;
} Cubic;

/* `points` are the segment's two. At a strand's end, its last point stands in for the one beyond. */
INLINE Cubic segment_cubic(GLOBAL const float4 *points, uint32_t shape, bool is_first, bool is_last) {
    float4 from = points[0], chord = points[1] - from;
    float4 leaving = 0.5f * (points[1] - points[is_first ? 0 : -1]),
           arriving = 0.5f * (points[is_last ? 1 : 2] - from);
    if (shape == STRAND_POLYLINE)
        leaving = arriving = chord;
    float4 cubic = leaving + arriving - 2.0f * chord;
    Cubic result = {from, leaving, chord - leaving - cubic, cubic};
    return result;
}

INLINE float4 cubic_at(Cubic cubic, float u) {
    float4 point = cubic.start + u * (cubic.linear + u * (cubic.quadratic + u * cubic.cubic));
    return FLOAT4(point.xyz, maxf(point.w, 0.0f));
}

INLINE float3 cubic_derivative(Cubic cubic, float u) {
    return cubic.linear.xyz + u * (2.0f * cubic.quadratic.xyz + (3.0f * u) * cubic.cubic.xyz);
}

/* A ray as curves see it. */
typedef struct CurveRay {
    float3 origin;
    Shear frame;
    float start, end;
} CurveRay;

typedef struct CurveHit {
    float t;
    float u;      /* along the segment */
    float across; /* on a ribbon, from -1 to 1; on a round shape, the bits of the packed normal */
} CurveHit;

INLINE float dot2(float2 a, float2 b) {
    return a.x * b.x + a.y * b.y;
}
INLINE float cross2(float2 a, float2 b) {
    return a.x * b.y - a.y * b.x;
}

INLINE float2 across_ray(const CurveRay *ray, float3 v) {
    return FLOAT2(dot3(v, ray->frame.x), dot3(v, ray->frame.y));
}

/* The ray's t for each unit of length. */
INLINE float t_per_length(const CurveRay *ray) {
    return fast_sqrt(dot3(ray->frame.along, ray->frame.along));
}

/* A sphere of a piece, in the ray's frame. */
typedef struct Knot {
    float2 across;
    float t, radius;
} Knot;

INLINE Knot knot_seen(const CurveRay *ray, float4 point) {
    float3 offset = point.xyz - ray->origin;
    Knot knot = {across_ray(ray, offset), dot3(offset, ray->frame.along), point.w};
    return knot;
}

INLINE Knot knot_between(Knot a, Knot b, float share) {
    Knot knot = {a.across + (b.across - a.across) * share, lerp(a.t, b.t, share),
                 lerp(a.radius, b.radius, share)};
    return knot;
}

/* Sets `t` and `across`. */
INLINE bool sphere_intersect(const CurveRay *ray, Knot sphere, CurveHit *found) {
    float depth_squared = square(sphere.radius) - dot2(sphere.across, sphere.across);
    if (!(depth_squared > 0.0f))
        return false;
    float depth = fast_sqrt(depth_squared);
    float3 inward = ray->frame.x * sphere.across.x + ray->frame.y * sphere.across.y +
                    cross3(ray->frame.x, ray->frame.y) * depth;
    found->t = sphere.t - depth * t_per_length(ray);
    found->across = uint_as_float(direction_pack(-inward));
    return true;
}

/* Which of the spheres between a and b the ray enters first. With q(s) = radius^2 - across^2, a quadratic, it
 * enters sphere s at z(s) - sqrt(q(s)), which is convex and least where q'(s) = 2 z' sqrt(q). */
INLINE float first_sphere(const CurveRay *ray, Knot a, Knot b) {
    float2 way = b.across - a.across;
    float rise = (b.t - a.t) * reciprocal(t_per_length(ray)), growth = b.radius - a.radius;
    float quadratic = square(growth) - dot2(way, way), linear = a.radius * growth - dot2(a.across, way);
    /* One end holds the other, or hides all the rest from the ray. */
    if (square(rise) <= quadratic || (quadratic >= 0.0f && rise * growth <= 0.0f))
        return (float)(growth != 0.0f ? growth > 0.0f : rise < 0.0f);
    /* Written so that a long thin piece loses nothing to cancellation. */
    float2 spread = a.across * growth - way * a.radius;
    float discriminant = dot2(spread, spread) - square(cross2(a.across, way));
    float depth = safe_sqrt(discriminant * reciprocal(square(rise) - quadratic));
    return saturate((rise * depth - linear) * reciprocal(quadratic != 0.0f ? quadratic : 1e-30f));
}

/* As in Cycles, a ray passes a ribbon within this many of its radii, since ribbons turn with the ray. */
#define RIBBON_CLEARANCE 2.0f

/* A ribbon's piece is a quadrilateral whose ends are square to the spline, so that neighbours join without a
 * gap. `leaving` and `arriving` are the spline's directions there, and `share` is nearest to the ray. */
INLINE bool ribbon_intersect(const CurveRay *ray, Knot a, Knot b, float2 leaving, float2 arriving,
                             float share, CurveHit *found) {
    float2 way = b.across - a.across;
    if (!(dot2(a.across, leaving) <= 0.0f && dot2(b.across, arriving) > 0.0f))
        return false;
    /* Both of these are times the piece's length. */
    float offset = cross2(way, a.across),
          reach = lerp(a.radius * dot2(way, leaving) * fast_rsqrt(maxf(dot2(leaving, leaving), 1e-36f)),
                       b.radius * dot2(way, arriving) * fast_rsqrt(maxf(dot2(arriving, arriving), 1e-36f)),
                       share);
    if (!(fabs(offset) < reach))
        return false;
    Knot nearest = knot_between(a, b, share);
    found->t = nearest.t;
    found->across = -offset * reciprocal(reach);
    return nearest.t > RIBBON_CLEARANCE * nearest.radius * t_per_length(ray);
}

/* Whether a hit on a round strand lies past the plane that cuts its nearer end off. */
INLINE bool is_beyond_an_end(Cubic cubic, uint32_t segment, const CurveHit *found) {
    float end = found->u < 0.5f ? 0.0f : 1.0f;
    if (!(segment & (end == 0.0f ? ITEM_FIRST : ITEM_LAST)))
        return false;
    float4 sphere = cubic_at(cubic, found->u);
    float3 place =
        sphere.xyz - cubic_at(cubic, end).xyz + direction_unpack(float_as_uint(found->across)) * sphere.w;
    return dot3(place, cubic_derivative(cubic, end)) * (end - 0.5f) > 0.0f;
}

/* The piece from `from` to `to` along the segment whose CurveItem.segment is given. */
INLINE bool piece_intersect(const CurveRay *ray, Cubic cubic, uint32_t segment, float from, float to,
                            CurveHit *found) {
    Knot a = knot_seen(ray, cubic_at(cubic, from)), b = knot_seen(ray, cubic_at(cubic, to));
    float2 way = b.across - a.across;
    float share = saturate(-dot2(a.across, way) * reciprocal(maxf(dot2(way, way), 1e-36f)));
    float2 nearest = a.across + way * share;
    if (!(dot2(nearest, nearest) < square(maxf(a.radius, b.radius))))
        return false;
    uint32_t shape = segment >> ITEM_SHAPE_SHIFT;
    if (shape == STRAND_RIBBON) {
        found->u = lerp(from, to, share);
        return ribbon_intersect(ray, a, b, across_ray(ray, cubic_derivative(cubic, from)),
                                across_ray(ray, cubic_derivative(cubic, to)), share, found);
    }
    share = first_sphere(ray, a, b);
    found->u = lerp(from, to, share);
    return sphere_intersect(ray, knot_between(a, b, share), found) &&
           !(shape == STRAND_ROUND && is_beyond_an_end(cubic, segment, found));
}

/* The nearest hit on any piece that the item touches. `rows` begin at the tree's first Strand. */
INLINE bool curve_item_intersect(CurveRay ray, GLOBAL const float4 *rows, CurveItem item, CurveHit *nearest) {
    GLOBAL const float4 *points = rows + (item.segment & ITEM_ROW_MASK);
    uint32_t shape = item.segment >> ITEM_SHAPE_SHIFT;
    if (shape == STRAND_SPHERE) {
        nearest->u = 0.0f;
        return sphere_intersect(&ray, knot_seen(&ray, points[0]), nearest) && nearest->t > ray.start &&
               nearest->t <= ray.end;
    }
    Cubic cubic = segment_cubic(points, shape, item.segment & ITEM_FIRST, item.segment & ITEM_LAST);
    uint32_t subdivisions = item.stretch >> ITEM_SUBDIVISIONS_SHIFT & ITEM_SUBDIVISIONS_MASK;
    uint32_t which = item.stretch >> ITEM_HALF_SHIFT, halvings = highest_bit(which);
    which ^= 1u << halvings;
    uint32_t piece = which << subdivisions >> halvings, end = (which + 1) << subdivisions >> halvings;
    float step = uint_as_float((127 - subdivisions) << 23); /* 2 to the minus that */
    bool hits = false;
    NO_UNROLL do {
        CurveHit found;
        float from = (float)piece * step;
        if (piece_intersect(&ray, cubic, item.segment, from, from + step, &found) && found.t > ray.start &&
            found.t <= ray.end) {
            *nearest = found;
            ray.end = found.t;
            hits = true;
        }
    }
    while (++piece < end)
        ;
    return hits;
}
