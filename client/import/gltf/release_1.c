/* Release 1 stored a scene as glTF that was cut into assets, with a manifest that lists them:
 *
 *     {"version": 1, "name": "room.glb", "assets": [HASH, ...],
 *      "document": 0, "buffers": [1], "images": [2, null]}
 *
 * The numbers are positions in "assets". The document is glTF JSON. Its buffers and images are the assets
 * listed here, in order, whatever their "uri" says; an image that nothing wears is null. */
#include <string.h>

#include "client/import/gltf/gltf.h"
#include "client/import/gltf/import_container.h"

typedef struct Manifest {
    const char *name;
    json_t *hashes, *document, *buffers, *images;
    Bytes *assets; /* one for each hash */
} Manifest;

static bool damaged(Error *error) {
    return error_set(error, ERROR_INPUT, "the scene's manifest is damaged");
}

static bool read_assets(Manifest *manifest, AssetReader *reader, void *context, Error *error) {
    manifest->assets = NEW_ARRAY(Bytes, json_array_size(manifest->hashes));
    for (size_t i = 0; i < json_array_size(manifest->hashes); i++) {
        const char *text = json_string_value(json_array_get(manifest->hashes, i));
        Hash hash;
        if (!text || !hash_parse(text, &hash))
            return damaged(error);
        if (!reader(context, &hash, &manifest->assets[i], error))
            return false;
    }
    return true;
}

/* Empty where `position` is not one. */
static Bytes asset_at(const Manifest *manifest, const json_t *position) {
    size_t index = (size_t)json_integer_value(position);
    bool valid = json_is_integer(position) && index < json_array_size(manifest->hashes);
    return valid ? manifest->assets[index] : (Bytes){0};
}

static bool was_converted(const char *name) {
    const char *extension = strrchr(name, '.');
    return extension && strcasecmp(extension, ".gltf") != 0 && strcasecmp(extension, ".glb") != 0;
}

static Bundle *import_assets(const Manifest *manifest, Error *error) {
    Container container = {.document.converted = was_converted(manifest->name)};
    Bundle *bundle = NULL;
    if (container_parse(&container, asset_at(manifest, manifest->document), error)) {
        for (size_t i = 0; i < document_count(&container.document, "buffers"); i++)
            container.buffers[i] = asset_at(manifest, json_array_get(manifest->buffers, i));
        for (size_t i = 0; i < document_count(&container.document, "images"); i++)
            container.images[i] = asset_at(manifest, json_array_get(manifest->images, i));
        for (size_t i = 0; i < json_array_size(manifest->hashes); i++)
            container.given += manifest->assets[i].size;
        bundle = import_container(&container, manifest->name, NULL);
    }
    container_clear(&container);
    return bundle;
}

Bundle *gltf_import_release_1(Bytes bytes, AssetReader *reader, void *context, Error *error) {
    json_t *json = json_loadb((const char *)bytes.data, bytes.size, 0, NULL);
    Manifest manifest = {0};
    Bundle *bundle = NULL;
    if (json_unpack(json, "{s:s, s:o, s:o, s:o, s:o}", "name", &manifest.name, "assets", &manifest.hashes,
                    "document", &manifest.document, "buffers", &manifest.buffers, "images",
                    &manifest.images) != 0)
        damaged(error);
    else if (read_assets(&manifest, reader, context, error))
        bundle = import_assets(&manifest, error);
    free(manifest.assets);
    json_decref(json);
    return bundle;
}
