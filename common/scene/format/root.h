/* The outer layer of the format: a root's header, which lists every asset that its scene needs, and how a
 * node says where bytes lie. docs/scene-format.md has the layout. */
#pragma once

#include "common/base/hash.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as they lie in memory");

enum { SCENE_FORMAT_VERSION = 1 };

#define ROOT_MAGIC "SheafScn"

/* Opens a root that stands in for a scene that could not be made. The rest of it is the reason, as text. */
#define PLACEHOLDER_MAGIC "SheafErr"

typedef struct RootHeader {
    char magic[8];
    uint32_t version, asset_count;
} RootHeader;

/* These follow the header, in rising order of hash. The scene's node follows them. */
typedef struct RootAsset {
    Hash hash;
    uint64_t size;
} RootAsset;

/* The bits of the byte that opens a blob. */
enum { BLOB_IN_ASSET = 1 << 0, BLOB_COMPRESSED = 1 << 1 };

typedef struct Root {
    RootAsset *assets; /* free it */
    size_t asset_count;
    Bytes node;
} Root;

/* Fails with ERROR_INPUT, or with ERROR_FAILED for a later version of the format. */
bool root_parse(Bytes bytes, Root *root, Error *error);

/* Gives an asset's bytes, which must stay valid for as long as the caller says. It is called on the caller's
 * thread, at most once for a hash, and its error is passed on with its kind. */
typedef bool AssetReader(void *context, const Hash *hash, Bytes *bytes, Error *error);

/* The other assets that a root needs, each once, and their size in all. Free `*hashes`. */
bool root_list_assets(Bytes bytes, Hash **hashes, size_t *count, uint64_t *size, Error *error);
