/* A scene as it travels: assets named by their content, one of which is the manifest that lists the rest.
 * The client makes a bundle from a glTF file; a worker loads it without opening any path.
 * Errors name the scene's file and the place in it, and are of kind ERROR_INPUT. */
#pragma once

#include "common/base/hash.h"
#include "common/scene/scene.h"
#include "common/scene/scene_files.h"
#include "common/scene/summary.h"

typedef struct BundleAsset {
    Hash hash;
    Bytes bytes;
} BundleAsset;

typedef struct BundleStorage BundleStorage;

typedef struct Bundle {
    BundleAsset *assets; /* each hash once; assets[0] is the manifest, whose hash is Shot.scene */
    size_t asset_count;
    Hashes inputs; /* the input_fingerprint of each image, even of those that do not travel */
    SceneSummary *summary;
    BundleStorage *storage; /* holds the bytes that lie in none of the scene's files */
} Bundle;

/* Reads a .gltf or .glb and what it names, and checks all of it but the images' pixels.
 * `name` stands for the file in messages, here and on workers. `files` must outlive the bundle. Any thread
 * may call this. */
Bundle *bundle_open(SceneFiles *files, const char *path, const char *name, Error *error);
void bundle_free(Bundle *bundle);

/* The other assets that a manifest needs, each once, and their size in all, which is 0 where the manifest
 * does not say. Free `*hashes`. */
bool manifest_list_assets(Bytes manifest, Hash **hashes, size_t *count, uint64_t *size, Error *error);

/* Gives an asset's bytes, which must stay valid until scene_load returns. It is called on the caller's
 * thread, at most once for a hash, and its error is passed on with its kind. */
typedef bool AssetReader(void *context, const Hash *hash, Bytes *bytes, Error *error);

Scene *scene_load(Bytes manifest, AssetReader *reader, void *context, Error *error);
