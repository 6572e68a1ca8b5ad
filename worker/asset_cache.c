#include "worker/asset_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/base/cancel_point.h"
#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/tally.h"
#include "worker/cache_folder.h"

#define PARTIAL_SUFFIX ".part"

/* How long another process's download may stand still before this one joins in. */
static const double OTHER_WRITER_PATIENCE = 2;

/* The disk holds more than this cache, so old assets make way until this much is free, or on a small disk
 * this share of it. */
enum { DISK_MARGIN = 1 << 30, DISK_MARGIN_SHARE = 16 };

struct AssetCache {
    char *folder;
    uint64_t limit;
    pthread_mutex_t trim_lock;
    uint64_t allowance; /* bytes that may be added before the folder is measured again */
};

static char *asset_path(const AssetCache *cache, const Hash *hash, const char *suffix) {
    return string_format("%s/%s%s", cache->folder, hash_text(hash).text, suffix);
}

static uint64_t size_of(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? status.st_size : 0;
}

/* Measuring the folder is slow, so each trim leaves room for a run of assets. */
static void count_added(AssetCache *cache, uint64_t size) {
    pthread_mutex_lock(&cache->trim_lock);
    if (size < cache->allowance) {
        cache->allowance -= size;
    } else {
        cache->allowance = cache->limit / 16;
        cache_folder_trim(cache->folder, cache->limit - cache->allowance);
    }
    pthread_mutex_unlock(&cache->trim_lock);
}

AssetCache *asset_cache_new(const char *folder, uint64_t limit, Error *error) {
    if (!cache_folder_make_private(folder, error))
        return NULL;
    if (access(folder, W_OK | X_OK) != 0) {
        error_from_errno(error, ERROR_DISK, "%s", folder);
        return NULL;
    }
    AssetCache *cache = NEW(AssetCache);
    cache->folder = string_copy(folder);
    cache->limit = limit;
    pthread_mutex_init(&cache->trim_lock, NULL);
    return cache;
}

void asset_cache_free(AssetCache *cache) {
    if (!cache)
        return;
    pthread_mutex_destroy(&cache->trim_lock);
    free(cache->folder);
    free(cache);
}

/* Under `ulimit -v` a file may not fit among the process's addresses, which is no fault of the disk's. */
static bool map(const char *path, Bytes *bytes, Error *error) {
    errno = 0;
    if (file_map(path, bytes, error))
        return true;
    return errno == ENOMEM &&
           error_from_errno(error, ERROR_NO_ROOM, "the scene's files do not fit in memory");
}

/* Where the mapped bytes are not the asset's, it unmaps them and removes their file. */
static bool check(const char *path, const Hash *hash, Bytes bytes, Error *error) {
    Hash found = hash_of(bytes.data, bytes.size);
    tally_add(TALLY_ASSET_BYTES_READ, bytes.size);
    if (hash_equal(&found, hash))
        return true;
    file_unmap(bytes);
    unlink(path);
    return error_set(error, ERROR_FAILED, "%s is damaged", path);
}

bool asset_cache_map(AssetCache *cache, const Hash *hash, Bytes *bytes, Error *error) {
    char *path = asset_path(cache, hash, "");
    bool found = map(path, bytes, error) && check(path, hash, *bytes, error);
    if (found)
        utimensat(AT_FDCWD, path, NULL, 0);
    free(path);
    return found;
}

/* Marks what there is of an asset as just used, so that it is evicted last, and gives its size. */
static uint64_t touch(const AssetCache *cache, const Hash *hash, const char *suffix) {
    char *path = asset_path(cache, hash, suffix);
    struct stat status;
    uint64_t size = utimensat(AT_FDCWD, path, NULL, 0) == 0 && stat(path, &status) == 0 ? status.st_size : 0;
    free(path);
    return size;
}

bool asset_cache_touch(AssetCache *cache, const Hash *hash) {
    return touch(cache, hash, "") > 0;
}

bool asset_cache_link(AssetCache *cache, const Hash *hash, const char *path) {
    char *cached = asset_path(cache, hash, "");
    bool linked = link(cached, path) == 0;
    free(cached);
    return linked;
}

