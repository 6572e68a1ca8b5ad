#include "worker/render/grid/tree.h"

#include <string.h>
#include <sys/param.h>

#include "common/base/memo.h"
#include "kernels/grid/layout.h"
#include "worker/render/vector.h"

_Static_assert(LEAF_SIDE == 1 << GRID_LEAF_LOG, "the format's leaves are the kernels'");

/* The base 2 logarithms of how many entries a node has each way, and of how many leaves an upper node spans.
 */
enum {
    LOWER_BITS = GRID_LOWER_LOG - GRID_LEAF_LOG,
    UPPER_BITS = GRID_UPPER_LOG - GRID_LOWER_LOG,
    ROOT_SHIFT = LOWER_BITS + UPPER_BITS,
};

typedef struct Tree {
    const Voxels *voxels;
    VoxelGrid *grid;
    uint64_t size; /* of what has been laid out, in bytes */
} Tree;

static uint64_t node_bytes(uint32_t bits) {
    return sizeof(uint32_t) << 3 * bits;
}

static uint64_t leaf_bytes(const Voxels *voxels) {
    return voxels->codes ? REF_UNIT + LEAF_VOXELS * sizeof(uint16_t)
                         : LEAF_VOXELS * sizeof(float) * voxels->width;
}

/* The grid is divided into blocks of 2^shift leaves each way. */
static uint32_t blocks_along(const Voxels *voxels, int axis, uint32_t shift) {
    return howmany(voxels->size[axis], 1u << shift);
}

static size_t block_count(const Voxels *voxels, uint32_t shift) {
    return (size_t)blocks_along(voxels, 0, shift) * blocks_along(voxels, 1, shift) *
           blocks_along(voxels, 2, shift);
}

static size_t block_of(const Voxels *voxels, const uint32_t place[3], uint32_t shift) {
    return ((size_t)(place[0] >> shift) * blocks_along(voxels, 1, shift) + (place[1] >> shift)) *
               blocks_along(voxels, 2, shift) +
           (place[2] >> shift);
}

static uint64_t count_occupied(const Voxels *voxels, uint32_t shift) {
    bool *occupied = NEW_ARRAY(bool, block_count(voxels, shift));
    uint64_t count = 0;
    for (uint32_t i = 0; i < voxels->leaf_count + voxels->tile_count; i++) {
        const uint32_t *place =
            i < voxels->leaf_count ? voxels->leaves[i] : voxels->tiles[i - voxels->leaf_count];
        bool *block = &occupied[block_of(voxels, place, shift)];
        count += !*block;
        *block = true;
    }
    free(occupied);
    return count;
}

static uint64_t head_bytes(const Voxels *voxels) {
    return sizeof(VoxelGrid) + roundup(block_count(voxels, ROOT_SHIFT) * sizeof(uint32_t), REF_UNIT);
}

static uint64_t tree_bytes(const Voxels *voxels) {
    return head_bytes(voxels) + count_occupied(voxels, ROOT_SHIFT) * node_bytes(UPPER_BITS) +
           count_occupied(voxels, LOWER_BITS) * node_bytes(LOWER_BITS) +
           voxels->leaf_count * leaf_bytes(voxels) + (uint64_t)voxels->tile_count * REF_UNIT;
}

static void *row_at(const Tree *tree, uint32_t entry) {
    return (uint8_t *)tree->grid + (size_t)(entry & ~GRID_CHILD) * REF_UNIT;
}

/* Gives the first of the rows. */
static uint32_t take_rows(Tree *tree, uint64_t bytes) {
    tree->size += bytes;
    return (uint32_t)((tree->size - bytes) / REF_UNIT);
}

