/* Gives one task the assets that it needs: from the cache, else from the coordinator through the cache.
 * It connects only if it must, and belongs to the task's thread. */
#pragma once

#include "worker/asset_cache.h"
#include "worker/cancellation.h"

typedef struct FetchedAsset FetchedAsset;

/* Fill in the first three fields and leave the rest 0. */
typedef struct Fetcher {
    AssetCache *cache;
    const FarmKey *key;
    Cancellation *cancellation;
    atomic_bool downloading; /* any thread may look */
    uint64_t bytes_downloaded;
    bool lacking; /* the last failure was that the coordinator has no good copy of `wanted` */
    Hash wanted;
    Error warning; /* of the last damaged file that it found in the cache */
    Connection *connection;
    FetchedAsset *assets;
} Fetcher;

/* The bytes have been checked against the hash, and last until fetcher_release. */
bool fetcher_get(Fetcher *fetcher, const Hash *hash, Bytes *bytes, Error *error);

/* The same as an AssetReader. */
bool fetcher_read(void *fetcher, const Hash *hash, Bytes *bytes, Error *error);

/* In the cache, for all the assets that a root lists. */
bool fetcher_make_room(Fetcher *fetcher, Bytes root, Error *error);

/* Downloads those that the cache lacks and hangs up, so that the connection is never left idle while
 * something is decoded. Those in the cache are not read. */
bool fetcher_prefetch(Fetcher *fetcher, Bytes root, Error *error);

/* Call it before slow work, to free the coordinator of an idle peer. A later download connects again. */
void fetcher_hang_up(Fetcher *fetcher);

/* Hands over the assets that it has given. Until they are released, any fetcher gives them without reading
 * and checking their files again. */
FetchedAsset *fetcher_keep_assets(Fetcher *fetcher);
void fetched_assets_release(FetchedAsset *assets);

/* Hangs up and releases the assets. The fetcher may be used again. */
void fetcher_release(Fetcher *fetcher);
