/* Meshes: the arrays of each part, checked against one another. */
#include <inttypes.h>
#include <sys/param.h>

#include "common/base/memory_budget.h"
#include "common/scene/limits.h"
#include "common/scene/loading.h"
#include "common/scene/vertex_needs.h"

/* The least that a triangle takes by the time that it renders: on a device, its corners and a row of
 * attributes; on the host, those, its indices and its share of a tree. */
enum { DEVICE_BYTES_PER_TRIANGLE = 64, HOST_BYTES_PER_TRIANGLE = 96 };

/* The arrays of a PartNode or a TargetNode, by Attribute. */
#define VERTEX_ARRAYS(node)                                                                            \
    ((const NodeArray *[ATTRIBUTE_JOINTS]){&(node)->positions, &(node)->normals, &(node)->tangents,    \
                                           &(node)->colours, &(node)->uv0, &(node)->uv1, &(node)->uv2, \
                                           &(node)->uv3})

static size_t triangles_in(const PartNode *part) {
    return part->triangles.count ? part->triangles.count : part->positions.count / 3;
}

static bool load_triangles(Loading *loading, const PartNode *part, Geometry *geometry) {
    size_t corner_count = (size_t)geometry->triangle_count * 3;
    if (!part->triangles.count) {
        if (corner_count != geometry->vertex_count)
            return error_set(loading->error, ERROR_INPUT,
                             "triangles: missing, and %u vertices are not whole threes",
                             geometry->vertex_count);
        if (!load_spend(loading, corner_count * sizeof(uint32_t)))
            return false;
        geometry->indices = NEW_ARRAY(uint32_t, corner_count);
        for (uint32_t i = 0; i < corner_count; i++)
            geometry->indices[i] = i;
        return true;
    }
    if (!(geometry->indices = load_elements(loading, &part->triangles, geometry->triangle_count)))
        return false;
    for (size_t i = 0; i < corner_count; i++)
        if (geometry->indices[i] >= geometry->vertex_count)
            return error_set(loading->error, ERROR_INPUT,
                             "triangles: index %u, in element %zu, is out of range: there are %u vertices",
                             geometry->indices[i], i / 3, geometry->vertex_count);
    return true;
}

/* `base` is NULL for a part's own, and is those for a morph target's. */
static bool load_attributes(Loading *loading, const NodeArray *const *arrays, uint32_t vertex_count,
                            const Attributes *base, Attributes *attributes) {
    for (Attribute attribute = 0; attribute < ATTRIBUTE_JOINTS; attribute++) {
        if (base && arrays[attribute]->count && !base->values[attribute])
            return error_set(loading->error, ERROR_INPUT, "%s: the part itself has none",
                             arrays[attribute]->field->name);
        if (!load_array(loading, arrays[attribute], vertex_count, &attributes->values[attribute]))
            return false;
    }
    return true;
}

static bool load_targets(Loading *loading, const PartNode *part, Geometry *geometry) {
    if (!load_spend(loading, part->targets.count * sizeof(Attributes)))
        return false;
    geometry->target_count = part->targets.count;
    geometry->targets = NEW_ARRAY(Attributes, geometry->target_count);
    for (uint32_t i = 0; i < geometry->target_count; i++)
        if (!load_attributes(loading, VERTEX_ARRAYS(&part->targets.items[i]), geometry->vertex_count,
                             &geometry->base, &geometry->targets[i]))
            return node_error_at(loading->error, "targets", i, NULL);
    return true;
}

/* Joints become floats like all other attributes, so that one function can copy a vertex. */
static bool load_influences(Loading *loading, const InfluencesNode *node, size_t set, Geometry *geometry) {
    size_t count = (size_t)geometry->vertex_count * 4;
    float **values = geometry->base.values;
    const float *weights = values[ATTRIBUTE_WEIGHTS + set] =
        load_elements(loading, &node->weights, geometry->vertex_count);
    uint16_t *joints = weights && load_spend(loading, count * sizeof(float))
                           ? load_elements(loading, &node->joints, geometry->vertex_count)
                           : NULL;
    if (!joints)
        return node_error_at(loading->error, "influences", set, NULL);
    values[ATTRIBUTE_JOINTS + set] = NEW_ARRAY(float, count);
    for (size_t i = 0; i < count; i++) {
        values[ATTRIBUTE_JOINTS + set][i] = joints[i];
        if (weights[i] > 0)
            geometry->joints_needed = MAX(geometry->joints_needed, joints[i] + 1u);
    }
    free(joints);
    return true;
}

