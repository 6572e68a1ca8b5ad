/* The node_hits() of kernels/bvh/node.h for a CPU, which tests a node's eight boxes in one vector. */
#pragma once

#include "kernels/bvh/slabs.h"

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
    /* `low` and `high` are 24 bytes each, from byte 32 on. The ray enters by `low` on an axis where it rises.
     */
    uint32_t x = ray.inverse.x < 0.0f ? 24 : 0, y = ray.inverse.y < 0.0f ? 24 : 0,
             z = ray.inverse.z < 0.0f ? 24 : 0;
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
