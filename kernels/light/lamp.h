/* The light of one lamp that has a shape: along a direction that is sampled toward it, and along any ray. */
#pragma once

#include "kernels/globals.h"
#include "kernels/light/lamp_data.h"
#include "kernels/sample/warp.h"

/* A way from a point to a lamp. */
typedef struct LampRay {
    float3 direction;
    float distance; /* 0 where it gives no light */
    float share;    /* of the lamp's intensity: the radiance, or for a sample the radiance over the pdf */
    float pdf;      /* over directions */
} LampRay;

INLINE GLOBAL const Lamp *lamp_at(const KernelGlobals *kg, uint32_t index) {
    return (GLOBAL const Lamp *)PAGE_AT(kg, PAGE_LIGHTS, kg->scene->lights.lamps) + index;
}

INLINE Basis lamp_axes(GLOBAL const Lamp *lamp) {
    Basis axes = {VECTOR(lamp->axes[0]), VECTOR(lamp->axes[1]), VECTOR(lamp->axes[2])};
    return axes;
}

INLINE bool lamp_is_flat(GLOBAL const Lamp *lamp) {
    return lamp->shape == LAMP_RECTANGLE || lamp->shape == LAMP_ELLIPSE;
}

/* ---- Points and spots ---- */

/* `direction` leads to the lamp. */
INLINE float spot_fade(GLOBAL const Lamp *lamp, float3 direction) {
    if (!(lamp->flags & LAMP_SPOT))
        return 1.0f;
    float t = saturate((normalize3(to_basis(lamp_axes(lamp), -direction)).z - lamp->edge) * lamp->gain);
    return t * t * (3.0f - 2.0f * t);
}

/* `depth` is the distance to the disc's centre. */
INLINE float disc_pdf(GLOBAL const Lamp *lamp, float distance, float depth) {
    return lamp->inverse_area * square(distance) * (distance * reciprocal(depth));
}

INLINE LampRay disc_sample(GLOBAL const Lamp *lamp, float3 toward, float2 u) {
    float depth = fast_sqrt(maxf(dot3(toward, toward), 1e-24f));
    Basis facing = basis_around(normalize_or(toward, FLOAT3(0.0f, 1.0f, 0.0f)));
    float3 path = from_basis(facing, FLOAT3(lamp->radius * warp_to_disk(u), depth));
    float inverse = fast_rsqrt(dot3(path, path)), distance = reciprocal(inverse);
    LampRay ray = {path * inverse, distance, depth * inverse * square(inverse),
                   disc_pdf(lamp, distance, depth)};
    ray.share *= spot_fade(lamp, ray.direction);
    return ray;
}

INLINE LampRay disc_meet(GLOBAL const Lamp *lamp, float3 toward, float3 direction) {
    LampRay ray = {direction, 0.0f, 0.0f, 0.0f};
    float along = dot3(toward, direction), depth_squared = dot3(toward, toward);
    float3 across = cross3(toward, direction);
    if (along <= 0.0f || dot3(across, across) * depth_squared >= square(lamp->radius * along))
        return ray;
    ray.distance = depth_squared * reciprocal(along);
    ray.share = lamp->inverse_area * spot_fade(lamp, direction);
    ray.pdf = disc_pdf(lamp, ray.distance, fast_sqrt(depth_squared));
    return ray;
}

/* 1 - cos of the cone that a sphere fills. From inside, that is all directions. */
INLINE float sphere_spread(GLOBAL const Lamp *lamp, float3 toward) {
    float distance_squared = dot3(toward, toward), radius_squared = square(lamp->radius);
    if (distance_squared <= radius_squared)
        return 2.0f;
    float sine_squared = radius_squared * reciprocal(distance_squared);
    return sine_squared * reciprocal(1.0f + safe_sqrt(1.0f - sine_squared));
}

/* For a direction that meets the sphere. A spot lights all that is inside it. */
INLINE LampRay sphere_ray(GLOBAL const Lamp *lamp, float3 toward, float3 direction, float spread) {
    float3 across = cross3(toward, direction);
    float half_chord = safe_sqrt(square(lamp->radius) - dot3(across, across));
    bool inside = spread > 1.0f;
    LampRay ray = {direction, maxf(dot3(toward, direction) + (inside ? half_chord : -half_chord), 0.0f),
                   lamp->inverse_area * (inside ? 1.0f : spot_fade(lamp, direction)),
                   reciprocal(2.0f * PI * spread)};
    return ray;
}

INLINE LampRay sphere_sample(GLOBAL const Lamp *lamp, float3 toward, float2 u) {
    float spread = sphere_spread(lamp, toward);
    Basis facing = basis_around(normalize_or(toward, FLOAT3(0.0f, 1.0f, 0.0f)));
    LampRay ray = sphere_ray(lamp, toward, from_basis(facing, warp_to_cone(u, spread)), spread);
    ray.share *= 2.0f * PI * spread;
    return ray;
}

INLINE LampRay sphere_meet(GLOBAL const Lamp *lamp, float3 toward, float3 direction) {
    LampRay none = {direction, 0.0f, 0.0f, 0.0f};
    float3 across = cross3(toward, direction);
    return dot3(across, across) < square(lamp->radius)
               ? sphere_ray(lamp, toward, direction, sphere_spread(lamp, toward))
               : none;
}

