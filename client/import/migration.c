#include "client/import/migration.h"

#include <string.h>

#include "client/import/gltf/gltf.h"

/* Release 1 left any scene with lamps in the dark, where one without a camera now has the studio. A job may
 * hold both kinds, so the dark is given as the scene's own world: a black Radiance image of two pixels. */
static bool keep_dark(const SceneSummary *summary, const AssetAccess *assets, Hash *world, Error *error) {
    static const uint8_t BLACK[] = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\0\0\0\0\0\0\0\0";
    return !summary->lights || summary->cameras.count ||
           assets->write(assets->context, (Bytes){BLACK, sizeof BLACK - 1}, world, error);
}

static bool store_bundle(const Bundle *bundle, const AssetAccess *assets, ConvertedScene *scene,
                         Error *error) {
    for (size_t i = 0; i < bundle->asset_count; i++)
        if (!assets->write(assets->context, bundle->assets[i].bytes, &(Hash){0}, error))
            return false;
    scene->root = bundle->snapshots.items[0].root;
    return keep_dark(bundle->summary, assets, &scene->world, error);
}

static bool store_placeholder(Error cause, const AssetAccess *assets, ConvertedScene *scene, Error *error) {
    error_set(&scene->loss, ERROR_INPUT,
              "submit this scene as a new job, since it could not be migrated from Sheaf 0.1.0: %s",
              cause.message);
    char *root = string_format(PLACEHOLDER_MAGIC "%s", scene->loss.message);
    bool stored = assets->write(assets->context, (Bytes){(uint8_t *)root, strlen(root)}, &scene->root, error);
    free(root);
    return stored;
}

bool migrate_scene(const Hash *manifest, const AssetAccess *assets, ConvertedScene *scene, Error *error) {
    Bytes bytes;
    Bundle *bundle = assets->read(assets->context, manifest, &bytes, error)
                         ? gltf_import_release_1(bytes, assets->read, assets->context, error)
                         : NULL;
    if (!bundle)
        return error->kind == ERROR_INPUT && store_placeholder(*error, assets, scene, error);
    bool stored = store_bundle(bundle, assets, scene, error);
    bundle_free(bundle);
    return stored;
}
