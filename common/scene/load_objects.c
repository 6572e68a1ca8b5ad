/* Objects: their hierarchy, and the meshes and cameras that they carry. */
#include <string.h>
#include <sys/param.h>

#include "common/scene/arrangement.h"
#include "common/scene/limits.h"
#include "common/scene/loading.h"

static bool compose_copies(Loading *loading, const InstancesNode *node, SceneObject *object) {
    const NodeArray *arrays[PROPERTY_WEIGHTS] = {&node->translations, &node->rotations, &node->scales};
    float *columns[PROPERTY_WEIGHTS] = {0};
    bool loaded = load_spend(loading, object->copy_count * sizeof(Transform));
    for (Property property = 0; property < PROPERTY_WEIGHTS && loaded; property++)
        loaded = load_array(loading, arrays[property], object->copy_count, &columns[property]);
    object->copies = loaded ? NEW_ARRAY(Transform, object->copy_count) : NULL;
    for (size_t i = 0; i < object->copy_count && loaded; i++) {
        double values[PROPERTY_WEIGHTS][4] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (Property property = 0; property < PROPERTY_WEIGHTS; property++)
            for (size_t k = 0, width = property == PROPERTY_ROTATION ? 4 : 3; columns[property] && k < width;
                 k++)
                values[property][k] = columns[property][i * width + k];
        object->copies[i] = transform_compose(values[PROPERTY_TRANSLATION], values[PROPERTY_ROTATION],
                                              values[PROPERTY_SCALE]);
    }
    for (Property property = 0; property < PROPERTY_WEIGHTS; property++)
        free(columns[property]);
    return loaded;
}

static bool load_copies(Loading *loading, const InstancesNode *node, SceneObject *object) {
    size_t composed =
        node ? MAX(node->translations.count, MAX(node->rotations.count, node->scales.count)) : 0;
    object->copy_count = node ? MAX(node->matrices.count, composed) : 1;
    loading->summary->instances += object->copy_count;
    if (loading->summary->instances > LIMIT_INSTANCES)
        return error_set(loading->error, ERROR_INPUT, "it takes the scene past the limit of %d instances",
                         LIMIT_INSTANCES);
    if (!node)
        return true;
    if (node->matrices.count && composed)
        return error_set(loading->error, ERROR_INPUT,
                         "instances: it has matrices, and also translations, rotations or scales");
    return (load_spend(loading, object->copy_count * sizeof(Instance)) &&
            load_named_attributes(loading, node->attributes.items, node->attributes.count,
                                  (DomainSizes){{[DOMAIN_INSTANCE] = object->copy_count}},
                                  &object->copy_attributes) &&
            load_note_object_attributes(loading, object->copy_attributes) &&
            (composed ? compose_copies(loading, node, object)
                      : load_array(loading, &node->matrices, object->copy_count, &object->copies))) ||
           node_error_at(loading->error, "instances", 0, NULL);
}

static bool load_appearance(Loading *loading, const ObjectNode *node, SceneObject *object) {
    const Mesh *mesh = &loading->scene->meshes[node->mesh];
    const char *field = node->hidden_from      ? "hidden_from"
                        : node->holdout        ? "holdout"
                        : node->shadow_catcher ? "shadow_catcher"
                                               : NULL;
    for (uint32_t i = 0; field && i < mesh->primitive_count; i++)
        if (!(loading->scene->materials[mesh->primitives[i].material].flags & MATERIAL_GRAPH))
            return error_set(loading->error, ERROR_INPUT, "%s: it needs materials that have shaders", field);
    object->appearance = (Appearance){node->hidden_from,
                                      node->holdout,
                                      node->shadow_catcher,
                                      node->terminator_geometry_offset,
                                      node->terminator_shading_offset,
                                      .pass_index = node->pass_index};
    loading->scene->catches_shadows |= node->shadow_catcher;
    loading->scene->hides_objects |= node->hidden_from || node->shadow_catcher;
    return true;
}

