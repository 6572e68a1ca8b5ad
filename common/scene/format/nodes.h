/* A struct for each node type of table.h, such as MeshNode, and a description of it for generic code.
 *
 * The reader fills these structs and the writer takes them. They own nothing. To make one, start from
 * NODE_DEFAULT(Mesh), since not every default is zero. */
#pragma once

#include "common/base/hash.h"
#include "common/scene/format/choices.h"
#include "common/scene/material.h"

#define NO_INDEX 0xffffffffu /* spelt as in kernels/scene_data.h, since some files have both */

typedef struct NodeField NodeField;

/* In a node that was read, take the elements with node_reader_array. */
typedef struct NodeArray {
    const void *data;
    size_t count; /* of elements, each of its field's width */
    /* For the writer. It copies the elements unless they are `lasting`, and so outlive its assets. */
    bool lasting, worth_compressing;
    /* From the reader. */
    uint32_t asset; /* 0, or one more than the place in the root's list of the asset that stands for `data` */
    size_t compressed_size; /* of `data`, or 0 where that holds the elements as they are */
    const NodeField *field;
} NodeArray;

/* The writer needs both members, and does not copy the bytes. In a node that was read they have only their
 * size: take them with node_reader_file. */
typedef struct NodeAsset {
    Bytes bytes;
    Hash hash;
} NodeAsset;

/* `encoded` is set in a node that was read: the bytes whose hash is its identity. */
#define NODE(Type)              \
    typedef struct Type##Node { \
        Bytes encoded;
#define END(Type) \
    }             \
    Type##Node;
#define FLAG(Type, name, use) bool name;
#define INTEGER(Type, name, ...) uint32_t name;
#define CHOICE(Type, name, ...) uint32_t name;
#define NUMBER(Type, name, use, ctype, ...) ctype name;
#define NUMBERS(Type, name, use, ctype, width, ...) ctype name[width];
#define TEXT(Type, name, use) const char *name; /* NULL or printable */
#define INDEX(Type, name, ...) uint32_t name;
#define INDICES(Type, name, ...) NodeArray name;
#define VALUES(Type, name, ...) NodeArray name;
#define ASSET(Type, name, use) NodeAsset name;
#define LIST(Type, name, use, Child, max) \
    ARRAY(struct Child##Node) name; /* NOLINT(bugprone-macro-parentheses) */
#include "common/scene/format/table.h"

typedef enum NodeFieldKind {
    NODE_FLAG,
    NODE_INTEGER,
    NODE_CHOICE,
    NODE_NUMBERS,
    NODE_TEXT,
    NODE_INDEX,
    NODE_ARRAY,
    NODE_ASSET,
    NODE_LIST,
} NodeFieldKind;

typedef enum NodeFieldUse { NODE_OPTIONAL, NODE_REQUIRED, NODE_RESERVED } NodeFieldUse;

typedef struct NodeType NodeType;

struct NodeField {
    const char *name;
    NodeFieldKind kind;
    NodeFieldUse use;
    size_t offset, size;          /* of its member */
    size_t component_size, width; /* of numbers, or of an array's elements */
    bool real;                    /* those components are floats or doubles */
    double min, max;              /* of numbers; `max` also bounds a list's length */
    const NodeType *type;         /* of a list's nodes, or of what indices point at */
    const uint32_t *choices;      /* in the order of their stored numbers */
    size_t choice_count;
};

struct NodeType {
    uint8_t number;
    size_t size;
    const void *defaults;
    const NodeField *fields;
    size_t field_count;
};

#define NODE_TYPE(Type) (&Type##Node_type)
#define NODE_DEFAULT(Type) (*(const Type##Node *)Type##Node_type.defaults)

#define NODE(Type) extern const NodeType Type##Node_type;
#include "common/scene/format/table_rows.h"

/* A list of any type, as generic code sees it. */
typedef ARRAY(void) NodeList;

static inline const void *node_member(const void *node, const NodeField *field) {
    return (const char *)node + field->offset;
}

static inline size_t node_element_size(const NodeField *field) {
    return field->component_size * field->width;
}

NodeList node_list(const void *node, const NodeField *field);

/* Whether the field differs from its default. Only such fields are stored. */
bool node_field_is_set(const NodeType *type, const void *node, const NodeField *field);

/* The scene's list of that type, which must have one. */
const NodeField *scene_list_field(const NodeType *type);

/* Says where an error of kind ERROR_INPUT was met: in the node at `index` of the list `list`, whose name may
 * be NULL. Other errors are not about a place, and stay as they are. Returns false. */
bool node_error_at(Error *error, const char *list, size_t index, const char *name);
