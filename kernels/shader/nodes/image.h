/* Images. */
#pragma once

#include "kernels/shader/image_lookup.h"

/* For the projections that take one lookup. The round ones wrap the unit cube's middle. */
INLINE float2 projected_place(float3 vector, uint32_t projection) {
    if (projection == PROJECTION_FLAT)
        return vector.xy;
    float3 from_middle = 2.0f * vector - 1.0f;
    float radius = fast_sqrt(square(from_middle.x) + square(from_middle.y));
    float u = radius > 0.0f ? 0.5f - fast_atan2(from_middle.x, from_middle.y) * (0.5f / PI) : 0.0f;
    if (projection == PROJECTION_TUBE)
        return FLOAT2(u, radius > 0.0f ? vector.z : 0.0f);
    return FLOAT2(u, 1.0f - fast_atan2(radius, from_middle.z) * (1.0f / PI));
}

/* The share of the first of two sides of a box. `blend` is the part of the way from one to the other over
 * which that falls from 1 to 0. */
INLINE float side_share(float first, float second, float blend) {
    return saturate(0.5f + (first / maxf(first + second, 1e-30f) - 0.5f) / maxf(blend, 1e-6f));
}

/* How much each pair of a box's sides shows. As a point in a triangle, the normal's size along each axis lies
 * near a corner, where one shows; along an edge, where two do; or in the middle. */
INLINE float3 box_weights(float3 normal, float blend) {
    float3 size = fabs(normal);
    size *= reciprocal(maxf(size.x + size.y + size.z, 1e-30f));
    float3 over_next = FLOAT3(side_share(size.x, size.y, blend), side_share(size.y, size.z, blend),
                              side_share(size.z, size.x, blend));
    float3 alone = over_next * (1.0f - over_next.zxy);
    if (max_component(alone) >= 1.0f || blend <= 0.0f)
        return alone.x >= max_component(alone)
                   ? FLOAT3(1.0f, 0.0f, 0.0f)
                   : FLOAT3(0.0f, (float)(alone.y >= alone.z), (float)(alone.y < alone.z));
    float margin = 0.5f * (1.0f - blend);
    float3 middle = (size - margin * (1.0f - size)) / blend;
    if (middle.z < 0.0f)
        return FLOAT3(over_next.x, 1.0f - over_next.x, 0.0f);
    if (middle.x < 0.0f)
        return FLOAT3(0.0f, over_next.y, 1.0f - over_next.y);
    return middle.y < 0.0f ? FLOAT3(1.0f - over_next.z, 0.0f, over_next.z) : middle;
}

/* The image is the right way round from outside the box. */
INLINE float2 box_place(float3 vector, float3 normal, uint32_t axis) {
    if (axis == 0)
        return FLOAT2(normal.x < 0.0f ? 1.0f - vector.y : vector.y, vector.z);
    if (axis == 1)
        return FLOAT2(normal.y > 0.0f ? 1.0f - vector.x : vector.x, vector.z);
    return FLOAT2(normal.z > 0.0f ? 1.0f - vector.y : vector.y, vector.x);
}

NODE_FUNCTION(image_texture) {
    bool boxed = in->projection == PROJECTION_BOX;
    float3 normal = boxed ? normal_to_object(point, point->normal) : FLOAT3(0.0f);
    float3 weights = boxed ? box_weights(normal, in->projection_blend) : FLOAT3(1.0f, 0.0f, 0.0f);
    float4 sum = FLOAT4(0.0f);
    NO_UNROLL for (uint32_t axis = 0; axis < (boxed ? 3u : 1u); axis++) {
        float weight = axis == 0 ? weights.x : axis == 1 ? weights.y : weights.z;
        float2 uv = boxed ? box_place(in->vector, normal, axis) : projected_place(in->vector, in->projection);
        if (weight > 0.0f)
            sum +=
                image_lookup(kg, in->image, uv, in->interpolation, in->extension, in->wants_alpha) * weight;
    }
    out->color = sum.xyz;
    out->alpha = sum.w;
}
