/* What varies across a triangle. scene_data.h gives the layout. */
#pragma once

#include "kernels/globals.h"

/* A place on a triangle. */
typedef struct SurfacePoint {
    uint32_t surface;
    Ref attributes;
    float2 barycentric; /* of the second and third corners */
} SurfacePoint;

#define INTERPOLATE(point, a, b, c) \
    ((a) + ((b) - (a)) * (point).barycentric.x + ((c) - (a)) * (point).barycentric.y)

/* The row at which UV set `set` begins, or would. */
INLINE GLOBAL const float4 *rows_from_uv_set(const KernelGlobals *kg, SurfacePoint point, uint32_t set) {
    uint32_t sets_before = count_bits(point.surface >> SURFACE_UV_SHIFT & ((1u << set) - 1));
    return (GLOBAL const float4 *)scene_at(kg, point.attributes) + 1 + 2 * sets_before;
}

INLINE float2 surface_uv(const KernelGlobals *kg, SurfacePoint point, uint32_t set) {
    if (!(point.surface >> (SURFACE_UV_SHIFT + set) & 1))
        return FLOAT2(0.0f);
    GLOBAL const float4 *rows = rows_from_uv_set(kg, point, set);
    float4 first = rows[0];
    return INTERPOLATE(point, first.xy, first.zw, rows[1].xy);
}

/* Not of unit length. */
INLINE float3 surface_direction(SurfacePoint point, uint4 packed) {
    float3 a = direction_unpack(packed.x);
    return INTERPOLATE(point, a, direction_unpack(packed.y), direction_unpack(packed.z));
}

/* The surface word must say that there are tangents. */
INLINE float4 surface_tangent(const KernelGlobals *kg, SurfacePoint point) {
    uint4 packed = *(GLOBAL const uint4 *)rows_from_uv_set(kg, point, UV_SET_COUNT);
    return FLOAT4(surface_direction(point, packed), uint_as_float(packed.w));
}

INLINE float4 surface_colour(const KernelGlobals *kg, SurfacePoint point) {
    if (!(point.surface & SURFACE_COLOURS))
        return FLOAT4(1.0f);
    GLOBAL const float4 *rows =
        rows_from_uv_set(kg, point, UV_SET_COUNT) + (point.surface & SURFACE_TANGENTS ? 1 : 0);
    return INTERPOLATE(point, rows[0], rows[1], rows[2]);
}
