#include "common/scene/attributes.h"

#include <string.h>

#include "common/scene/format/choices.h"

const NamedAttribute *attribute_list_find(AttributeList list, const char *name) {
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(list.items[i].name, name) == 0)
            return &list.items[i];
    return NULL;
}

void attribute_list_free(AttributeList list) {
    for (size_t i = 0; i < list.count; i++) {
        free(list.items[i].name);
        free(list.items[i].values);
    }
    free(list.items);
}

const float *attribute_at_corner(const NamedAttribute *attribute, size_t corner, uint32_t vertex) {
    size_t element = attribute->domain == DOMAIN_VERTEX   ? vertex
                     : attribute->domain == DOMAIN_CORNER ? corner
                                                          : corner / 3;
    return attribute->values + element * attribute->width;
}