static bool attach_mesh(Loading *loading, const ObjectNode *node, SceneObject *object) {
    const Mesh *mesh = &loading->scene->meshes[node->mesh];
    const MeshShape *shape = loading->graph->shapes[node->mesh];
    object->skin = shape->skinned ? node->skin : NO_INDEX;
    if (!load_spend(loading, shape->target_count * sizeof(double)) ||
        !load_array(loading, &node->weights, shape->target_count, &object->weights) ||
        !load_copies(loading, node->instances.count ? node->instances.items : NULL, object))
        return false;
    if (shape->target_count && !object->weights)
        object->weights = NEW_ARRAY(double, shape->target_count);

    const Skin *skin = object->skin == NO_INDEX ? NULL : &loading->graph->skins[object->skin];
    for (const Geometry *geometry = shape->geometries; geometry < shape->geometries + mesh->primitive_count;
         geometry++) {
        if (skin && geometry->joints_needed > skin->joint_count)
            return error_set(loading->error, ERROR_INPUT,
                             "skin: its mesh uses joint %u, which is out of range: there are %u",
                             geometry->joints_needed - 1, skin->joint_count);
        /* Every pose has its own copy of a mesh that deforms. */
        if ((skin || object->weights) && !load_spend(loading, geometry->vertex_count * 3 * sizeof(float)))
            return false;
        loading->summary->instanced_triangles += (uint64_t)geometry->triangle_count * object->copy_count;
    }
    loading->summary->lights += loading->graph->lamps[node->mesh] ? object->copy_count : 0;
    return true;
}

static bool load_object(Loading *loading, const ObjectNode *node, SceneObject *object) {
    *object = (SceneObject){node->name ? load_name(node->name) : NULL,
                            node->parent,
                            node->mesh,
                            NO_INDEX,
                            node->lamp,
                            .occupied = node->mesh != NO_INDEX || node->lamp != NO_INDEX,
                            .moves = node->moves,
                            .hidden = node->hidden};
    memcpy(object->translation, node->translation, sizeof node->translation);
    memcpy(object->rotation, node->rotation, sizeof node->rotation);
    memcpy(object->scale, node->scale, sizeof node->scale);
    loading->summary->lights += node->lamp != NO_INDEX;
    loading->scene->is_snapshot |= node->moves;
    if (!load_array(loading, &node->matrix, 1, &object->matrix) ||
        !load_named_attributes(loading, node->attributes.items, node->attributes.count,
                               (DomainSizes){{[DOMAIN_OBJECT] = 1}}, &object->attributes) ||
        !load_note_object_attributes(loading, object->attributes))
        return false;
    if (node->mesh != NO_INDEX)
        return load_appearance(loading, node, object) && attach_mesh(loading, node, object);
    return (node->skin == NO_INDEX && !node->weights.count && !node->instances.count) ||
           error_set(loading->error, ERROR_INPUT, "it has a skin, weights or instances, but no mesh");
}

/* Puts the object in the order, after those of its ancestors that are not there yet. `depths` is 0 for such
 * objects. A cycle has no top, and so is found as a climb past the limit. */
static bool order_object(SceneGraph *graph, uint32_t index, uint32_t *depths, uint32_t *count, Error *error) {
    uint32_t climbed = 0, above = index;
    for (; above != NO_INDEX && !depths[above] && climbed <= LIMIT_HIERARCHY_DEPTH; climbed++) {
        above = graph->objects[above].parent;
        if (above == index)
            return error_set(error, ERROR_INPUT, "parent: it is its own ancestor");
    }
    uint32_t depth = climbed + (above == NO_INDEX ? 0 : depths[above]);
    if (depth > LIMIT_HIERARCHY_DEPTH)
        return error_set(error, ERROR_INPUT,
                         "parent: its ancestors form a cycle, or are nested past the limit of %d",
                         LIMIT_HIERARCHY_DEPTH);
    *count += climbed;
    for (uint32_t i = 0; i < climbed; i++, index = graph->objects[index].parent) {
        graph->order[*count - 1 - i] = index;
        depths[index] = depth - i;
    }
    return true;
}

static bool order_objects(Loading *loading) {
    SceneGraph *graph = loading->graph;
    uint32_t *depths = NEW_ARRAY(uint32_t, graph->object_count), count = 0;
    graph->order = NEW_ARRAY(uint32_t, graph->object_count);
    bool ordered = true;
    for (uint32_t i = 0; i < graph->object_count && ordered; i++)
        ordered = order_object(graph, i, depths, &count, loading->error) ||
                  node_error_at(loading->error, "objects", i, graph->objects[i].name);
    free(depths);
    return ordered;
}

bool load_objects(Loading *loading) {
    SceneGraph *graph = loading->graph;
    size_t count = loading->nodes->objects.count;
    if (!load_spend(loading, count * sizeof(SceneObject)))
        return false;
    graph->object_count = count;
    graph->objects = NEW_ARRAY(SceneObject, count);
    for (size_t i = 0; i < count; i++)
        if (!load_object(loading, &loading->nodes->objects.items[i], &graph->objects[i]) ||
            !load_object_motion(loading, &loading->nodes->objects.items[i], &graph->objects[i]))
            return node_error_at(loading->error, "objects", i, graph->objects[i].name);
    return order_objects(loading);
}
