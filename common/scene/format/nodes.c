#include "common/scene/format/nodes.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "common/scene/limits.h"

/* The table's words for bounds. */
#define ANY DBL_MAX
#define BIG LIMIT_MAGNITUDE
#define MANY LIMIT_LIST_NODES

#define FIRST(first, ...) first

#define NODE(Type) static const Type##Node Type##Node_defaults = {.encoded = {0},
#define END(Type) \
    }             \
    ;
#define INTEGER(Type, name, use, value) .name = (value),
#define CHOICE(Type, name, use, ...) .name = FIRST(__VA_ARGS__),
#define NUMBER(Type, name, use, ctype, min, max, value) .name = (ctype)(value),
#define NUMBERS(Type, name, use, ctype, width, min, max, ...) .name = {__VA_ARGS__},
#define INDEX(Type, name, ...) .name = NO_INDEX,
#include "common/scene/format/table_rows.h"

#define FIELD(Type, member, field_use, field_kind)                                                          \
    .name = #member, .kind = (field_kind), .use = NODE_##field_use, .offset = offsetof(Type##Node, member), \
    .size = sizeof(Type##Node_defaults.member)
#define COMPONENTS(ctype, count)                       \
    .component_size = sizeof(ctype), .width = (count), \
    .real = _Generic((ctype)0, float : 1, double : 1, default : 0)

#define NODE(Type) static const NodeField Type##Node_fields[] = {
#define END(Type) \
    }             \
    ;
#define FLAG(Type, name, use) {FIELD(Type, name, use, NODE_FLAG)},
#define INTEGER(Type, name, use, value) {FIELD(Type, name, use, NODE_INTEGER)},
#define CHOICE(Type, name, use, ...)                                                  \
    {FIELD(Type, name, use, NODE_CHOICE), .choices = (const uint32_t[]){__VA_ARGS__}, \
     .choice_count = COUNT_OF(((uint32_t[]){__VA_ARGS__}))},
#define NUMBER(Type, name, use, ctype, ...) NUMBERS(Type, name, use, ctype, 1, __VA_ARGS__)
#define NUMBERS(Type, name, use, ctype, count, low, high, ...) \
    {FIELD(Type, name, use, NODE_NUMBERS), COMPONENTS(ctype, count), .min = (low), .max = (high)},
#define TEXT(Type, name, use) {FIELD(Type, name, use, NODE_TEXT)},
#define INDEX(Type, name, use, Target) {FIELD(Type, name, use, NODE_INDEX), .type = NODE_TYPE(Target)},
#define INDICES(Type, name, use, Target) \
    {FIELD(Type, name, use, NODE_ARRAY), COMPONENTS(uint32_t, 1), .type = NODE_TYPE(Target)},
#define VALUES(Type, name, use, ctype, count) {FIELD(Type, name, use, NODE_ARRAY), COMPONENTS(ctype, count)},
#define ASSET(Type, name, use) {FIELD(Type, name, use, NODE_ASSET)},
#define LIST(Type, name, use, Child, length) \
    {FIELD(Type, name, use, NODE_LIST), .type = NODE_TYPE(Child), .max = (length)},
#include "common/scene/format/table.h"

enum {
#define NODE(Type) Type##Node_number,
#include "common/scene/format/table_rows.h"
};

#define NODE(Type)                                                                                 \
    const NodeType Type##Node_type = {Type##Node_number, sizeof(Type##Node), &Type##Node_defaults, \
                                      Type##Node_fields, COUNT_OF(Type##Node_fields)};
#include "common/scene/format/table_rows.h"

NodeList node_list(const void *node, const NodeField *field) {
    NodeList list;
    memcpy(&list, node_member(node, field), sizeof list);
    return list;
}

bool node_field_is_set(const NodeType *type, const void *node, const NodeField *field) {
    const void *member = node_member(node, field);
    switch (field->kind) {
    case NODE_TEXT:
        return *(const char *const *)member && **(const char *const *)member;
    case NODE_ARRAY:
        return ((const NodeArray *)member)->count;
    case NODE_ASSET:
        return ((const NodeAsset *)member)->bytes.size;
    case NODE_LIST:
        return node_list(node, field).count;
    default:
        return memcmp(member, node_member(type->defaults, field), field->size) != 0;
    }
}

const NodeField *scene_list_field(const NodeType *type) {
    const NodeField *field = SceneNode_fields;
    for (; field->kind != NODE_LIST || field->type != type; field++)
        assert(field + 1 < SceneNode_fields + COUNT_OF(SceneNode_fields));
    return field;
}

bool node_error_at(Error *error, const char *list, size_t index, const char *name) {
    if (error->kind != ERROR_INPUT)
        return false;
    return name && *name ? error_prefix(error, "%s[%zu] \"%.64s\"", list, index, name)
                         : error_prefix(error, "%s[%zu]", list, index);
}
