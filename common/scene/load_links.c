/* Light linking and shadow linking, of objects and of lamps. */
#include "common/scene/limits.h"
#include "common/scene/loading.h"

static bool read_links(Loading *loading, const LightLinksNode *node, LightLinks *links) {
    if (node->light_set > LIMIT_LINK_SETS || node->shadow_set > LIMIT_LINK_SETS ||
        (node->unlit_by | node->shadowless_in) >> LIMIT_LINK_SETS)
        return error_set(loading->error, ERROR_INPUT, "light_links: it names a set past the limit of %d",
                         LIMIT_LINK_SETS);
    *links = (LightLinks){node->light_set, node->shadow_set, node->unlit_by, node->shadowless_in};
    loading->scene->links_lights |= node->light_set || node->shadow_set;
    loading->scene->hides_objects |= node->shadowless_in != 0;
    return true;
}

static bool wears_only_graphs(const Scene *scene, const Mesh *mesh) {
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        if (!(scene->materials[mesh->primitives[i].material].flags & MATERIAL_GRAPH))
            return false;
    return true;
}

static bool link_object(Loading *loading, const ObjectNode *node, SceneObject *object) {
    if (node->mesh == NO_INDEX || !wears_only_graphs(loading->scene, &loading->scene->meshes[node->mesh]))
        return error_set(loading->error, ERROR_INPUT,
                         "light_links: it needs a mesh whose materials have shaders");
    return read_links(loading, node->light_links.items, &object->links);
}

static bool link_lamp(Loading *loading, const LampNode *node, Light *light) {
    if (!light_has_shape(light))
        return error_set(loading->error, ERROR_INPUT, "light_links: it needs one of Blender's kinds of lamp");
    return read_links(loading, node->light_links.items, &light->links);
}

bool load_links(Loading *loading) {
    const SceneNode *nodes = loading->nodes;
    for (size_t i = 0; i < nodes->objects.count; i++) {
        const ObjectNode *node = &nodes->objects.items[i];
        if (node->light_links.count && !link_object(loading, node, &loading->graph->objects[i]))
            return node_error_at(loading->error, "objects", i, node->name);
    }
    for (size_t i = 0; i < nodes->lamps.count; i++) {
        const LampNode *node = &nodes->lamps.items[i];
        if (node->light_links.count && !link_lamp(loading, node, &loading->graph->lights[i]))
            return node_error_at(loading->error, "lamps", i, node->name);
    }
    return true;
}
