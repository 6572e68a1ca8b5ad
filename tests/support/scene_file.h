/* A glTF file as a worker would come to see it, with no farm between. */
#pragma once

#include "common/scene/bundle.h"

/* A manifest asks for its assets in the order that the bundle holds them. */
static inline bool read_next_asset(void *context, const Hash *hash, Bytes *bytes, Error *error) {
    (void)hash, (void)error;
    const BundleAsset **next = context;
    *bytes = (*next)++->bytes;
    return true;
}

static inline Scene *scene_load_file(const char *path, Error *error) {
    SceneFiles *files = scene_files_new(path, NULL, 0, error);
    Bundle *bundle = files ? bundle_open(files, path, path, error) : NULL;
    const BundleAsset *next = bundle ? &bundle->assets[1] : NULL;
    Scene *scene = bundle ? scene_load(bundle->assets[0].bytes, read_next_asset, (void *)&next, error) : NULL;
    bundle_free(bundle);
    scene_files_free(files);
    return scene;
}
