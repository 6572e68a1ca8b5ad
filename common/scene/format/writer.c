#include "common/scene/format/writer.h"

#include <string.h>
#include <sys/param.h>
#include <uthash.h>
#include <zstd.h>

#include "common/base/parallel.h"
#include "common/net/checksum.h"
#include "common/scene/format/root.h"

/* An asset costs a file, a sync and a round trip, which take about as long as sending MIN_ASSET_SIZE bytes.
 * So smaller arrays and runs lie in their parents. python/sheaf/encoding.py has the same figures. */
enum {
    MIN_ASSET_SIZE = 256 << 10,
    MAX_RUN_IN_ROOT = 4 << 10,  /* every frame sends its own root, so there the bar is lower */
    MEAN_PACK_EXCESS = 1 << 20, /* by which a pack passes MIN_ASSET_SIZE */
    MAX_PACK_SIZE = 4 << 20,    /* before its last node */
    MIN_TRACKED_SIZE = 256,     /* smaller arrays are not worth compressing, nor counting the repeats of */
    COMPRESSION_LEVEL = 1,      /* higher ones gain little on floats */
};

typedef ARRAY(uint8_t) Buffer;
typedef ARRAY(NodeAsset) NodeAssets;

typedef struct ListWriter {
    Buffer runs;    /* that are complete, as the list's field holds them */
    Buffer pending; /* the nodes of the next run */
    /* Packs are hashed side by side once the list is complete. Until then, `runs` has gaps for the hashes. */
    NodeAssets packs;
    ARRAY(size_t) gaps;
    uint32_t run_count, pending_count, node_count;
} ListWriter;

/* How much room the copies of one small array have taken. */
typedef struct Repeats {
    uint64_t checksum, bytes;
    UT_hash_handle hh;
} Repeats;

typedef struct KnownAsset {
    Hash hash;
    UT_hash_handle hh;
} KnownAsset;

struct NodeWriter {
    WrittenScene written;
    ListWriter *lists; /* one for each of the scene's fields */
    Repeats *repeats;
    KnownAsset *known;
    ARRAY(void *) entries; /* of those two tables */
    NodeAssets hashed;     /* the large arrays of the node that is being added, in the order of writing */
    size_t hashed_taken;
};

static void put(Buffer *buffer, const void *data, size_t size) {
    if (buffer->count + size > buffer->capacity) {
        buffer->capacity = MAX(2 * buffer->capacity, buffer->count + size);
        buffer->items = memory_resize(buffer->items, buffer->capacity, 1);
    }
    if (size)
        memcpy(buffer->items + buffer->count, data, size);
    buffer->count += size;
}

static void put_byte(Buffer *buffer, size_t value) {
    put(buffer, &(uint8_t){(uint8_t)value}, 1);
}

