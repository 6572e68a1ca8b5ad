/* Rays that start on a surface itself, as Cycles' do.
 *
 * Such a ray skips the triangle that it left. Another in the very same plane is hit at once, or missed where
 * rounding has put the origin above it, so surfaces that coincide shadow each other. That is part of the
 * picture that a .blend's maker sees. */
#pragma once

#include "kernels/maths.h"

/* Stands for a distance of 0, which is not beyond a ray's start. It is far from being flushed to zero. */
#define TOUCHING 0x1p-100f

/* The triangle test rounds a distance by up to this part of the corners' own, for all but grazing rays. */
#define DISTANCE_ROUNDING 0x1p-17f

/* Mends the distance `t` of a triangle that the ray crosses within rounding of its origin, by the triangle's
 * plane: that gives exactly 0 in a plane across an axis. The corners are relative to the origin, and `along`
 * is the direction over its length squared. */
INLINE float distance_near_origin(float t, float3 along, float3 a, float3 b, float3 c) {
    float reach = max_component(maxf3(fabs(a), maxf3(fabs(b), fabs(c))));
    if (!(fabs(t) < DISTANCE_ROUNDING * reach * max_component(fabs(along))))
        return t;
    float3 across = cross3(b - a, c - a);
    float height = dot3(across, a);
    return height == 0.0f ? TOUCHING : height * dot3(along, along) * reciprocal(dot3(across, along));
}

/* Whether a ray that starts within `margin` of a place on a triangle crosses its plane inside it, so that it
 * can hit no neighbour. `cosine` is that of the ray to the triangle's normal. */
INLINE bool leaves_within_triangle(float3 first_edge, float3 second_edge, float2 barycentric, float margin,
                                   float cosine) {
    float3 across = cross3(first_edge, second_edge), third_edge = second_edge - first_edge;
    float3 weights = FLOAT3(1.0f - barycentric.x - barycentric.y, barycentric.x, barycentric.y);
    float3 lengths =
        FLOAT3(dot3(third_edge, third_edge), dot3(second_edge, second_edge), dot3(first_edge, first_edge));
    /* A corner's weight times twice the area is the distance from the edge opposite, times its length. */
    float3 room = weights * weights * (dot3(across, across) * square(cosine)) - lengths * square(margin);
    return max_component(-room) < 0.0f;
}
