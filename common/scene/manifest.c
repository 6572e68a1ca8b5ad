#include "common/scene/manifest.h"

#include "common/scene/gltf/reader.h"

typedef struct Manifest {
    json_t *root, *buffers, *images;
    const char *name;
    json_t *document;
    Hash *hashes;
    size_t count;
} Manifest;

static void manifest_clear(Manifest *manifest) {
    json_decref(manifest->root);
    free(manifest->hashes);
}

static bool damaged(Error *error) {
    return error_set(error, ERROR_INPUT, "the scene's manifest is damaged");
}

static bool manifest_parse(Bytes bytes, Manifest *manifest, Error *error) {
    *manifest = (Manifest){.root = json_loadb((const char *)bytes.data, bytes.size, 0, NULL)};
    json_int_t version = json_integer_value(json_object_get(manifest->root, "version"));
    if (version > MANIFEST_VERSION)
        return error_set(error, ERROR_FAILED, "the scene was sent by a newer Sheaf: upgrade this one");
    json_t *assets;
    if (json_unpack(manifest->root, "{s:s, s:o, s:o, s:o, s:o}", "name", &manifest->name, "assets", &assets,
                    "document", &manifest->document, "buffers", &manifest->buffers, "images",
                    &manifest->images) != 0)
        return damaged(error);
    manifest->count = json_array_size(assets);
    manifest->hashes = NEW_ARRAY(Hash, manifest->count);
    for (size_t i = 0; i < manifest->count; i++) {
        const char *text = json_string_value(json_array_get(assets, i));
        if (!text || !hash_parse(text, &manifest->hashes[i]))
            return damaged(error);
    }
    return true;
}

bool manifest_list_assets(Bytes bytes, Hash **hashes, size_t *count, uint64_t *size, Error *error) {
    Manifest manifest;
    bool parsed = manifest_parse(bytes, &manifest, error);
    if (parsed) {
        *hashes = memory_copy(manifest.hashes, manifest.count * sizeof(Hash));
        *count = manifest.count;
        *size = json_integer_value(json_object_get(manifest.root, "size"));
    }
    manifest_clear(&manifest);
    return parsed;
}

/* Empty where `position` is not one. */
static Bytes asset_at(const Manifest *manifest, const Bytes *assets, const json_t *position) {
    size_t index = (size_t)json_integer_value(position);
    return json_is_integer(position) && index < manifest->count ? assets[index] : (Bytes){0};
}

static Scene *read_assets(const Manifest *manifest, const Bytes *assets, Error *error) {
    Container container = {0};
    Scene *scene = NULL;
    if (container_parse(&container, asset_at(manifest, assets, manifest->document), error)) {
        for (size_t i = 0; i < document_count(&container.document, "buffers"); i++)
            container.buffers[i] = asset_at(manifest, assets, json_array_get(manifest->buffers, i));
        for (size_t i = 0; i < document_count(&container.document, "images"); i++)
            container.images[i] = asset_at(manifest, assets, json_array_get(manifest->images, i));
        for (size_t i = 0; i < manifest->count; i++)
            container.given += assets[i].size;
        scene = gltf_read(&container, manifest->name, READ_EVERYTHING);
    }
    if (scene)
        summary_index_names(scene->graph->summary);
    else
        error_prefix(error, "%s", manifest->name);
    container_clear(&container);
    return scene;
}

Scene *scene_load(Bytes bytes, AssetReader *reader, void *context, Error *error) {
    Manifest manifest;
    bool read = manifest_parse(bytes, &manifest, error);
    Bytes *assets = NEW_ARRAY(Bytes, manifest.count);
    for (size_t i = 0; i < manifest.count && read; i++)
        read = reader(context, &manifest.hashes[i], &assets[i], error);
    Scene *scene = read ? read_assets(&manifest, assets, error) : NULL;
    free(assets);
    manifest_clear(&manifest);
    return scene;
}
