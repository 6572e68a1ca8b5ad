/* The named attributes of parts, objects and tables of instances. */
#include <string.h>

#include "common/scene/limits.h"
#include "common/scene/loading.h"
#include "common/scene/object_attributes.h"

static bool load_attribute(Loading *loading, const AttributeNode *node, const DomainSizes *sizes,
                           NamedAttribute *attribute) {
    *attribute = (NamedAttribute){string_copy(node->name), node->domain, node->width, NULL};
    if (node->width < 1 || node->width > 4)
        return error_set(loading->error, ERROR_INPUT, "width: %u is not from 1 to 4", node->width);
    if (!sizes->elements[node->domain])
        return error_set(loading->error, ERROR_INPUT,
                         "domain: what holds the attribute has no such elements");
    return load_spend(loading, sizeof *attribute + strlen(node->name)) &&
           load_array(loading, &node->values, sizes->elements[node->domain] * node->width,
                      &attribute->values);
}

bool load_named_attributes(Loading *loading, const AttributeNode *nodes, size_t count, DomainSizes sizes,
                           AttributeList *list) {
    if (count > LIMIT_ATTRIBUTE_NAMES)
        return error_set(loading->error, ERROR_INPUT, "attributes: there are %zu; the limit is %d", count,
                         LIMIT_ATTRIBUTE_NAMES);
    if (count)
        *list = (AttributeList){NEW_ARRAY(NamedAttribute, count), count};
    for (size_t i = 0; i < count; i++)
        if (!load_attribute(loading, &nodes[i], &sizes, &list->items[i]))
            return node_error_at(loading->error, "attributes", i, nodes[i].name);
    return true;
}

bool load_note_object_attributes(Loading *loading, AttributeList list) {
    Scene *scene = loading->scene;
    for (size_t i = 0; i < list.count; i++) {
        if (scene_has_object_attribute(scene, list.items[i].name))
            continue;
        if (scene->object_attribute_names.count == LIMIT_ATTRIBUTE_NAMES)
            return error_set(loading->error, ERROR_INPUT,
                             "attributes: they take the scene's objects past the limit of %d names",
                             LIMIT_ATTRIBUTE_NAMES);
        ARRAY_PUSH(&scene->object_attribute_names, list.items[i].name);
    }
    return true;
}
