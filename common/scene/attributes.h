/* Values that shader graphs read by name. */
#pragma once

#include "common/base/memory.h"

typedef struct NamedAttribute {
    char *name;
    uint32_t domain; /* a Domain of format/choices.h */
    uint32_t width;  /* from 1 to 4 */
    float *values;
} NamedAttribute;

typedef struct AttributeList {
    NamedAttribute *items;
    size_t count;
} AttributeList;

/* The first of that name, or NULL. */
const NamedAttribute *attribute_list_find(AttributeList list, const char *name);

void attribute_list_free(AttributeList list);

/* The value of a part's attribute at a corner of one of its triangles, which has that vertex. */
const float *attribute_at_corner(const NamedAttribute *attribute, size_t corner, uint32_t vertex);
