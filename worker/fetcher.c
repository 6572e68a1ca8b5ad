#include "worker/fetcher.h"

#include <uthash.h>

#include "common/base/cancel_point.h"
#include "common/base/file.h"
#include "common/base/memo.h"
#include "common/net/client.h"
#include "common/scene/format/root.h"

struct FetchedAsset {
    Hash hash;
    const Bytes *mapping; /* from common/base/memo.h */
    UT_hash_handle hh;
};

static bool take_piece(void *partial, uint64_t offset, uint64_t size, Bytes piece, Error *error) {
    (void)offset;
    return cancel_point(error) && partial_asset_append(partial, piece, size, error);
}

static bool download(Fetcher *fetcher, const Hash *hash, Bytes *bytes, bool *resumed, Error *error) {
    PartialAsset partial;
    if (!partial_asset_open(fetcher->cache, hash, &partial, error))
        return false;
    if (!fetcher->connection)
        fetcher->connection = cancellation_connect(fetcher->cancellation, fetcher->key);
    uint64_t offset = partial.size;
    bool ended = client_download_asset(fetcher->connection, hash, offset, take_piece, &partial, error) ||
                 error->kind == ERROR_INPUT;
    bool whole = ended && partial_asset_finish(&partial, bytes, error);
    fetcher->bytes_downloaded += partial.size - offset;
    fetcher->lacking = ended && !whole && error->kind == ERROR_FAILED;
    *resumed = offset > 0;
    partial_asset_close(&partial);
    return whole;
}

static bool fetch(Fetcher *fetcher, const Hash *hash, Bytes *bytes, Error *error) {
    bool resumed = false;
    fetcher->wanted = *hash;
    fetcher->downloading = true;
    bool whole = download(fetcher, hash, bytes, &resumed, error);
    /* The damage may have been in the part that was here already, which is now gone. */
    if (fetcher->lacking && resumed)
        whole = download(fetcher, hash, bytes, &resumed, error);
    fetcher->downloading = false;
    if (fetcher->lacking)
        return error_set(error, ERROR_FAILED, "the coordinator has no good copy of asset %s",
                         hash_text(hash).text);
    return whole;
}

static bool find_or_fetch(Fetcher *fetcher, const Hash *hash, Bytes *bytes, Error *error) {
    if (asset_cache_map(fetcher->cache, hash, bytes, error))
        return true;
    if (error->kind == ERROR_FAILED)
        error_set(&fetcher->warning, ERROR_DISK, "%s, and was fetched again", error->message);
    return error->kind != ERROR_NO_ROOM && fetch(fetcher, hash, bytes, error);
}

/* Takes the bytes from `context`, and leaves it empty. */
static bool adopt_mapping(void *value, void *context, Error *error) {
    (void)error;
    *(Bytes *)value = *(Bytes *)context;
    *(Bytes *)context = (Bytes){0};
    return true;
}

static void clear_mapping(void *value) {
    file_unmap(*(Bytes *)value);
}

static const MemoType MAPPING = {sizeof(Bytes), adopt_mapping, clear_mapping};

/* It is fetched before it is shared, so that no task waits unseen for another's download. */
static const Bytes *get_mapping(Fetcher *fetcher, const Hash *hash, Error *error) {
    const Bytes *mapping = memo_find(&MAPPING, hash);
    Bytes bytes;
    if (mapping || !find_or_fetch(fetcher, hash, &bytes, error))
        return mapping;
    mapping = memo_get(&MAPPING, hash, &bytes, error);
    file_unmap(bytes);
    return mapping;
}

bool fetcher_get(Fetcher *fetcher, const Hash *hash, Bytes *bytes, Error *error) {
    FetchedAsset *asset;
    HASH_FIND(hh, fetcher->assets, hash, sizeof *hash, asset);
    if (!asset) {
        const Bytes *mapping = cancel_point(error) ? get_mapping(fetcher, hash, error) : NULL;
        if (!mapping)
            return false;
        asset = NEW(FetchedAsset);
        asset->hash = *hash;
        asset->mapping = mapping;
        HASH_ADD(hh, fetcher->assets, hash, sizeof *hash, asset);
    }
    *bytes = *asset->mapping;
    return true;
}

bool fetcher_read(void *fetcher, const Hash *hash, Bytes *bytes, Error *error) {
    return fetcher_get(fetcher, hash, bytes, error);
}

bool fetcher_make_room(Fetcher *fetcher, Bytes root, Error *error) {
    Hash *hashes;
    size_t count;
    uint64_t size;
    if (!root_list_assets(root, &hashes, &count, &size, error))
        return false;
    bool has_room = asset_cache_make_room(fetcher->cache, hashes, count, size, error);
    free(hashes);
    return has_room;
}

bool fetcher_prefetch(Fetcher *fetcher, Bytes root, Error *error) {
    Hash *hashes;
    size_t count;
    if (!root_list_assets(root, &hashes, &count, &(uint64_t){0}, error))
        return false;
    bool fetched = true;
    for (size_t index = 0; index < count && fetched; index++)
        fetched = asset_cache_touch(fetcher->cache, &hashes[index]) ||
                  fetcher_get(fetcher, &hashes[index], &(Bytes){0}, error);
    free(hashes);
    fetcher_hang_up(fetcher);
    return fetched;
}

void fetcher_hang_up(Fetcher *fetcher) {
    if (fetcher->connection)
        connection_free(fetcher->connection);
    fetcher->connection = NULL;
}

FetchedAsset *fetcher_keep_assets(Fetcher *fetcher) {
    FetchedAsset *assets = fetcher->assets;
    fetcher->assets = NULL;
    return assets;
}

void fetched_assets_release(FetchedAsset *assets) {
    FetchedAsset *asset = assets;
    HASH_CLEAR(hh, assets);
    while (asset) {
        FetchedAsset *next = asset->hh.next;
        memo_release(asset->mapping);
        free(asset);
        asset = next;
    }
}

void fetcher_release(Fetcher *fetcher) {
    fetcher_hang_up(fetcher);
    fetched_assets_release(fetcher_keep_assets(fetcher));
}