static void put_count(Buffer *buffer, size_t count) {
    put(buffer, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
}

/* False if the scene has that asset already. */
static bool claim_hash(NodeWriter *writer, const Hash *hash) {
    KnownAsset *known;
    HASH_FIND(hh, writer->known, hash, sizeof *hash, known);
    if (known)
        return false;
    known = ARRAY_PUSH(&writer->entries, NEW(KnownAsset));
    known->hash = *hash;
    HASH_ADD(hh, writer->known, hash, sizeof known->hash, known);
    return true;
}

static void hash_asset(void *assets, size_t index) {
    NodeAsset *asset = &((NodeAsset *)assets)[index];
    asset->hash = hash_of(asset->bytes.data, asset->bytes.size);
}

static void put_asset(NodeWriter *writer, Buffer *buffer, NodeAsset asset, bool lasting) {
    put(buffer, &asset.hash, sizeof asset.hash);
    if (!claim_hash(writer, &asset.hash))
        return;
    if (!lasting)
        asset.bytes.data =
            ARRAY_PUSH(&writer->written.allocations, memory_copy(asset.bytes.data, asset.bytes.size));
    ARRAY_PUSH(&writer->written.assets, asset);
}

static void put_blob(NodeWriter *writer, Buffer *buffer, unsigned storage, Bytes bytes, bool lasting) {
    put_byte(buffer, storage);
    if (storage & BLOB_IN_ASSET) {
        put_asset(writer, buffer, (NodeAsset){bytes, hash_of(bytes.data, bytes.size)}, lasting);
    } else {
        put_count(buffer, bytes.size);
        put(buffer, bytes.data, bytes.size);
    }
}

/* A small array that many nodes share becomes an asset once its copies have cost as much as one. Two arrays
 * with one checksum only get there sooner. */
static bool deserves_asset(NodeWriter *writer, Bytes bytes) {
    if (bytes.size >= MIN_ASSET_SIZE || bytes.size < MIN_TRACKED_SIZE)
        return bytes.size >= MIN_ASSET_SIZE;
    uint64_t checksum = checksum_of(bytes.data, bytes.size);
    Repeats *repeats;
    HASH_FIND(hh, writer->repeats, &checksum, sizeof checksum, repeats);
    if (!repeats) {
        repeats = ARRAY_PUSH(&writer->entries, NEW(Repeats));
        repeats->checksum = checksum;
        HASH_ADD(hh, writer->repeats, checksum, sizeof checksum, repeats);
    }
    repeats->bytes += bytes.size;
    return repeats->bytes >= MIN_ASSET_SIZE;
}

/* Whether it is sure to be an asset, byte for byte as it stands. */
static bool is_plain_asset(const NodeField *field, const NodeArray *array) {
    return !array->worth_compressing && array->count * node_element_size(field) >= MIN_ASSET_SIZE;
}

static void put_array(NodeWriter *writer, Buffer *buffer, const NodeField *field, const NodeArray *array) {
    Bytes bytes = {array->data, array->count * node_element_size(field)};
    put_count(buffer, array->count);
    if (writer->hashed_taken < writer->hashed.count && is_plain_asset(field, array)) {
        put_byte(buffer, BLOB_IN_ASSET);
        put_asset(writer, buffer, writer->hashed.items[writer->hashed_taken++], array->lasting);
        return;
    }
    unsigned storage = 0;
    void *compressed = NULL;
    if (array->worth_compressing && bytes.size >= MIN_TRACKED_SIZE) {
        /* Unless it saves a tenth, it does not fit, and the array stays as it is. */
        size_t room = bytes.size - bytes.size / 10;
        compressed = memory_resize(NULL, room, 1);
        size_t size = ZSTD_compress(compressed, room, bytes.data, bytes.size, COMPRESSION_LEVEL);
        if (!ZSTD_isError(size)) {
            bytes = (Bytes){compressed, size};
            storage = BLOB_COMPRESSED;
        }
    }
    bool lasting = array->lasting && !storage;
    put_blob(writer, buffer, storage | (deserves_asset(writer, bytes) ? BLOB_IN_ASSET : 0), bytes, lasting);
    free(compressed);
}

/* Makes a pack of the pending nodes if they have `min_size` bytes, and else leaves them in the list. */
static void end_run(NodeWriter *writer, ListWriter *list, size_t min_size) {
    if (!list->pending_count)
        return;
    put_count(&list->runs, list->pending_count);
    Buffer *nodes = &list->pending;
    if (nodes->count < min_size) {
        put_blob(writer, &list->runs, 0, (Bytes){nodes->items, nodes->count}, false);
    } else {
        put_byte(&list->runs, BLOB_IN_ASSET);
        ARRAY_PUSH(&list->gaps, list->runs.count);
        put(&list->runs, &(Hash){0}, sizeof(Hash));
        ARRAY_PUSH(&list->packs,
                   (NodeAsset){.bytes = {memory_resize(nodes->items, nodes->count, 1), nodes->count}});
        *nodes = (Buffer){0};
    }
    list->run_count++;
    list->pending.count = list->pending_count = 0;
}

static void put_node(NodeWriter *writer, Buffer *buffer, const NodeType *type, const void *node,
                     ListWriter *lists);

/* Whether a pack ends after a node depends on that node's bytes and not on its position, so that to insert or
 * change one leaves the other packs as they were. */
static void list_append(NodeWriter *writer, ListWriter *list, const NodeType *type, const void *node) {
    size_t start = list->pending.count;
    put_node(writer, &list->pending, type, node, NULL);
    list->pending_count++;
    list->node_count++;
    size_t size = list->pending.count - start;
    if (list->pending.count >= MAX_PACK_SIZE ||
        (list->pending.count >= MIN_ASSET_SIZE &&
         checksum_of(list->pending.items + start, size) % MEAN_PACK_EXCESS < size))
        end_run(writer, list, MIN_ASSET_SIZE);
}

static void add_packs(NodeWriter *writer, ListWriter *list) {
    parallel_for(list->packs.count, hash_asset, list->packs.items);
    for (size_t i = 0; i < list->packs.count; i++) {
        const NodeAsset *pack = &list->packs.items[i];
        memcpy(list->runs.items + list->gaps.items[i], &pack->hash, sizeof pack->hash);
        ARRAY_PUSH(&writer->written.allocations, (void *)pack->bytes.data);
        if (claim_hash(writer, &pack->hash))
            ARRAY_PUSH(&writer->written.assets, *pack);
    }
}

/* Clears the list. */
static void put_runs(NodeWriter *writer, Buffer *buffer, ListWriter *list, size_t min_size) {
    end_run(writer, list, min_size);
    add_packs(writer, list);
    put_count(buffer, list->run_count);
    put(buffer, list->runs.items, list->runs.count);
    free(list->runs.items);
    free(list->pending.items);
    free(list->packs.items);
    free(list->gaps.items);
}

static void put_list(NodeWriter *writer, Buffer *buffer, const NodeType *type, NodeList nodes) {
    ListWriter list = {0};
    for (size_t i = 0; i < nodes.count; i++)
        list_append(writer, &list, type, (const char *)nodes.items + i * type->size);
    put_runs(writer, buffer, &list, MIN_ASSET_SIZE);
}

static void put_choice(Buffer *buffer, const NodeField *field, uint32_t value) {
    size_t number = 0;
    while (number < field->choice_count && field->choices[number] != value)
        number++;
    put_byte(buffer, number);
}

static void put_text(Buffer *buffer, const char *text) {
    put_count(buffer, strlen(text));
    put(buffer, text, strlen(text));
}

static void put_field(NodeWriter *writer, Buffer *buffer, const NodeField *field, const void *node) {
    const void *member = node_member(node, field);
    if (field->kind == NODE_CHOICE)
        put_choice(buffer, field, *(const uint32_t *)member);
    else if (field->kind == NODE_TEXT)
        put_text(buffer, *(const char *const *)member);
    else if (field->kind == NODE_ARRAY)
        put_array(writer, buffer, field, member);
    else if (field->kind == NODE_ASSET)
        put_asset(writer, buffer, *(const NodeAsset *)member, true);
    else if (field->kind == NODE_LIST)
        put_list(writer, buffer, field->type, node_list(node, field));
    else if (field->kind != NODE_FLAG) /* which is true by being there */
        put(buffer, member, field->size);
}

/* `lists` is NULL but for the scene's node, whose lists have been written node by node. */
static void put_node(NodeWriter *writer, Buffer *buffer, const NodeType *type, const void *node,
                     ListWriter *lists) {
    put_byte(buffer, type->number);
    size_t count_offset = buffer->count;
    put_byte(buffer, 0);
    for (size_t number = 0; number < type->field_count; number++) {
        bool written = lists && lists[number].node_count;
        if (!written && !node_field_is_set(type, node, &type->fields[number]))
            continue;
        buffer->items[count_offset]++;
        put_byte(buffer, number);
        if (written)
            put_runs(writer, buffer, &lists[number], MAX_RUN_IN_ROOT);
        else
            put_field(writer, buffer, &type->fields[number], node);
    }
}

NodeWriter *node_writer_new(void) {
    NodeWriter *writer = NEW(NodeWriter);
    writer->lists = NEW_ARRAY(ListWriter, NODE_TYPE(Scene)->field_count);
    ARRAY_PUSH(&writer->written.assets, (NodeAsset){0}); /* the root's place */
    return writer;
}

/* In the order of put_node. */
static void find_plain_assets(const NodeType *type, const void *node, NodeAssets *assets) {
    for (const NodeField *field = type->fields; field < type->fields + type->field_count; field++) {
        if (field->kind == NODE_ARRAY) {
            const NodeArray *array = node_member(node, field);
            if (is_plain_asset(field, array))
                ARRAY_PUSH(assets,
                           (NodeAsset){.bytes = {array->data, array->count * node_element_size(field)}});
        }
        NodeList list = field->kind == NODE_LIST ? node_list(node, field) : (NodeList){0};
        for (size_t i = 0; i < list.count; i++)
            find_plain_assets(field->type, (const char *)list.items + i * field->type->size, assets);
    }
}

/* Hashing is most of the cost of a large mesh, so its arrays are hashed side by side first. */
uint32_t node_writer_add(NodeWriter *writer, const NodeType *type, const void *node) {
    ListWriter *list = &writer->lists[scene_list_field(type) - NODE_TYPE(Scene)->fields];
    writer->hashed.count = writer->hashed_taken = 0;
    find_plain_assets(type, node, &writer->hashed);
    parallel_for(writer->hashed.count, hash_asset, writer->hashed.items);
    list_append(writer, list, type, node);
    return list->node_count - 1;
}

static int compare_assets(const void *a, const void *b) {
    return hash_compare(&((const NodeAsset *)a)->hash, &((const NodeAsset *)b)->hash);
}

/* Sorts the other assets, as the root lists them. */
static void add_root(WrittenScene *written, const Buffer *node) {
    NodeAsset *others = written->assets.items + 1;
    RootHeader header = {ROOT_MAGIC, SCENE_FORMAT_VERSION, (uint32_t)written->assets.count - 1};
    qsort(others, header.asset_count, sizeof *others, compare_assets);
    Buffer root = {0};
    put(&root, &header, sizeof header);
    for (size_t i = 0; i < header.asset_count; i++)
        put(&root, &(RootAsset){others[i].hash, others[i].bytes.size}, sizeof(RootAsset));
    put(&root, node->items, node->count);
    ARRAY_PUSH(&written->allocations, root.items);
    written->assets.items[0] = (NodeAsset){{root.items, root.count}, hash_of(root.items, root.count)};
}

WrittenScene node_writer_finish(NodeWriter *writer, const SceneNode *scene) {
    Buffer node = {0};
    put_node(writer, &node, NODE_TYPE(Scene), scene, writer->lists);
    WrittenScene written = writer->written;
    add_root(&written, &node);
    free(node.items);
    HASH_CLEAR(hh, writer->repeats);
    HASH_CLEAR(hh, writer->known);
    for (size_t i = 0; i < writer->entries.count; i++)
        free(writer->entries.items[i]);
    free((void *)writer->entries.items);
    free(writer->hashed.items);
    free(writer->lists);
    free(writer);
    return written;
}

void written_scene_clear(WrittenScene *written) {
    for (size_t i = 0; i < written->allocations.count; i++)
        free(written->allocations.items[i]);
    free((void *)written->allocations.items);
    free(written->assets.items);
    *written = (WrittenScene){0};
}

bool written_scene_read(void *context, const Hash *hash, Bytes *bytes, Error *error) {
    const WrittenScene *written = context;
    const NodeAsset *found = bsearch(&(NodeAsset){.hash = *hash}, written->assets.items + 1,
                                     written->assets.count - 1, sizeof *found, compare_assets);
    if (!found)
        return error_set(error, ERROR_INPUT, "the scene has no asset %s", hash_text(hash).text);
    *bytes = found->bytes;
    return true;
}