/* The entry for a place in the node that `parent` leads to, which is made if it is not there. */
static uint32_t *child_entry(Tree *tree, uint32_t *parent, const uint32_t place[3], uint32_t shift,
                             uint32_t bits) {
    if (!*parent)
        *parent = GRID_CHILD | take_rows(tree, node_bytes(bits));
    uint32_t slot = 0;
    for (int axis = 0; axis < 3; axis++)
        slot = slot << bits | (place[axis] >> shift & ((1u << bits) - 1));
    return (uint32_t *)row_at(tree, *parent) + slot;
}

/* Makes the entry for that place lead to new rows, and gives them. */
static void *insert(Tree *tree, const uint32_t place[3], uint64_t bytes, uint32_t kind) {
    uint32_t *entry = (uint32_t *)(tree->grid + 1) + block_of(tree->voxels, place, ROOT_SHIFT);
    entry = child_entry(tree, entry, place, LOWER_BITS, UPPER_BITS);
    entry = child_entry(tree, entry, place, 0, LOWER_BITS);
    *entry = kind | take_rows(tree, bytes);
    return row_at(tree, *entry);
}

static void spread(const float *value, uint32_t width, float row[4]) {
    row[1] = row[2] = value[0];
    row[3] = 1;
    memcpy(row, value, width * sizeof(float));
}

static void write_leaf(const Voxels *voxels, size_t index, uint8_t *rows) {
    if (!voxels->codes) {
        memcpy(rows, voxels->values + index * LEAF_VOXELS * voxels->width, leaf_bytes(voxels));
        return;
    }
    memcpy(rows, voxels->ranges[index], sizeof voxels->ranges[index]);
    memcpy(rows + REF_UNIT, voxels->codes + index * LEAF_VOXELS, LEAF_VOXELS * sizeof(uint16_t));
}

static void write_head(const Voxels *voxels, bool cubic, VoxelGrid *grid) {
    Transform to_voxel = transform_inverse(&voxels->to_object);
    transform_to_floats(&to_voxel, grid->to_voxel);
    spread(voxels->background, voxels->width, grid->background);
    for (int axis = 0; axis < 3; axis++) {
        grid->size[axis] = voxels->size[axis] * LEAF_SIDE;
        grid->root_size[axis] = blocks_along(voxels, axis, ROOT_SHIFT);
    }
    grid->width = voxels->width;
    grid->flags = (voxels->codes ? GRID_QUANTISED : 0) | (cubic ? GRID_CUBIC : 0);
}

static bool add_tree(Section *section, const Voxels *voxels, bool cubic, Ref *ref, Error *error) {
    Tree tree = {voxels, section_add(section, tree_bytes(voxels), ref, error), head_bytes(voxels)};
    if (!tree.grid)
        return false;
    write_head(voxels, cubic, tree.grid);
    for (size_t i = 0; i < voxels->tile_count; i++)
        spread(voxels->tile_values + i * voxels->width, voxels->width,
               insert(&tree, voxels->tiles[i], REF_UNIT, 0));
    for (size_t i = 0; i < voxels->leaf_count; i++)
        write_leaf(voxels, i, insert(&tree, voxels->leaves[i], leaf_bytes(voxels), GRID_CHILD));
    return true;
}

bool grid_trees_add(Section *section, const Volumes *volumes, Ref *refs, Error *error) {
    for (const SceneVolume *volume = volumes->items; volume < volumes->items + volumes->count; volume++)
        for (uint32_t i = 0; i < volume->grid_count; i++)
            if (!add_tree(section, volume->grids[i].voxels, volume->cubic, refs++, error))
                return error_prefix(error, "volume \"%s\"", volume->name);
    return true;
}

void grid_trees_key(const Volumes *volumes, Hash *key) {
    for (const SceneVolume *volume = volumes->items; volume < volumes->items + volumes->count; volume++) {
        for (uint32_t i = 0; i < volume->grid_count; i++) {
            memo_key_add(key, &volume->grids[i].voxels->hash, sizeof(Hash));
            memo_key_add(key, &volume->cubic, sizeof volume->cubic);
        }
    }
}
