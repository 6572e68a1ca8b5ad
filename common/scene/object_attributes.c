#include "common/scene/object_attributes.h"

#include <string.h>

#include "common/scene/graph.h"

bool scene_has_object_attribute(const Scene *scene, const char *name) {
    for (size_t i = 0; i < scene->object_attribute_names.count; i++)
        if (strcmp(scene->object_attribute_names.items[i], name) == 0)
            return true;
    return false;
}

const NamedAttribute *scene_object_attribute(const Scene *scene, uint32_t object, const char *name) {
    const SceneObject *owner = &scene->graph->objects[object];
    const NamedAttribute *of_copies = attribute_list_find(owner->copy_attributes, name);
    return of_copies ? of_copies : attribute_list_find(owner->attributes, name);
}

Transform arrangement_object_transform(const Arrangement *arrangement, uint32_t object) {
    return arrangement->states[object].to_world;
}

Appearance scene_object_appearance(const Scene *scene, uint32_t object) {
    return scene->graph->objects[object].appearance;
}

LightLinks scene_object_links(const Scene *scene, uint32_t object) {
    return scene->graph->objects[object].links;
}

bool scene_object_error(const Scene *scene, uint32_t object, Error *error) {
    return node_error_at(error, "objects", object, scene->graph->objects[object].name);
}