bool asset_cache_make_room(AssetCache *cache, const Hash *hashes, size_t count, uint64_t size, Error *error) {
    struct statvfs disk;
    if (statvfs(cache->folder, &disk) != 0 || !disk.f_blocks)
        return true; /* the writes will tell */
    uint64_t capacity = disk.f_blocks * disk.f_frsize, room = disk.f_bavail * disk.f_frsize;
    uint64_t margin = MIN(DISK_MARGIN, capacity / DISK_MARGIN_SHARE), present = 0;
    if (size + margin <= room)
        return true;
    if (size > capacity)
        return error_set(error, ERROR_HOST_TOO_SMALL,
                         "the scene's files take %.1f MB, and the disk of %s holds %.1f MB",
                         (double)size / 1e6, cache->folder, (double)capacity / 1e6);
    for (size_t i = 0; i < count; i++)
        present += touch(cache, &hashes[i], "") + touch(cache, &hashes[i], PARTIAL_SUFFIX);
    uint64_t room_if_empty = room + cache_folder_size(cache->folder);
    if (size > room_if_empty)
        return error_set(error, ERROR_NO_ROOM,
                         "the scene's files take %.1f MB, and %s has room for %.1f MB: %s",
                         (double)size / 1e6, cache->folder, (double)room_if_empty / 1e6, strerror(ENOSPC));
    cache_folder_trim(cache->folder, present + room_if_empty - MIN(size + margin, room_if_empty));
    return true;
}

static bool is_out_of_room(int number) {
    return number == ENOSPC || number == EDQUOT;
}

/* After a failed write, whose cause is in errno. Free space does not show a quota, or what others write
 * meanwhile, so this evicts too. True where the write is worth another try. */
static bool evict_for_write(const PartialAsset *partial, uint64_t missing, Error *error) {
    const char *folder = partial->cache->folder;
    if (!is_out_of_room(errno))
        return error_from_errno(error, errno == EFBIG ? ERROR_HOST_TOO_SMALL : ERROR_DISK, "%s", folder);
    error_from_errno(error, ERROR_NO_ROOM, "the scene's files do not fit in %s", folder);
    uint64_t before = cache_folder_size(folder);
    cache_folder_trim(folder, MAX(before - MIN(missing, before), size_of(partial->descriptor)));
    return cache_folder_size(folder) < before;
}

bool asset_cache_is_writable(AssetCache *cache) {
    if (!cache_folder_make_private(cache->folder, &(Error){0}))
        return false;
    char *path = string_format("%s/probe-XXXXXX", cache->folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    bool writable =
        (descriptor >= 0 && unlink(path) == 0 && pwrite(descriptor, "", 1, 0) == 1) || is_out_of_room(errno);
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    return writable;
}

/* The lock only saves traffic: workers that start together on one machine fetch each asset once. */
static void wait_for_other_writer(PartialAsset *partial) {
    double grew = clock_seconds();
    while (flock(partial->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           clock_seconds() - grew < OTHER_WRITER_PATIENCE && !cancel_requested()) {
        poll(NULL, 0, 5);
        uint64_t size = size_of(partial->descriptor);
        if (size != partial->size)
            grew = clock_seconds();
        partial->size = size;
    }
    partial->size = size_of(partial->descriptor);
}

bool partial_asset_open(AssetCache *cache, const Hash *hash, PartialAsset *partial, Error *error) {
    char *path = asset_path(cache, hash, PARTIAL_SUFFIX);
    *partial = (PartialAsset){.cache = cache, .hash = *hash};
    do
        partial->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    while (partial->descriptor < 0 && evict_for_write(partial, 1, error));
    if (partial->descriptor >= 0)
        wait_for_other_writer(partial);
    free(path);
    return partial->descriptor >= 0;
}

bool partial_asset_append(PartialAsset *partial, Bytes piece, uint64_t total, Error *error) {
    while (piece.size) {
        ssize_t written = pwrite(partial->descriptor, piece.data, piece.size, (off_t)partial->size);
        if (written >= 0) {
            piece = (Bytes){piece.data + written, piece.size - written};
            partial->size += written;
        } else if (!evict_for_write(partial, total - partial->size, error)) {
            char *path = asset_path(partial->cache, &partial->hash, PARTIAL_SUFFIX);
            unlink(path);
            free(path);
            return false;
        }
    }
    return true;
}

static bool is_same_file(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_ino == b.st_ino;
}

bool partial_asset_finish(PartialAsset *partial, Bytes *bytes, Error *error) {
    AssetCache *cache = partial->cache;
    char *from = asset_path(cache, &partial->hash, PARTIAL_SUFFIX),
         *to = asset_path(cache, &partial->hash, "");
    /* By descriptor, because another process may have renamed or removed the file. */
    char *opened = string_format("/proc/self/fd/%d", partial->descriptor);
    bool whole = map(opened, bytes, error) && check(from, &partial->hash, *bytes, error);
    if (whole && is_same_file(from, opened) && rename(from, to) == 0)
        count_added(cache, bytes->size);
    free(opened);
    free(from);
    free(to);
    return whole;
}

void partial_asset_close(PartialAsset *partial) {
    /* A mapping would keep the lock. */
    flock(partial->descriptor, LOCK_UN);
    close(partial->descriptor);
}
