/* Meshes. A scene has its own primitives, which point into a shape that it may share with other scenes. */
#include <inttypes.h>
#include <sys/param.h>

#include "common/base/cancel_point.h"
#include "common/base/memo.h"
#include "common/base/memory_budget.h"
#include "common/base/tally.h"
#include "common/scene/culling.h"
#include "common/scene/limits.h"
#include "common/scene/loading.h"
#include "common/scene/vertex_needs.h"

/* The least that a triangle takes by the time that it renders: on a device, its corners and a row of
 * attributes; on the host, those, its indices and its share of a tree. */
enum { DEVICE_BYTES_PER_TRIANGLE = 64, HOST_BYTES_PER_TRIANGLE = 96 };

typedef struct ShapeInput {
    Loading *loading;
    const MeshNode *node;
    Mesh *mesh;
} ShapeInput;

static uint64_t mesh_triangle_count(const MeshNode *node) {
    uint64_t count = 0;
    for (size_t i = 0; i < node->parts.count; i++)
        count += part_triangle_count(&node->parts.items[i]);
    return count;
}

/* The UV set that its materials want tangents for, or NO_INDEX. */
static uint32_t tangent_set(const Loading *loading, const PartNode *part, const Primitive *primitive) {
    return vertex_needs_of(loading->nodes->materials.items, part->material, primitive->variant_materials,
                           part->variant_materials.count)
        .tangent_set;
}

static bool load_part(const ShapeInput *input, size_t index, Geometry *geometry) {
    const PartNode *part = &input->node->parts.items[index];
    Primitive *primitive = &input->mesh->primitives[index];
    if (!load_geometry(input->loading, part, geometry))
        return false;
    uint32_t set = tangent_set(input->loading, part, primitive);
    float *const *values = geometry->base.values;
    if (input->loading->to_render && set != NO_INDEX && !values[ATTRIBUTE_TANGENT] &&
        values[ATTRIBUTE_UV + set])
        geometry_add_tangents(geometry, set);
    geometry_expose(geometry, primitive);
    return true;
}

/* All of culling.h's work that looks at each triangle of a mesh. */
static void prepare_culling(const ShapeInput *input, MeshShape *shape) {
    mesh_mark_cutaways(input->loading->scene, input->mesh);
    for (size_t i = 0; i < shape->primitive_count; i++) {
        shape->cutaways[i] = input->mesh->primitives[i].cutaways;
        shape->measures[i] = primitive_measure(&input->mesh->primitives[i], box_centre(shape->bounds));
    }
}

static bool make_shape(void *value, void *context, Error *error) {
    MeshShape *shape = value;
    const ShapeInput *input = context;
    SceneInput *account = &input->loading->reader->input;
    uint64_t spent_before = account->spent;
    size_t count = input->node->parts.count;
    if (!load_spend(input->loading, count * (sizeof(Geometry) + sizeof(uint8_t *) + sizeof(Measures))))
        return false;
    *shape = (MeshShape){NEW_ARRAY(Geometry, count), NEW_ARRAY(uint8_t *, count), NEW_ARRAY(Measures, count),
                         .primitive_count = count, .bounds = BOX_EMPTY};
    for (size_t i = 0; i < count; i++) {
        Geometry *geometry = &shape->geometries[i];
        if (!load_part(input, i, geometry))
            return node_error_at(error, "parts", i, NULL);
        shape->bounds = box_union(shape->bounds, geometry_bounds(geometry));
        shape->skinned |= geometry->influence_count > 0;
        shape->target_count = MAX(shape->target_count, geometry->target_count);
    }
    shape->spent = account->spent - spent_before;
    if (input->loading->to_render) {
        prepare_culling(input, shape);
        tally_add(TALLY_TRIANGLES_DECODED, mesh_triangle_count(input->node));
    }
    return cancel_point(error);
}

static void clear_shape(void *value) {
    MeshShape *shape = value;
    for (size_t i = 0; i < shape->primitive_count; i++) {
        geometry_clear(&shape->geometries[i]);
        free(shape->cutaways[i]);
    }
    free(shape->geometries);
    free((void *)shape->cutaways);
    free(shape->measures);
}

static const MemoType MESH_SHAPE = {sizeof(MeshShape), make_shape, clear_shape};

/* The hash of each mesh in a pack. Small meshes have their arrays within their nodes, so to hash those for
 * every snapshot would take time in proportion to their triangles. */
typedef struct PackHashes {
    Hash *items;
} PackHashes;

typedef struct PackInput {
    const MeshNode *nodes;
    size_t count;
} PackInput;

static Hash node_hash(const MeshNode *node) {
    return hash_of(node->encoded.data, node->encoded.size);
}

static bool hash_pack(void *value, void *context, Error *error) {
    const PackInput *input = context;
    Hash *hashes = ((PackHashes *)value)->items = NEW_ARRAY(Hash, input->count);
    for (size_t i = 0; i < input->count; i++)
        hashes[i] = node_hash(&input->nodes[i]);
    return cancel_point(error);
}

static void clear_pack(void *value) {
    free(((PackHashes *)value)->items);
}

static const MemoType PACK_HASHES = {sizeof(PackHashes), hash_pack, clear_pack};

