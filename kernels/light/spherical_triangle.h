/* Samples a triangle evenly over the solid angle that it fills (Arvo 1995, "Stratified sampling of spherical
 * triangles", in the form of Peters 2021, "BRDF importance sampling for polygonal lights").
 *
 * Samples by area are very bright where they fall close to the receiver. That is noise, and a clamp takes
 * more from them than from Cycles', which are by solid angle there. */
#pragma once

#include "kernels/maths.h"

/* In steradians. A smaller triangle would be lost in the rounding of its corners' directions. */
#define MIN_SPHERICAL_AREA 2e-3f

typedef struct SphericalTriangle {
    float3 a, b, c; /* unit vectors */
    float volume;   /* of the box that they span */
    float area;     /* 0 where it is better sampled by its flat area */
} SphericalTriangle;

/* `corner` leads from the receiver to the first corner. Only a triangle that has an edge longer than the
 * distance to its plane gets an area (Van Oosterom and Strackee 1983, "The solid angle of a plane triangle").
 */
INLINE SphericalTriangle spherical_triangle(float3 corner, float3 first_edge, float3 second_edge) {
    SphericalTriangle seen = {corner, corner, corner, 0.0f, 0.0f};
    float3 normal = normalize_or(cross3(first_edge, second_edge), FLOAT3(0.0f)),
           third = second_edge - first_edge;
    float longest =
        maxf(maxf(dot3(first_edge, first_edge), dot3(second_edge, second_edge)), dot3(third, third));
    if (!(square(dot3(normal, corner)) < longest))
        return seen;
    seen.a = normalize3(corner);
    seen.b = normalize3(corner + first_edge);
    seen.c = normalize3(corner + second_edge);
    seen.volume = fabs(dot3(seen.a, cross3(seen.b - seen.a, seen.c - seen.a)));
    float area = 2.0f * fast_atan2(seen.volume, 1.0f + dot3(seen.a, seen.b) + dot3(seen.a + seen.b, seen.c));
    seen.area = area > MIN_SPHERICAL_AREA ? area : 0.0f;
    return seen;
}

/* The first number cuts off a share of the area by an arc from `b` to the edge opposite, and the second picks
 * a place along that arc. */
INLINE float3 spherical_triangle_sample(SphericalTriangle seen, float2 u) {
    float2 half_area =
        -circle_point(0.5f + u.x * seen.area * (0.25f / PI)); /* most exact about half a turn */
    float3 mirror = seen.a * (seen.volume * half_area.x - dot3(seen.a + seen.b, seen.c) * half_area.y) +
                    seen.c * ((1.0f + dot3(seen.a, seen.b)) * half_area.y);
    float3 end = reflect(seen.a, normalize_or(mirror, seen.a)), chord = end - seen.b;
    float drop = 0.5f * dot3(chord, chord) * u.y; /* 1 - cos of the angle from `b` */
    float3 along = normalize_or(chord - seen.b * dot3(chord, seen.b), FLOAT3(0.0f));
    return seen.b * (1.0f - drop) + along * safe_sqrt(drop * (2.0f - drop));
}

/* The weights of the second and third corners where a direction from the receiver meets the triangle. */
INLINE float2 barycentric_along(float3 direction, float3 corner, float3 first_edge, float3 second_edge) {
    float3 across = cross3(direction, corner);
    float2 weights = FLOAT2(dot3(across, second_edge), -dot3(across, first_edge)) *
                     -reciprocal(dot3(direction, cross3(first_edge, second_edge)));
    float second = saturate(weights.x);
    return FLOAT2(second, clampf(weights.y, 0.0f, 1.0f - second));
}
