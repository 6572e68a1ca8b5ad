#include "common/scene/format/reader.h"

#include <inttypes.h>
#include <string.h>
#include <zstd.h>

#include "common/base/text.h"
#include "common/scene/format/checks.h"
#include "common/scene/limits.h"

/* A node's type and its count of fields. */
enum { MIN_NODE_SIZE = 2 };

/* Each of the `take` functions moves `rest` past what it reads. */
static bool take_bytes(Bytes *rest, uint64_t size, Bytes *bytes, Error *error) {
    if (size > rest->size)
        return error_set(error, ERROR_INPUT, "it is cut off");
    *bytes = (Bytes){rest->data, size};
    *rest = (Bytes){rest->data + size, rest->size - size};
    return true;
}

static bool take(Bytes *rest, void *value, size_t size, Error *error) {
    Bytes bytes = {0};
    if (!take_bytes(rest, size, &bytes, error))
        return false;
    memcpy(value, bytes.data, size);
    return true;
}

/* Gives the asset's size but not its data, and its place in the root's list. */
static bool take_asset(const NodeReader *reader, Bytes *rest, NodeAsset *asset, uint32_t *index,
                       Error *error) {
    if (!take(rest, &asset->hash, sizeof asset->hash, error) ||
        !scene_input_find(&reader->input, &asset->hash, index, error))
        return false;
    asset->bytes = (Bytes){NULL, reader->input.root.assets[*index].size};
    return true;
}

typedef struct Blob {
    uint8_t storage;
    Bytes bytes;
    uint32_t asset; /* with BLOB_IN_ASSET, as take_asset gives it and `bytes` */
} Blob;

/* `allowed` has the bits that its storage may have. */
static bool take_blob(const NodeReader *reader, Bytes *rest, unsigned allowed, Blob *blob, Error *error) {
    if (!take(rest, &blob->storage, sizeof blob->storage, error))
        return false;
    if (blob->storage & ~allowed)
        return error_set(error, ERROR_INPUT, "%u is no way to store it", blob->storage);
    if (blob->storage & BLOB_IN_ASSET) {
        NodeAsset asset = {0};
        bool found = take_asset(reader, rest, &asset, &blob->asset, error);
        blob->bytes = asset.bytes;
        return found;
    }
    uint32_t size;
    return take(rest, &size, sizeof size, error) && take_bytes(rest, size, &blob->bytes, error);
}

/* Zeroed, and freed with the reader. NULL on failure. */
static void *allocate(NodeReader *reader, size_t count, size_t size, Error *error) {
    if (!scene_input_spend(&reader->input, 0, count * size, error))
        return NULL;
    return ARRAY_PUSH(&reader->allocations, memory_new(count, size));
}

static bool take_text(NodeReader *reader, Bytes *rest, const char **member, Error *error) {
    uint32_t size;
    Bytes bytes = {0};
    if (!take(rest, &size, sizeof size, error) || !take_bytes(rest, size, &bytes, error))
        return false;
    if (memchr(bytes.data, 0, size))
        return error_set(error, ERROR_INPUT, "it holds a zero byte");
    char *text = allocate(reader, bytes.size + 1, 1, error);
    if (text)
        *member = text_make_printable(memcpy(text, bytes.data, size));
    return text;
}

static bool take_choice(const NodeField *field, Bytes *rest, uint32_t *member, Error *error) {
    uint8_t number;
    if (!take(rest, &number, sizeof number, error))
        return false;
    if (number >= field->choice_count)
        return error_set(error, ERROR_INPUT, "this Sheaf knows no choice %u", number);
    *member = field->choices[number];
    return true;
}

static bool check_size(const NodeArray *array, Bytes stored, bool compressed, Error *error) {
    uint64_t size = compressed ? ZSTD_getFrameContentSize(stored.data, stored.size) : stored.size;
    return size == array->count * node_element_size(array->field) ||
           error_set(error, ERROR_INPUT, "its bytes do not make %zu elements", array->count);
}

