/* Volumes: their grids are measured against the limits before any is read, and then checked one by one. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "common/base/memo.h"
#include "common/scene/limits.h"
#include "common/scene/loading.h"

typedef struct GridInput {
    Loading *loading;
    const GridNode *node;
    Hash hash;
} GridInput;

static uint64_t voxel_bytes(const GridNode *node) {
    return LEAF_VOXELS * (node->values.count * sizeof(float) + node->codes.count * sizeof(uint16_t));
}

static bool check_shape(const GridNode *node, Error *error) {
    if (node->width != 1 && node->width != 3 && node->width != 4)
        return error_set(error, ERROR_INPUT, "width: %u is not 1, 3 or 4", node->width);
    if (node->codes.count && (node->width != 1 || node->values.count))
        return error_set(error, ERROR_INPUT, "codes: they are for a grid of width 1 that has no values");
    uint64_t voxels = (uint64_t)LEAF_VOXELS * (node->leaves.count + node->tiles.count);
    if (voxels > LIMIT_GRID_VOXELS)
        return error_set(error, ERROR_INPUT, "it has %" PRIu64 " voxels; the limit is %" PRIu64, voxels,
                         (uint64_t)LIMIT_GRID_VOXELS);
    return voxel_bytes(node) <= LIMIT_GRID_BYTES ||
           error_set(error, ERROR_INPUT, "its voxels take %" PRIu64 " bytes; the limit is %" PRIu64,
                     voxel_bytes(node), (uint64_t)LIMIT_GRID_BYTES);
}

static bool include_places(Voxels *voxels, const char *field, uint32_t (*places)[3], uint32_t count,
                           Error *error) {
    for (uint32_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            if (places[i][axis] >= LIMIT_GRID_SIDE / LEAF_SIDE)
                return error_set(error, ERROR_INPUT, "%s: element %u lies past the limit of %d voxels a side",
                                 field, i, LIMIT_GRID_SIDE);
            voxels->size[axis] = MAX(voxels->size[axis], places[i][axis] + 1);
        }
    }
    return true;
}

static bool load_places(Loading *loading, const GridNode *node, Voxels *voxels) {
    voxels->leaf_count = node->leaves.count;
    voxels->tile_count = node->tiles.count;
    return load_array(loading, &node->leaves, voxels->leaf_count, &voxels->leaves) &&
           load_array(loading, &node->tiles, voxels->tile_count, &voxels->tiles) &&
           include_places(voxels, "leaves", voxels->leaves, voxels->leaf_count, loading->error) &&
           include_places(voxels, "tiles", voxels->tiles, voxels->tile_count, loading->error);
}

/* load_array lets an array be left out. */
static bool check_given(const NodeArray *array, const char *field, size_t needed, Error *error) {
    return array->count || !needed || error_set(error, ERROR_INPUT, "%s: missing", field);
}

static bool load_values(Loading *loading, const GridNode *node, Voxels *voxels) {
    size_t coded = node->codes.count ? voxels->leaf_count : 0,
           plain = (voxels->leaf_count - coded) * node->width,
           tiled = (size_t)voxels->tile_count * node->width;
    return check_given(&node->ranges, "ranges", coded, loading->error) &&
           check_given(&node->values, "values", plain, loading->error) &&
           check_given(&node->tile_values, "tile_values", tiled, loading->error) &&
           load_array(loading, &node->ranges, coded, &voxels->ranges) &&
           load_array(loading, &node->tile_values, tiled, &voxels->tile_values) &&
           load_array(loading, &node->codes, coded, &voxels->codes) &&
           load_array(loading, &node->values, plain, &voxels->values);
}

/* Each row of its inverse is a cross product of two columns over the determinant, and must fit a float. */
static bool check_matrix(const Transform *matrix, Error *error) {
    double determinant = fabs(transform_determinant(matrix));
    for (int axis = 0; axis < 3; axis++) {
        Vector across =
            vector_cross(transform_column(matrix, (axis + 1) % 3), transform_column(matrix, (axis + 2) % 3));
        if (!(vector_length(across) < LIMIT_MAGNITUDE * determinant))
            return error_set(error, ERROR_INPUT, "matrix: it leaves the voxels no size");
    }
    return true;
}

static bool make_voxels(void *value, void *context, Error *error) {
    const GridInput *input = context;
    const GridNode *node = input->node;
    Voxels *voxels = value;
    *voxels = (Voxels){.hash = input->hash, .width = node->width};
    memcpy(voxels->to_object.rows, node->matrix, sizeof node->matrix);
    memcpy(voxels->background, node->background, sizeof node->background);
    return check_matrix(&voxels->to_object, error) && load_places(input->loading, node, voxels) &&
           load_values(input->loading, node, voxels);
}

static void clear_voxels(void *value) {
    Voxels *voxels = value;
    free(voxels->leaves);
    free(voxels->tiles);
    free(voxels->values);
    free(voxels->codes);
    free(voxels->ranges);
    free(voxels->tile_values);
}

static const MemoType VOXELS = {sizeof(Voxels), make_voxels, clear_voxels};

/* A shader finds a grid as it does an attribute of the object. */
static bool load_grid(Loading *loading, const GridNode *node, SceneGrid *grid) {
    GridInput input = {loading, node, hash_of(node->encoded.data, node->encoded.size)};
    grid->name = string_copy(node->name);
    grid->voxels = memo_get(&VOXELS, &input.hash, &input, loading->error);
    return grid->voxels &&
           load_note_object_attributes(loading, (AttributeList){&(NamedAttribute){.name = grid->name}, 1});
}

static bool load_volume(Loading *loading, const VolumeNode *node, SceneVolume *volume) {
    Volumes *volumes = &loading->scene->volumes;
    *volume = (SceneVolume){load_name(node->name), NEW_ARRAY(SceneGrid, node->grids.count),
                            node->grids.count,     volumes->grid_count,
                            node->cubic,           node->object_space};
    volumes->grid_count += volume->grid_count;
    for (uint32_t i = 0; i < volume->grid_count; i++)
        if (!load_grid(loading, &node->grids.items[i], &volume->grids[i]))
            return node_error_at(loading->error, "grids", i, node->grids.items[i].name);
    return true;
}

static bool check_shapes(const VolumeNode *node, Error *error) {
    for (size_t i = 0; i < node->grids.count; i++)
        if (!check_shape(&node->grids.items[i], error))
            return node_error_at(error, "grids", i, node->grids.items[i].name);
    return true;
}

bool load_volumes(Loading *loading) {
    const SceneNode *nodes = loading->nodes;
    Volumes *volumes = &loading->scene->volumes;
    if (!nodes->volumes.count || (loading->to_render && !loading->with_pixels))
        return true;
    for (size_t i = 0; i < nodes->volumes.count; i++)
        if (!check_shapes(&nodes->volumes.items[i], loading->error))
            return node_error_at(loading->error, "volumes", i, nodes->volumes.items[i].name);
    if (!load_spend(loading, nodes->volumes.count * sizeof(SceneVolume)))
        return false;
    volumes->count = nodes->volumes.count;
    volumes->items = NEW_ARRAY(SceneVolume, volumes->count);
    for (uint32_t i = 0; i < volumes->count; i++)
        if (!load_volume(loading, &nodes->volumes.items[i], &volumes->items[i]))
            return node_error_at(loading->error, "volumes", i, nodes->volumes.items[i].name);
    volumes->of_objects = NEW_ARRAY(uint32_t, nodes->objects.count);
    for (size_t i = 0; i < nodes->objects.count; i++)
        volumes->of_objects[i] = nodes->objects.items[i].volume;
    return true;
}
