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
    Bundle *bundle = bundle_open(path, path, error);
    if (!bundle)
        return NULL;
    const BundleAsset *next = &bundle->assets[1];
    Scene *scene = scene_load(bundle->assets[0].bytes, read_next_asset, (void *)&next, error);
    bundle_free(bundle);
    return scene;
}
