/* A ray against the eight boxes of a BvhNode.
 *
 * The answer is a word of hits: the low 24 bits name items, from first_item on, and the top 8 inner children,
 * placed so that the highest bit is the nearest. Rounding may add a hit but never loses one. */
#pragma once

#include "kernels/bvh/slabs.h"

#define ITEM_HITS 0x00ffffffu

#ifdef TARGET_CPU
#include "kernels/opencl/node_cpu.h"
#else

/* Four meta bytes at once: where in the word of hits each child's bits go. */
INLINE uint32_t hit_positions(uint32_t meta, uint32_t octant) {
    uint32_t inner = (meta & meta << 1 & 0x10101010u) >> 4;
    return (meta ^ (octant & inner * 7u)) & 0x1f1f1f1fu;
}

/* Distances are compared as integers, of which some GPUs take the minimum of three at once. That orders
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
