/* Grids of voxels and of majorants, as the host lays them out. C and OpenCL C both include this file.
 *
 * A grid of voxels is NanoVDB's tree (Museth 2021, "NanoVDB: a GPU-friendly and portable VDB data structure
 * for real-time rendering and simulation"): one block without pointers, in which a root leads to upper nodes
 * of 32 entries each way, those to lower nodes of 16, and those to leaves of 8 voxels. In every node z varies
 * fastest. It has none of NanoVDB's masks and statistics, which a lookup does not read. */
#pragma once

#include "kernels/scene_data.h"

/* The base 2 logarithm of the side of each kind of node, in voxels. */
enum { GRID_LEAF_LOG = 3, GRID_LOWER_LOG = 7, GRID_UPPER_LOG = 12 };

/* An entry of a node counts rows of 16 bytes from the VoxelGrid. With this bit, a node of the next level lies
 * there. Without it, the row is a tile: the value of all that the entry covers. So 0 is the background. */
#define GRID_CHILD 0x80000000u

enum {
    /* A leaf is a row that begins with a minimum and a quantum, and then a code of 16 bits for each voxel, as
     * in NanoVDB's Fp16. Otherwise it is `width` floats for each voxel. */
    GRID_QUANTISED = 1 << 0,
    GRID_CUBIC = 1 << 1,
};

/* The root's entries follow it. */
typedef struct VoxelGrid {
    float background[4];  /* like any tile, spread over four numbers as an AttributeValue is */
    float to_voxel[3][4]; /* from object space; a voxel's value lies at whole numbers */
    uint32_t size[3];     /* in voxels, beyond which all is background */
    uint32_t width;
    uint32_t root_size[3];
    uint32_t flags;
} VoxelGrid;

/* What a medium was seen to have within one cell. */
typedef struct MajorantCell {
    float low, high; /* extinction */
    float emission;  /* the greatest */
    float unused;
} MajorantCell;

/* A box cut into cells, which follow it with z varying fastest. */
typedef struct Majorants {
    float corner[4], scale[4]; /* a point is in cell (point - corner) * scale; the fourth of each is unused */
    uint32_t size[4];
} Majorants;
