/* What an importer makes: a scene in Sheaf's format, checked, as roots and the assets that they need. */
#pragma once

#include "client/import/scene_files.h"
#include "common/scene/format/writer.h"
#include "common/scene/summary.h"

typedef struct BundleAsset {
    Hash hash;
    Bytes bytes;      /* `data` may be NULL where there is a path */
    const char *path; /* of the user's file that has these very bytes, or NULL */
    uint64_t offset;  /* in that file */
} BundleAsset;

typedef struct Snapshot {
    int32_t frame;
    Hash root;
    Hashes assets; /* all that it needs besides the root */
} Snapshot;

typedef struct Bundle {
    BundleAsset *assets; /* of all snapshots, roots included: each hash once */
    size_t asset_count;
    ARRAY(Snapshot) snapshots; /* in rising order of frame; where there is only one, it serves every frame */
    Hashes inputs;             /* the input_fingerprint of each image, even of those that do not travel */
    SceneSummary *summary;     /* of the first snapshot */
    Bytes mapping;             /* of a temporary file in which the assets lie, if there is one */
    ARRAY(void *) allocations; /* the bytes that lie in none of the scene's files */
} Bundle;

/* With nothing but an empty summary, to which warnings may be added. */
Bundle *bundle_new(void);
void bundle_free(Bundle *bundle);

/* Makes a written scene the bundle's only snapshot, and takes over its allocations. It checks all of the
 * scene but the images' pixels, and fills in the summary. */
bool bundle_take(Bundle *bundle, WrittenScene *written, Error *error);

/* The same, without the checks and the summary. */
void bundle_take_unchecked(Bundle *bundle, WrittenScene *written);

/* Gives a path to each asset whose bytes lie in one of the user's files. */
void bundle_locate_assets(Bundle *bundle, const SceneFiles *files);
