/* Assets on a worker's disk, each in a file named by its hash, that no other account can read. Any thread may
 * call, and any number of one account's processes may share the folder.
 *
 * A download grows in "<hash>.part", front to back, so the size of that file is where it resumes. It gets its
 * name once its hash is right. Whoever writes a byte writes the same one, and files are removed but never cut
 * short, so writers and readers need not exclude each other. Nothing is synced: every use checks the hash.
 * Past the limit, or when the disk is short, the files that were used longest ago go.
 *
 * Where that leaves no room, the error is ERROR_NO_ROOM or ERROR_HOST_TOO_SMALL, and a smaller scene may
 * still fit. Others are of kind ERROR_DISK. */
#pragma once

#include "common/base/hash.h"

typedef struct AssetCache AssetCache;

AssetCache *asset_cache_new(const char *folder, uint64_t limit, Error *error);
void asset_cache_free(AssetCache *cache);

/* Give the bytes back with file_unmap. One that is found damaged is removed, with ERROR_FAILED. */
bool asset_cache_map(AssetCache *cache, const Hash *hash, Bytes *bytes, Error *error);

/* Whether the cache has a file for it, which then counts as just used. The file is not read. */
bool asset_cache_touch(AssetCache *cache, const Hash *hash);

/* Gives its file a second name, on the same disk. Map it first, since this checks nothing. */
bool asset_cache_link(AssetCache *cache, const Hash *hash, const char *path);

/* For a scene's assets, which together have `size` bytes. Nothing is evicted for one that would not fit. */
bool asset_cache_make_room(AssetCache *cache, const Hash *hashes, size_t count, uint64_t size, Error *error);

/* Whether a write would now succeed, or fail only for lack of room. */
bool asset_cache_is_writable(AssetCache *cache);

typedef struct PartialAsset {
    AssetCache *cache;
    Hash hash;
    int descriptor;
    uint64_t size; /* so far */
} PartialAsset;

/* Begins a download, or takes it up where it was left. While another process advances it, this waits. */
bool partial_asset_open(AssetCache *cache, const Hash *hash, PartialAsset *partial, Error *error);

/* `total` is the size of the whole asset. One that cannot be written is thrown away, to free its room. */
bool partial_asset_append(PartialAsset *partial, Bytes piece, uint64_t total, Error *error);

/* Maps the asset and puts it in the cache. If its hash is wrong it is thrown away, with ERROR_FAILED. */
bool partial_asset_finish(PartialAsset *partial, Bytes *bytes, Error *error);

/* After a successful open, finished or not. */
void partial_asset_close(PartialAsset *partial);