/* Directions of unit length, which quantised ones are not, and colours from 0 to 1. */
static void tidy_vertices(Geometry *geometry) {
    float *normals = geometry->base.values[ATTRIBUTE_NORMAL],
          *tangents = geometry->base.values[ATTRIBUTE_TANGENT];
    float *colours = geometry->base.values[ATTRIBUTE_COLOUR];
    for (size_t i = 0; normals && i < geometry->vertex_count; i++)
        vector_to_floats(vector_unit(VECTOR_FROM(normals + i * 3), (Vector){0}), normals + i * 3);
    for (size_t i = 0; tangents && i < geometry->vertex_count; i++) {
        vector_to_floats(vector_unit(VECTOR_FROM(tangents + i * 4), (Vector){0}), tangents + i * 4);
        tangents[i * 4 + 3] = tangents[i * 4 + 3] < 0 ? -1 : 1;
    }
    for (size_t i = 0; colours && i < (size_t)geometry->vertex_count * 4; i++)
        colours[i] = colours[i] < 0 ? 0 : MIN(colours[i], 1);
}

static bool load_geometry(Loading *loading, const PartNode *part, Geometry *geometry) {
    geometry->vertex_count = part->positions.count;
    geometry->triangle_count = triangles_in(part);
    if (!load_triangles(loading, part, geometry) ||
        !load_attributes(loading, VERTEX_ARRAYS(part), geometry->vertex_count, NULL, &geometry->base) ||
        !load_targets(loading, part, geometry))
        return false;
    for (size_t set = 0; set < part->influences.count; set++)
        if (!load_influences(loading, &part->influences.items[set], set, geometry))
            return false;
    tidy_vertices(geometry);
    return true;
}

static bool load_part(Loading *loading, const PartNode *part, Primitive *primitive, Geometry *geometry) {
    const Scene *scene = loading->scene;
    primitive->material = part->material == NO_INDEX ? scene->material_count - 1 : part->material;
    if (!load_array(loading, &part->variant_materials, scene->variant_count, &primitive->variant_materials) ||
        !load_geometry(loading, part, geometry))
        return false;
    VertexNeeds needs = vertex_needs_of(loading->nodes->materials.items, part->material,
                                        primitive->variant_materials, part->variant_materials.count);
    float *const *values = geometry->base.values;
    if (loading->to_render && needs.tangent_set != NO_INDEX && !values[ATTRIBUTE_TANGENT] &&
        values[ATTRIBUTE_UV + needs.tangent_set])
        geometry_add_tangents(geometry, needs.tangent_set);
    geometry_expose(geometry, primitive);
    return true;
}

static bool load_mesh(Loading *loading, const MeshNode *node, Mesh *mesh, MeshShape *shape) {
    size_t count = node->parts.count;
    if (!load_spend(loading, count * (sizeof(Primitive) + sizeof(Geometry))))
        return false;
    *mesh = (Mesh){NEW_ARRAY(Primitive, count), .primitive_count = count};
    *shape =
        (MeshShape){NEW_ARRAY(Geometry, count), .lamp = true, .changes = node->changes, .bounds = BOX_EMPTY};
    if (loading->to_render)
        mesh->hash = hash_of(node->encoded.data, node->encoded.size);
    for (size_t i = 0; i < count; i++) {
        Geometry *geometry = &shape->geometries[i];
        if (!load_part(loading, &node->parts.items[i], &mesh->primitives[i], geometry))
            return node_error_at(loading->error, "parts", i, NULL);
        shape->bounds = box_union(shape->bounds, geometry_bounds(geometry));
        shape->skinned |= geometry->base.values[ATTRIBUTE_JOINTS] != NULL;
        shape->lamp &= (loading->scene->materials[mesh->primitives[i].material].flags & MATERIAL_LAMP) != 0;
        shape->target_count = MAX(shape->target_count, geometry->target_count);
    }
    return true;
}

/* Makes sure, before any array is read, that the triangles are within the limit and may fit in memory. */
static bool count_triangles(Loading *loading) {
    uint64_t triangles = 0;
    for (size_t mesh = 0; mesh < loading->nodes->meshes.count; mesh++) {
        const MeshNode *node = &loading->nodes->meshes.items[mesh];
        for (size_t i = 0; i < node->parts.count; i++)
            triangles += triangles_in(&node->parts.items[i]);
    }
    loading->summary->triangles = triangles;
    if (triangles > LIMIT_TRIANGLES)
        return error_set(loading->error, ERROR_INPUT, "the scene has %" PRIu64 " triangles; the limit is %d",
                         triangles, LIMIT_TRIANGLES);
    return memory_check_device(triangles * DEVICE_BYTES_PER_TRIANGLE, loading->error) &&
           memory_claim(0, triangles * HOST_BYTES_PER_TRIANGLE, loading->error);
}

bool load_meshes(Loading *loading) {
    Scene *scene = loading->scene;
    size_t count = loading->summary->meshes = loading->nodes->meshes.count;
    if (!count_triangles(loading) || !load_spend(loading, count * (sizeof(Mesh) + sizeof(MeshShape))))
        return false;
    scene->mesh_count = count;
    scene->meshes = NEW_ARRAY(Mesh, count);
    loading->graph->shapes = NEW_ARRAY(MeshShape, count);
    for (size_t i = 0; i < count; i++) {
        const MeshNode *node = &loading->nodes->meshes.items[i];
        if (!load_mesh(loading, node, &scene->meshes[i], &loading->graph->shapes[i]))
            return node_error_at(loading->error, "meshes", i, node->name);
    }
    return true;
}