static bool take_array(const NodeReader *reader, const NodeField *field, Bytes *rest, NodeArray *array,
                       Error *error) {
    uint32_t count;
    Blob blob = {0};
    if (!take(rest, &count, sizeof count, error) ||
        !take_blob(reader, rest, BLOB_IN_ASSET | BLOB_COMPRESSED, &blob, error))
        return false;
    if (count > LIMIT_VERTICES)
        return error_set(error, ERROR_INPUT, "it has %u elements; the limit is %d", count, LIMIT_VERTICES);
    bool compressed = blob.storage & BLOB_COMPRESSED, in_asset = blob.storage & BLOB_IN_ASSET;
    *array = (NodeArray){blob.bytes.data, count, .asset = in_asset ? blob.asset + 1 : 0,
                         .compressed_size = compressed ? blob.bytes.size : 0, .field = field};
    /* What an asset decompresses to is known only once it is read. */
    return (in_asset && array->compressed_size) || check_size(array, blob.bytes, compressed, error);
}

/* Some of a list's nodes, end to end. */
typedef struct NodeRun {
    uint32_t count;
    Blob blob;
} NodeRun;

static bool take_run(NodeReader *reader, Bytes *rest, NodeRun *run, Error *error) {
    if (!take(rest, &run->count, sizeof run->count, error) ||
        !take_blob(reader, rest, BLOB_IN_ASSET, &run->blob, error))
        return false;
    if (run->blob.storage & BLOB_IN_ASSET &&
        !scene_input_read(&reader->input, run->blob.asset, &run->blob.bytes, error))
        return false;
    return run->count <= run->blob.bytes.size / MIN_NODE_SIZE ||
           error_set(error, ERROR_INPUT, "%zu bytes cannot hold %u nodes", run->blob.bytes.size, run->count);
}

static bool take_node(NodeReader *reader, const NodeType *type, Bytes *rest, void *node, Error *error);

/* Adds the run's nodes to a list that has room for them. */
static bool read_run(NodeReader *reader, const NodeField *field, NodeRun run, NodeList *list, Error *error) {
    /* One pack can be named any number of times, and reading it is work even where it yields little. */
    if (run.blob.storage & BLOB_IN_ASSET) {
        reader->input.spent += run.blob.bytes.size + sizeof(NodePack);
        ARRAY_PUSH(&reader->packs, (NodePack){reader->input.root.assets[run.blob.asset].hash, field->type,
                                              list->count, run.count});
    }
    if (!scene_input_spend(&reader->input, 0, 0, error))
        return false;
    for (uint32_t i = 0; i < run.count; i++, list->count++) {
        void *node = (char *)list->items + list->count * field->type->size;
        if (!take_node(reader, field->type, &run.blob.bytes, node, error))
            return node_error_at(error, field->name, list->count, NULL);
    }
    return !run.blob.bytes.size || error_set(error, ERROR_INPUT, "%s: bytes follow its nodes", field->name);
}

static bool in_field(const NodeField *field, Error *error) {
    return error->kind == ERROR_INPUT && error_prefix(error, "%s", field->name);
}

/* Goes over the runs twice, first to count the nodes. */
static bool take_list(NodeReader *reader, const NodeField *field, Bytes *rest, void *member, Error *error) {
    uint32_t run_count;
    if (!take(rest, &run_count, sizeof run_count, error))
        return in_field(field, error);
    NodeRun run = {0};
    uint64_t count = 0;
    Bytes ahead = *rest;
    for (uint32_t i = 0; i < run_count; i++, count += run.count)
        if (!take_run(reader, &ahead, &run, error))
            return in_field(field, error);
    if (count > (uint64_t)field->max)
        return error_set(error, ERROR_INPUT, "%s: there are %" PRIu64 "; the limit is %.0f", field->name,
                         count, field->max);
    NodeList list = {.items = allocate(reader, count, field->type->size, error)};
    if (!list.items)
        return in_field(field, error);
    for (uint32_t i = 0; i < run_count; i++)
        if (!take_run(reader, rest, &run, error) || !read_run(reader, field, run, &list, error))
            return false;
    memcpy(member, &list, sizeof list);
    return true;
}

