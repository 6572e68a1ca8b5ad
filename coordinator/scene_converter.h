/* How the coordinator, which parses no scene, has one that release 1 stored made into today's format. */
#pragma once

#include "common/base/error.h"
#include "common/base/hash.h"

/* The farm's assets, for the length of one conversion. Both functions take `context` first. */
typedef struct AssetAccess {
    /* The bytes last until the conversion ends. An asset that is gone or damaged is ERROR_INPUT. */
    bool (*read)(void *context, const Hash *hash, Bytes *bytes, Error *error);
    /* Stores an asset that the new scene needs, and gives its hash. */
    bool (*write)(void *context, Bytes bytes, Hash *hash, Error *error);
    void *context;
} AssetAccess;

typedef struct ConvertedScene {
    Hash root;
    /* An environment map that lights it as release 1 did, for jobs that chose none; or all zeros. */
    Hash world;
    /* Why it cannot be rendered, if it has a kind. The root then gives workers this message. */
    Error loss;
} ConvertedScene;

/* `scene` comes zeroed. A failure stops the migration, which the next start takes up again. */
typedef bool SceneConverter(const Hash *manifest, const AssetAccess *assets, ConvertedScene *scene,
                            Error *error);
