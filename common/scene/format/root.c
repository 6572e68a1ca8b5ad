#include "common/scene/format/root.h"

#include <string.h>
#include <sys/param.h>

static bool assets_are_in_order(const Root *root) {
    for (size_t i = 1; i < root->asset_count; i++)
        if (hash_compare(&root->assets[i - 1], &root->assets[i]) >= 0)
            return false;
    return true;
}

bool root_parse(Bytes bytes, Root *root, Error *error) {
    RootHeader header;
    *root = (Root){0};
    if (bytes.size > sizeof header.magic && bytes.data[sizeof header.magic] &&
        memcmp(bytes.data, PLACEHOLDER_MAGIC, sizeof header.magic) == 0)
        return error_set(error, ERROR_INPUT, "%.*s",
                         (int)MIN(bytes.size - sizeof header.magic, sizeof error->message),
                         bytes.data + sizeof header.magic);
    if (bytes.size < sizeof header || memcmp(bytes.data, ROOT_MAGIC, sizeof header.magic) != 0)
        return error_set(error, ERROR_INPUT, "the scene's root is not in Sheaf's format");
    memcpy(&header, bytes.data, sizeof header);
    if (header.version != SCENE_FORMAT_VERSION)
        return error_set(
            error, ERROR_FAILED,
            "the scene is in version %u of Sheaf's format, and this Sheaf reads version %d: upgrade it",
            header.version, SCENE_FORMAT_VERSION);
    size_t table_size = header.asset_count * sizeof(RootAsset), node_offset = sizeof header + table_size;
    if (node_offset > bytes.size)
        return error_set(error, ERROR_INPUT, "the scene's root is cut off in its list of assets");
    *root = (Root){memory_copy(bytes.data + sizeof header, table_size),
                   header.asset_count,
                   {bytes.data + node_offset, bytes.size - node_offset}};
    if (assets_are_in_order(root))
        return true;
    free(root->assets);
    *root = (Root){0};
    return error_set(error, ERROR_INPUT, "the scene's root lists its assets out of order");
}

bool root_list_assets(Bytes bytes, Hash **hashes, size_t *count, uint64_t *size, Error *error) {
    Root root;
    if (!root_parse(bytes, &root, error))
        return false;
    *hashes = NEW_ARRAY(Hash, root.asset_count);
    *count = root.asset_count;
    *size = 0;
    for (size_t i = 0; i < root.asset_count; i++) {
        (*hashes)[i] = root.assets[i].hash;
        *size += root.assets[i].size;
    }
    free(root.assets);
    return true;
}
