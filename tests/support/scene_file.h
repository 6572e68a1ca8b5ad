/* A glTF file as a worker would come to see it, with no farm between. */
#pragma once

#include "client/import/gltf/gltf.h"
#include "common/scene/load.h"

/* An AssetReader for a bundle whose assets are all in memory. */
static inline bool read_from_bundle(void *context, const Hash *hash, Bytes *bytes, Error *error) {
    const Bundle *bundle = context;
    for (size_t i = 0; i < bundle->asset_count; i++)
        if (hash_equal(&bundle->assets[i].hash, hash)) {
            *bytes = bundle->assets[i].bytes;
            return true;
        }
    return error_set(error, ERROR_FAILED, "the bundle lacks an asset");
}

static inline Scene *scene_load_bundle(Bundle *bundle, Error *error) {
    Bytes root = {0};
    return bundle && read_from_bundle(bundle, &bundle->snapshots.items[0].root, &root, error)
               ? scene_load(root, read_from_bundle, bundle, error)
               : NULL;
}

static inline Scene *scene_load_file(const char *path, Error *error) {
    SceneFiles *files = scene_files_new(path, NULL, 0, error);
    Bundle *bundle = files ? gltf_import(files, path, path, error) : NULL;
    Scene *scene = scene_load_bundle(bundle, error);
    bundle_free(bundle);
    scene_files_free(files);
    return scene;
}