/* ---- Rectangles and ellipses ---- */

/* The part of a flat lamp that is sampled from a point, in its own axes and measured from that point. A lamp
 * with a narrow spread lights a point only from a small square before it. */
typedef struct LampWindow {
    float2 centre, half_size;
    float2 lamp_centre;
    float depth; /* above 0 on the side that the lamp lights */
    bool is_round;
    float area;
} LampWindow;

INLINE LampWindow lamp_window(GLOBAL const Lamp *lamp, float3 toward) {
    float3 own = to_basis(lamp_axes(lamp), toward);
    float2 half_size = FLOAT2(lamp->half_size[0], lamp->half_size[1]);
    LampWindow window = {own.xy, half_size, own.xy, -own.z, lamp->shape == LAMP_ELLIPSE, 0.0f};
    window.area = (window.is_round ? PI : 4.0f) * half_size.x * half_size.y;
    if (lamp->gain == 0.0f)
        return window;
    float reach = window.depth * lamp->edge;
    float2 low = FLOAT2(maxf(own.x - half_size.x, -reach), maxf(own.y - half_size.y, -reach)),
           high = FLOAT2(minf(own.x + half_size.x, reach), minf(own.y + half_size.y, reach));
    float area = maxf(high.x - low.x, 0.0f) * maxf(high.y - low.y, 0.0f);
    LampWindow narrowed = {(low + high) * 0.5f, (high - low) * 0.5f, own.xy, window.depth, false, area};
    return area < window.area ? narrowed : window;
}

/* `place` is on the lamp's plane, as the window measures it. */
INLINE LampRay flat_ray(GLOBAL const Lamp *lamp, LampWindow window, float2 place, float3 direction) {
    LampRay ray = {direction, 0.0f, 0.0f, 0.0f};
    float x = (place.x - window.lamp_centre.x) * reciprocal(lamp->half_size[0]),
          y = (place.y - window.lamp_centre.y) * reciprocal(lamp->half_size[1]);
    float aside = square(place.x) + square(place.y);
    float fade =
        lamp->gain == 0.0f ? 1.0f : (lamp->edge - fast_sqrt(aside) * reciprocal(window.depth)) * lamp->gain;
    if (fade <= 0.0f || (lamp->shape == LAMP_ELLIPSE ? x * x + y * y : maxf(fabs(x), fabs(y))) > 1.0f)
        return ray;
    ray.distance = fast_sqrt(aside + square(window.depth));
    ray.share = lamp->inverse_area * fade;
    ray.pdf = square(ray.distance) * ray.distance * reciprocal(window.depth * window.area);
    return ray;
}

INLINE LampRay flat_sample(GLOBAL const Lamp *lamp, float3 toward, float2 u) {
    LampWindow window = lamp_window(lamp, toward);
    LampRay ray = {toward, 0.0f, 0.0f, 0.0f};
    if (window.depth <= 0.0f || window.area <= 0.0f)
        return ray;
    float2 place = window.centre + window.half_size * (window.is_round ? warp_to_disk(u) : u * 2.0f - 1.0f);
    ray =
        flat_ray(lamp, window, place, normalize3(from_basis(lamp_axes(lamp), FLOAT3(place, -window.depth))));
    ray.share *= reciprocal(maxf(ray.pdf, 1e-30f));
    return ray;
}

INLINE LampRay flat_meet(GLOBAL const Lamp *lamp, float3 toward, float3 direction) {
    LampWindow window = lamp_window(lamp, toward);
    LampRay none = {direction, 0.0f, 0.0f, 0.0f};
    float3 own = to_basis(lamp_axes(lamp), direction);
    if (window.depth <= 0.0f || window.area <= 0.0f || own.z > -1e-9f)
        return none;
    return flat_ray(lamp, window, own.xy * (window.depth * reciprocal(-own.z)), direction);
}

/* ---- Any ---- */

INLINE bool distant_lamp_covers(GLOBAL const Lamp *lamp, float3 direction) {
    float3 apart = direction - VECTOR(lamp->position);
    return dot3(apart, apart) < 2.0f * lamp->radius;
}

INLINE float distant_lamp_pdf(GLOBAL const Lamp *lamp) {
    return lamp->radius > 0.0f ? reciprocal(2.0f * PI * lamp->radius) : 0.0f;
}

/* These two are for a lamp that is not distant. */
OUTLINE LampRay lamp_sample(GLOBAL const Lamp *lamp, float3 position, float2 u) {
    float3 toward = VECTOR(lamp->position) - position;
    if (lamp_is_flat(lamp))
        return flat_sample(lamp, toward, u);
    return lamp->shape == LAMP_SPHERE ? sphere_sample(lamp, toward, u) : disc_sample(lamp, toward, u);
}

OUTLINE LampRay lamp_meet(GLOBAL const Lamp *lamp, float3 position, float3 direction) {
    float3 toward = VECTOR(lamp->position) - position;
    if (lamp_is_flat(lamp))
        return flat_meet(lamp, toward, direction);
    return lamp->shape == LAMP_SPHERE ? sphere_meet(lamp, toward, direction)
                                      : disc_meet(lamp, toward, direction);
}
