/* The value of a grid of voxels at a point, blended as Blender's materials ask: along straight lines, or by a
 * cubic B-spline. */
#pragma once

#include "kernels/grid/layout.h"
#include "kernels/maths.h"

INLINE GLOBAL const float4 *grid_row(GLOBAL const VoxelGrid *grid, uint32_t entry) {
    return (GLOBAL const float4 *)grid + (entry & ~GRID_CHILD);
}

/* Which of a node's entries holds the voxel. The two logarithms are of the node's side and of an entry's. */
INLINE uint32_t grid_slot(uint3 voxel, uint32_t node_log, uint32_t entry_log) {
    uint32_t bits = node_log - entry_log, mask = (1u << bits) - 1;
    return ((voxel.x >> entry_log & mask) << bits | (voxel.y >> entry_log & mask)) << bits |
           (voxel.z >> entry_log & mask);
}

INLINE uint32_t grid_descend(GLOBAL const VoxelGrid *grid, uint32_t entry, uint32_t slot) {
    return entry & GRID_CHILD ? ((GLOBAL const uint32_t *)grid_row(grid, entry))[slot] : entry;
}

/* The entry of the leaf or the tile that holds the voxel. A negative coordinate has wrapped past the size. */
INLINE uint32_t grid_find(GLOBAL const VoxelGrid *grid, uint3 voxel) {
    if (voxel.x >= grid->size[0] || voxel.y >= grid->size[1] || voxel.z >= grid->size[2])
        return 0;
    uint32_t slot = ((voxel.x >> GRID_UPPER_LOG) * grid->root_size[1] + (voxel.y >> GRID_UPPER_LOG)) *
                        grid->root_size[2] +
                    (voxel.z >> GRID_UPPER_LOG);
    uint32_t entry = ((GLOBAL const uint32_t *)(grid + 1))[slot];
    entry = grid_descend(grid, entry, grid_slot(voxel, GRID_UPPER_LOG, GRID_LOWER_LOG));
    return grid_descend(grid, entry, grid_slot(voxel, GRID_LOWER_LOG, GRID_LEAF_LOG));
}

INLINE float4 grid_voxel(GLOBAL const VoxelGrid *grid, uint32_t entry, uint3 voxel) {
    GLOBAL const float4 *row = grid_row(grid, entry);
    if (!(entry & GRID_CHILD))
        return *row;
    uint32_t slot = grid_slot(voxel, GRID_LEAF_LOG, 0), width = grid->width;
    if (grid->flags & GRID_QUANTISED) {
        uint32_t code = ((GLOBAL const uint32_t *)(row + 1))[slot / 2] >> slot % 2 * 16 & 0xffffu;
        return FLOAT4(FLOAT3(row->x + row->y * (float)code), 1.0f);
    }
    GLOBAL const float *values = (GLOBAL const float *)row + slot * width;
    return FLOAT4(width == 1 ? FLOAT3(values[0]) : VECTOR(values), width == 4 ? values[3] : 1.0f);
}

/* Of one of the `count` voxels along an axis, which are 2 or 4, at that fraction of the way between the
 * middle two. */
INLINE float grid_weight(float fraction, uint32_t tap, uint32_t count) {
    float t = 2 * tap < count ? 1.0f - fraction : fraction;
    if (count == 2)
        return t;
    return (tap == 0 || tap == 3 ? t * t * t : 1.0f + 3.0f * t * (1.0f + t * (1.0f - t))) * (1.0f / 6.0f);
}

/* Brings a coordinate near enough to the grid to fit an integer. No tap reaches it from 4 voxels away. */
INLINE float grid_coordinate(GLOBAL const VoxelGrid *grid, uint32_t axis, float3 position) {
    float along = dot3(VECTOR(grid->to_voxel[axis]), position) + grid->to_voxel[axis][3];
    return clampf(along, -4.0f, (float)grid->size[axis] + 4.0f);
}

/* `position` is in object space. One loop serves both blends, since a GPU inlines this at every use, and it
 * goes down the tree only where a tap lies in another leaf than the last. */
OUTLINE float4 grid_lookup(GLOBAL const VoxelGrid *grid, float3 position) {
    float3 place = FLOAT3(grid_coordinate(grid, 0, position), grid_coordinate(grid, 1, position),
                          grid_coordinate(grid, 2, position));
    float3 below = FLOAT3(fast_floor(place.x), fast_floor(place.y), fast_floor(place.z)),
           fraction = place - below;
    uint32_t bits = grid->flags & GRID_CUBIC ? 2 : 1, count = 1u << bits, entry = 0;
    uint3 first = UINT3((uint32_t)(int)below.x, (uint32_t)(int)below.y, (uint32_t)(int)below.z) - (bits - 1);
    uint3 last = first;
    float4 sum = FLOAT4(0.0f);
    NO_UNROLL for (uint32_t index = 0; index < count * count * count; index++) {
        uint3 tap = UINT3(index >> 2 * bits, index >> bits & (count - 1), index & (count - 1)),
              voxel = first + tap;
        if (!index || ((voxel.x ^ last.x) | (voxel.y ^ last.y) | (voxel.z ^ last.z)) >> GRID_LEAF_LOG)
            entry = grid_find(grid, voxel);
        last = voxel;
        sum += grid_voxel(grid, entry, voxel) *
               (grid_weight(fraction.x, tap.x, count) * grid_weight(fraction.y, tap.y, count) *
                grid_weight(fraction.z, tap.z, count));
    }
    return sum;
}