/* Starts each mesh's hash as that of its node. */
static bool hash_nodes(Loading *loading) {
    const MeshNode *nodes = loading->nodes->meshes.items;
    Mesh *meshes = loading->scene->meshes;
    for (size_t i = 0; i < loading->reader->packs.count; i++) {
        const NodePack *pack = &loading->reader->packs.items[i];
        if (pack->type != NODE_TYPE(Mesh))
            continue;
        const PackHashes *hashes = memo_get(&PACK_HASHES, &pack->hash,
                                            &(PackInput){nodes + pack->first, pack->count}, loading->error);
        if (!hashes)
            return false;
        ARRAY_PUSH(&loading->graph->pack_hashes, hashes);
        for (size_t j = 0; j < pack->count; j++)
            meshes[pack->first + j].hash = hashes->items[j];
    }
    for (size_t i = 0; i < loading->scene->mesh_count; i++)
        if (hash_equal(&meshes[i].hash, &(Hash){0}))
            meshes[i].hash = node_hash(&nodes[i]);
    return true;
}

/* Besides its node, a shape depends on whether its materials want tangents and cutaways. */
static Hash shape_key(const Loading *loading, const MeshNode *node, const Mesh *mesh) {
    Hash key = mesh->hash;
    for (size_t i = 0; i < mesh->primitive_count; i++) {
        uint32_t wants[] = {tangent_set(loading, &node->parts.items[i], &mesh->primitives[i]),
                            primitive_may_be_culled(loading->scene, &mesh->primitives[i])};
        memo_key_add(&key, wants, sizeof wants);
    }
    return key;
}

/* Gives the mesh its materials, and its shape if that is in memory. */
static bool begin_mesh(Loading *loading, size_t index) {
    Scene *scene = loading->scene;
    const MeshNode *node = &loading->nodes->meshes.items[index];
    Mesh *mesh = &scene->meshes[index];
    size_t count = node->parts.count;
    if (!load_spend(loading, count * sizeof(Primitive)))
        return false;
    *mesh = (Mesh){NEW_ARRAY(Primitive, count), .primitive_count = count, .changes = node->changes,
                   .hash = mesh->hash};
    scene->is_snapshot |= node->changes;
    loading->graph->lamps[index] = true;
    for (size_t i = 0; i < count; i++) {
        const PartNode *part = &node->parts.items[i];
        Primitive *primitive = &mesh->primitives[i];
        primitive->material = part->material == NO_INDEX ? scene->material_count - 1 : part->material;
        if (!load_array(loading, &part->variant_materials, scene->variant_count,
                        &primitive->variant_materials))
            return node_error_at(loading->error, "parts", i, NULL);
        loading->graph->lamps[index] &= (scene->materials[primitive->material].flags & MATERIAL_LAMP) != 0;
    }
    if (loading->to_render) {
        mesh->hash = shape_key(loading, node, mesh);
        loading->graph->shapes[index] = memo_find(&MESH_SHAPE, &mesh->hash);
    }
    return true;
}

static bool finish_mesh(Loading *loading, size_t index) {
    Mesh *mesh = &loading->scene->meshes[index];
    const MeshShape **shape = &loading->graph->shapes[index];
    uint64_t spent_before = loading->reader->input.spent;
    ShapeInput input = {loading, &loading->nodes->meshes.items[index], mesh};
    if (!*shape)
        *shape = memo_get(&MESH_SHAPE, loading->to_render ? &mesh->hash : NULL, &input, loading->error);
    if (!*shape)
        return false;
    mesh->bounds = (*shape)->bounds;
    for (size_t i = 0; i < mesh->primitive_count; i++) {
        geometry_expose(&(*shape)->geometries[i], &mesh->primitives[i]);
        mesh->primitives[i].cutaways = (*shape)->cutaways[i];
    }
    /* Whether a scene is within its limits must not depend on who made the shape. */
    loading->reader->input.spent = spent_before + (*shape)->spent;
    return load_spend(loading, 0);
}

static bool for_each_mesh(Loading *loading, bool (*step)(Loading *, size_t)) {
    for (size_t i = 0; i < loading->scene->mesh_count; i++)
        if (!step(loading, i))
            return node_error_at(loading->error, "meshes", i, loading->nodes->meshes.items[i].name);
    return true;
}

/* This and the next make sure, before any vertex is read, that the triangles are within the limit and may
 * fit.
 */
static bool count_triangles(Loading *loading) {
    uint64_t triangles = 0;
    for (size_t i = 0; i < loading->nodes->meshes.count; i++)
        triangles += mesh_triangle_count(&loading->nodes->meshes.items[i]);
    loading->summary->triangles = triangles;
    if (triangles > LIMIT_TRIANGLES)
        return error_set(loading->error, ERROR_INPUT, "the scene has %" PRIu64 " triangles; the limit is %d",
                         triangles, LIMIT_TRIANGLES);
    return memory_check_device(triangles * DEVICE_BYTES_PER_TRIANGLE, loading->error);
}

static bool claim_new_triangles(Loading *loading) {
    uint64_t triangles = 0;
    for (size_t i = 0; i < loading->nodes->meshes.count; i++)
        triangles += loading->graph->shapes[i] ? 0 : mesh_triangle_count(&loading->nodes->meshes.items[i]);
    return memory_claim(0, triangles * HOST_BYTES_PER_TRIANGLE, loading->error);
}

bool load_meshes(Loading *loading) {
    Scene *scene = loading->scene;
    size_t count = loading->summary->meshes = loading->nodes->meshes.count;
    if (!count_triangles(loading) || !load_count_curves(loading) ||
        !load_spend(loading, count * (sizeof(Mesh) + sizeof(MeshShape))))
        return false;
    scene->mesh_count = count;
    scene->meshes = NEW_ARRAY(Mesh, count);
    loading->graph->shapes = NEW_ARRAY(const MeshShape *, count);
    loading->graph->lamps = NEW_ARRAY(bool, count);
    return (!loading->to_render || hash_nodes(loading)) && for_each_mesh(loading, begin_mesh) &&
           claim_new_triangles(loading) && for_each_mesh(loading, finish_mesh);
}
