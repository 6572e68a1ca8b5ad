/* A ray as the boxes of a BvhNode see it. A box is the space between two planes on each axis, its slabs, and
 * a plane is a byte on the node's grid. */
#pragma once

#include "kernels/maths.h"
#include "kernels/scene_data.h"

typedef struct BoxRay {
    float3 origin, inverse;
    uint32_t octant; /* a bit for each axis along which it rises, repeated in every byte */
    float margin;    /* how far it may lie from the true ray, where it has been turned */
} BoxRay;

INLINE float safe_inverse(float x, float smallest) {
    return reciprocal(fabs(x) > smallest ? x : x < 0.0f ? -smallest : smallest);
}

/* A direction along an axis is tilted by far less than a float can tell, so that no slab gives 0 times
 * infinity. */
INLINE BoxRay box_ray(float3 origin, float3 direction) {
    float smallest = max_component(fabs(direction)) * 1e-12f;
    BoxRay ray = {origin, FLOAT3(safe_inverse(direction.x, smallest), safe_inverse(direction.y, smallest),
                                 safe_inverse(direction.z, smallest))};
    ray.octant = (direction.x < 0.0f ? 0 : 0x01010101u) | (direction.y < 0.0f ? 0 : 0x02020202u) |
                 (direction.z < 0.0f ? 0 : 0x04040404u);
    return ray;
}

/* The plane at byte q of an axis is met at q * step + near, or at the latest at q * step + far. */
typedef struct Slabs {
    float3 step, near, far;
} Slabs;

/* `head` is the node's first 16 bytes, and `bias` what the caller adds to each plane's byte. */
INLINE Slabs node_slabs(uint4 head, BoxRay ray, float bias) {
    float3 origin = FLOAT3(uint_as_float(head.x), uint_as_float(head.y), uint_as_float(head.z));
    float3 cell = FLOAT3(uint_as_float((head.w & 0xffu) << 23), uint_as_float((head.w & 0xff00u) << 15),
                         uint_as_float((head.w & 0xff0000u) << 7));
    float3 step = cell * ray.inverse, start = (origin - ray.origin) * ray.inverse;
    /* The slabs are widened by more than the rounding of the sums that follow, which a bias of 2^16 coarsens.
     */
    float3 slack = fabs(step) * 0x1p-6f + fabs(start) * 0x1p-20f;
    if (ray.margin > 0.0f)
        slack += fabs(ray.inverse) * ray.margin;
    start -= bias * step;
    Slabs slabs = {step, start - slack, start + slack};
    return slabs;
}