static bool take_field(NodeReader *reader, const NodeField *field, Bytes *rest, void *node, Error *error) {
    void *member = (char *)node + field->offset;
    switch (field->kind) {
    case NODE_FLAG:
        return *(bool *)member = true;
    case NODE_CHOICE:
        return take_choice(field, rest, member, error) || in_field(field, error);
    case NODE_TEXT:
        return take_text(reader, rest, member, error) || in_field(field, error);
    case NODE_ARRAY:
        return take_array(reader, field, rest, member, error) || in_field(field, error);
    case NODE_ASSET:
        return take_asset(reader, rest, member, &(uint32_t){0}, error) || in_field(field, error);
    case NODE_LIST:
        return take_list(reader, field, rest, member, error);
    default:
        return take(rest, member, field->size, error) || in_field(field, error);
    }
}

static bool take_node(NodeReader *reader, const NodeType *type, Bytes *rest, void *node, Error *error) {
    const uint8_t *start = rest->data;
    uint8_t type_number, field_count, number;
    memcpy(node, type->defaults, type->size);
    if (!take(rest, &type_number, 1, error) || !take(rest, &field_count, 1, error))
        return false;
    if (type_number != type->number)
        return error_set(error, ERROR_INPUT, "it is a node of type %u, where one of type %u belongs",
                         type_number, type->number);
    for (unsigned i = 0, lowest = 0; i < field_count; i++, lowest = number + 1u) {
        if (!take(rest, &number, 1, error))
            return false;
        if (number < lowest)
            return error_set(error, ERROR_INPUT, "its fields are out of order");
        if (number >= type->field_count)
            return error_set(error, ERROR_INPUT, "it has field %u, which this Sheaf does not know", number);
        if (!take_field(reader, &type->fields[number], rest, node, error))
            return false;
    }
    *(Bytes *)node = (Bytes){start, rest->data - start}; /* every node begins with `encoded` */
    return true;
}

bool node_reader_open(NodeReader *reader, Bytes root, AssetReader *read_asset, void *context, Error *error) {
    *reader = (NodeReader){0};
    if (!scene_input_fill(&reader->input, root, read_asset, context, error))
        return false;
    Bytes rest = reader->input.root.node;
    if (!take_node(reader, NODE_TYPE(Scene), &rest, &reader->scene, error))
        return false;
    if (rest.size)
        return error_set(error, ERROR_INPUT, "bytes follow the scene's node");
    return check_nodes(&reader->scene, error);
}

void node_reader_close(NodeReader *reader) {
    for (size_t i = 0; i < reader->allocations.count; i++)
        free(reader->allocations.items[i]);
    free((void *)reader->allocations.items);
    free(reader->packs.items);
    scene_input_clear(&reader->input);
}

/* NULL if the data is damaged. */
static void *copy_elements(const NodeArray *array, size_t size, Error *error) {
    if (!array->compressed_size)
        return memory_copy(array->data, size);
    void *elements = memory_new(size, 1);
    if (ZSTD_decompress(elements, size, array->data, array->compressed_size) == size)
        return elements;
    free(elements);
    error_set(error, ERROR_INPUT, "the compressed data is damaged");
    return NULL;
}

static bool read_data(NodeReader *reader, NodeArray *array, Error *error) {
    Bytes stored;
    if (!array->asset)
        return true;
    if (!scene_input_read(&reader->input, array->asset - 1, &stored, error))
        return false;
    array->data = stored.data;
    return check_size(array, stored, array->compressed_size, error);
}

bool node_reader_file(NodeReader *reader, const NodeAsset *file, Bytes *bytes, Error *error) {
    uint32_t index = 0;
    return scene_input_find(&reader->input, &file->hash, &index, error) &&
           scene_input_read(&reader->input, index, bytes, error);
}

void *node_reader_array(NodeReader *reader, const NodeArray *array, Error *error) {
    size_t size = array->count * node_element_size(array->field);
    NodeArray read = *array;
    void *elements = read_data(reader, &read, error) && scene_input_spend(&reader->input, size, 0, error)
                         ? copy_elements(&read, size, error)
                         : NULL;
    if (elements && check_elements(&reader->scene, array->field, elements, array->count, error))
        return elements;
    free(elements);
    in_field(array->field, error);
    return NULL;
}
