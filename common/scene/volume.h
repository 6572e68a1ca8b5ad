/* Sparse grids of voxels that shaders read by name within an object, as they have been loaded and checked.
 * docs/scene-format.md describes them. */
#pragma once

#include "common/base/hash.h"
#include "common/scene/transform.h"

enum { LEAF_SIDE = 8, LEAF_VOXELS = LEAF_SIDE * LEAF_SIDE * LEAF_SIDE };

/* Scenes that are in memory together share it. Places count leaves, and the last to be given for one holds.
 */
typedef struct Voxels {
    Hash hash;
    Transform to_object; /* from a voxel's indices; it has an inverse */
    uint32_t width;      /* 1, 3 or 4 */
    float background[4];
    uint32_t size[3]; /* in leaves: one more than the greatest place */
    uint32_t leaf_count, tile_count;
    uint32_t (*leaves)[3], (*tiles)[3];
    float *values;      /* LEAF_VOXELS * width for each leaf; NULL where there are codes */
    uint16_t *codes;    /* LEAF_VOXELS for each leaf */
    float (*ranges)[2]; /* for each leaf of codes: what code 0 stands for, and what each step adds */
    float *tile_values; /* `width` for each tile */
} Voxels;

typedef struct SceneGrid {
    char *name;
    const Voxels *voxels;
} SceneGrid;

typedef struct SceneVolume {
    char *name; /* for messages */
    SceneGrid *grids;
    uint32_t grid_count;
    uint32_t first_grid; /* among those of all the scene's volumes, in order */
    bool cubic, object_space;
} SceneVolume;

typedef struct Volumes {
    SceneVolume *items;
    uint32_t count, grid_count;
    uint32_t *of_objects; /* an index or UINT32_MAX for each object; NULL where there are no volumes */
} Volumes;

/* NULL for an object that has none. */
const SceneVolume *volumes_of_object(const Volumes *volumes, uint32_t object);

/* The first of that name, or NULL. The volume may be NULL too. */
const SceneGrid *volume_find_grid(const SceneVolume *volume, const char *name);

void volumes_clear(Volumes *volumes);
