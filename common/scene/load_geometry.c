/* The arrays of a mesh's part, checked against one another. */
#include <sys/param.h>

#include "common/scene/loading.h"

/* The arrays of a PartNode or a TargetNode, by Attribute. */
#define VERTEX_ARRAYS(node)                                                                           \
    ((const NodeArray *[ATTRIBUTE_COUNT]){&(node)->positions, &(node)->normals, &(node)->tangents,    \
                                          &(node)->colours, &(node)->uv0, &(node)->uv1, &(node)->uv2, \
                                          &(node)->uv3})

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
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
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

static bool load_influences(Loading *loading, const InfluencesNode *node, size_t set, Geometry *geometry) {
    size_t count = (size_t)geometry->vertex_count * 4;
    Influences *influences = &geometry->influences[set];
    const float *weights = influences->weights =
        load_elements(loading, &node->weights, geometry->vertex_count);
    uint16_t *joints = weights && load_spend(loading, count * sizeof(float))
                           ? load_elements(loading, &node->joints, geometry->vertex_count)
                           : NULL;
    if (!joints)
        return node_error_at(loading->error, "influences", set, NULL);
    influences->joints = NEW_ARRAY(float, count);
    for (size_t i = 0; i < count; i++) {
        influences->joints[i] = joints[i];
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

bool load_geometry(Loading *loading, const PartNode *part, Geometry *geometry) {
    geometry->vertex_count = part->positions.count;
    geometry->triangle_count = part_triangle_count(part);
    if (part->curves.count ? !load_curves(loading, part, &geometry->curves)
                           : !load_triangles(loading, part, geometry))
        return false;
    DomainSizes sizes = {{[DOMAIN_VERTEX] = geometry->vertex_count,
                          [DOMAIN_CORNER] = (size_t)geometry->triangle_count * 3,
                          [DOMAIN_FACE] = geometry->triangle_count,
                          [DOMAIN_CURVE] = geometry->curves.count}};
    if (!load_named_attributes(loading, part->attributes.items, part->attributes.count, sizes,
                               &geometry->named) ||
        !load_attributes(loading, VERTEX_ARRAYS(part), geometry->vertex_count, NULL, &geometry->base) ||
        !load_targets(loading, part, geometry) || !load_part_motion(loading, part, geometry) ||
        !load_array(loading, &part->dual_quaternion_shares, geometry->vertex_count,
                    &geometry->dual_quaternion_shares))
        return false;
    geometry->influence_count = part->influences.count;
    if (geometry->influence_count)
        geometry->influences = NEW_ARRAY(Influences, geometry->influence_count);
    for (size_t set = 0; set < part->influences.count; set++)
        if (!load_influences(loading, &part->influences.items[set], set, geometry))
            return false;
    if (loading->to_render)
        tidy_vertices(geometry);
    return true;
}
