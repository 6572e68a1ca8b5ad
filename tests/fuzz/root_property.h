/* Any bytes, taken as a root of Sheaf's format, must be refused or else keep scene_property.h.
 *
 * No fuzzer can guess a hash, so an input is a root and then its assets, end to end in the order and with the
 * sizes that the root lists. Their hashes go unchecked, as it is the asset cache that checks them. */
#pragma once

#include <sys/param.h>

#include "tests/fuzz/scene_property.h"
#include "tests/support/scene_file.h"

typedef struct JoinedAssets {
    Root root;
    Bytes rest;
    size_t next;
    ARRAY(void *)
    copies; /* each has an allocation of its own, so that a sanitizer sees a read past its end */
} JoinedAssets;

static inline Bytes take_piece(JoinedAssets *joined, size_t size) {
    size = MIN(size, joined->rest.size);
    Bytes piece = {ARRAY_PUSH(&joined->copies, memory_copy(joined->rest.data, size)), size};
    joined->rest = (Bytes){joined->rest.data + size, joined->rest.size - size};
    return piece;
}

static inline bool read_joined(void *context, const Hash *hash, Bytes *bytes, Error *error) {
    (void)hash, (void)error;
    JoinedAssets *joined = context;
    *bytes = take_piece(joined, joined->root.assets[joined->next++].size);
    return true;
}

/* Asserts the property, and tells whether the scene loaded. */
static inline bool check_root(const uint8_t *data, size_t size) {
    JoinedAssets joined = {.rest = {data, size}};
    Error error;
    if (!root_parse(joined.rest, &joined.root, &error))
        return check_scene(NULL, &error);
    size_t root_size = size;
    for (size_t i = 0; i < joined.root.asset_count; i++)
        root_size -= MIN(joined.root.assets[i].size, root_size);
    bool loaded =
        check_scene(scene_load(take_piece(&joined, root_size), read_joined, &joined, &error), &error);
    for (size_t i = 0; i < joined.copies.count; i++)
        free(joined.copies.items[i]);
    free((void *)joined.copies.items);
    free(joined.root.assets);
    return loaded;
}

/* The input for what a glTF file imports to, whose `data` is NULL if it does not. Free that. */
static inline Bytes join_imported(const char *path) {
    Error error;
    SceneFiles *files = scene_files_new(path, NULL, 0, &error);
    Bundle *bundle = files ? gltf_import(files, path, "seed", &error) : NULL;
    uint8_t *data = NULL;
    size_t size = 0;
    for (size_t i = 0; bundle && i < bundle->asset_count; i++) { /* the writer has them in that very order */
        Bytes asset = bundle->assets[i].bytes;
        data = memory_resize(data, size + asset.size, 1);
        memcpy(data + size, asset.data, asset.size);
        size += asset.size;
    }
    bundle_free(bundle);
    scene_files_free(files);
    return (Bytes){data, size};
}
