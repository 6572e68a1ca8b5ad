/* A ray against the eight boxes of a BvhNode.
 *
 * The answer is a word of hits: the low 24 bits name items, from first_item on, and the top 8 inner children,
 * placed so that the highest bit is the nearest. Rounding may add a hit but never loses one. */
#pragma once

#include "kernels/maths.h"
#include "kernels/scene_data.h"

#define ITEM_HITS 0x00ffffffu

typedef struct BoxRay {
    float3 origin, inverse;
    uint32_t octant; /* a bit for each axis along which it rises, repeated in every byte */
} BoxRay;

INLINE float safe_inverse(float x, float smallest) {
    return reciprocal(fabs(x) > smallest ? x : x < 0.0f ? -smallest : smallest);
}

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

INLINE Slabs node_slabs(uint4 head, BoxRay ray, float bias) {
    float3 origin = FLOAT3(uint_as_float(head.x), uint_as_float(head.y), uint_as_float(head.z));
    float3 cell = FLOAT3(uint_as_float((head.w & 0xffu) << 23), uint_as_float((head.w & 0xff00u) << 15),
                         uint_as_float((head.w & 0xff0000u) << 7));
    float3 step = cell * ray.inverse, start = (origin - ray.origin) * ray.inverse;
    float3 slack = fabs(step) * 0x1p-6f + fabs(start) * 0x1p-20f;
    start -= bias * step;
    Slabs slabs = {step, start - slack, start + slack};
    return slabs;
}

/* Four meta bytes at once: where in the word of hits each child's bits go. */
INLINE uint32_t hit_positions(uint32_t meta, uint32_t octant) {
    uint32_t inner = (meta & meta << 1 & 0x10101010u) >> 4;
    return (meta ^ (octant & inner * 7u)) & 0x1f1f1f1fu;
}

#ifdef TARGET_CPU

INLINE float8 eight_bytes(GLOBAL const uint8_t *bytes) {
    return __builtin_convertvector(*(GLOBAL const uchar8 *)bytes, float8);
}

INLINE float8 max8(float8 a, float8 b) {
    return a > b ? a : b;
}
INLINE float8 min8(float8 a, float8 b) {
    return a < b ? a : b;
}

INLINE uint32_t node_hits(GLOBAL const BvhNode *node, uint4 head, uint4 links, BoxRay ray, float start,
                          float end) {
    Slabs slabs = node_slabs(head, ray, 0.0f);
    uint32_t x = ray.octant & 1 ? 0 : 24, y = ray.octant & 2 ? 0 : 24, z = ray.octant & 4 ? 0 : 24;
    GLOBAL const uint8_t *planes = (GLOBAL const uint8_t *)node + 32;
    float8 enter = max8(max8(eight_bytes(planes + x) * slabs.step.x + slabs.near.x,
                             eight_bytes(planes + 8 + y) * slabs.step.y + slabs.near.y),
                        max8(eight_bytes(planes + 16 + z) * slabs.step.z + slabs.near.z, start));
    float8 leave = min8(min8(eight_bytes(planes + 24 - x) * slabs.step.x + slabs.far.x,
                             eight_bytes(planes + 32 - y) * slabs.step.y + slabs.far.y),
                        min8(eight_bytes(planes + 40 - z) * slabs.step.z + slabs.far.z, end));
    uint8 meta = __builtin_convertvector(*(GLOBAL const uchar8 *)node->meta, uint8);
    uint8 position = (meta ^ (as_uint8((meta & 0x18u) == 0x18u) & ray.octant)) & 0x1fu;
    uint8 hits = (meta >> 5) << position & as_uint8(enter <= leave);
    uint4 four = hits.lo | hits.hi;
    uint2 two = four.lo | four.hi;
    return two.x | two.y;
}

#else

/* Distances are compared as integers, of which some GPUs take the least of three at once. That orders
 * negative ones wrongly, which does not matter: the ray starts at 0 or later. */
INLINE int plane_distance(uint32_t bytes, uint32_t index, float step, float offset) {
    return (int)float_as_uint(fast_fma(biased_byte(bytes, index), step, offset));
}

INLINE uint32_t four_hits(uint32_t meta, uint3 low, uint3 high, Slabs slabs, BoxRay ray, float start,
                          float end) {
    bool x = ray.inverse.x < 0.0f, y = ray.inverse.y < 0.0f, z = ray.inverse.z < 0.0f;
    uint32_t positions = hit_positions(meta, ray.octant), bits = meta >> 5 & 0x07070707u, hits = 0;
    UNROLL for (uint32_t i = 0; i < 4; i++) {
        int enter = max(max(plane_distance(x ? high.x : low.x, i, slabs.step.x, slabs.near.x),
                            plane_distance(y ? high.y : low.y, i, slabs.step.y, slabs.near.y)),
                        plane_distance(z ? high.z : low.z, i, slabs.step.z, slabs.near.z));
        int leave = min(min(plane_distance(x ? low.x : high.x, i, slabs.step.x, slabs.far.x),
                            plane_distance(y ? low.y : high.y, i, slabs.step.y, slabs.far.y)),
                        plane_distance(z ? low.z : high.z, i, slabs.step.z, slabs.far.z));
        uint32_t child = byte_of(bits, i) << byte_of(positions, i);
        if (max(enter, (int)float_as_uint(start)) <= min(leave, (int)float_as_uint(end)))
            hits += child;
    }
    return hits;
}

INLINE uint32_t node_hits(GLOBAL const BvhNode *node, uint4 head, uint4 links, BoxRay ray, float start,
                          float end) {
    GLOBAL const uint4 *rows = (GLOBAL const uint4 *)node;
    uint4 a = rows[2], b = rows[3], c = rows[4];
    Slabs slabs = node_slabs(head, ray, BYTE_BIAS);
    return four_hits(links.z, UINT3(a.xz, b.x), UINT3(b.z, c.xz), slabs, ray, start, end) |
           four_hits(links.w, UINT3(a.yw, b.y), UINT3(b.w, c.yw), slabs, ray, start, end);
}

#endif
