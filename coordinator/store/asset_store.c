#include "coordinator/store/asset_store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/base/file.h"
#include "coordinator/disk.h"

/* In one answer, which is then a few megabytes. The client asks again for the rest. */
enum { MAX_WANTED = 65536 };

#define BY_HASH(hash) SQL_VALUES(SQL_BLOB(hash, HASH_SIZE))

char *asset_path(const char *folder, const Hash *hash) {
    return string_format("%s/" ASSETS_FOLDER "/%s", folder, hash_text(hash).text);
}

static char *part_path(const char *folder, const Hash *hash) {
    return string_format("%s/" ASSETS_FOLDER "/%s.part", folder, hash_text(hash).text);
}

/* -1 if there is no such file. Takes the path. */
static int64_t size_at(char *path) {
    struct stat status;
    int64_t size = stat(path, &status) == 0 ? status.st_size : -1;
    free(path);
    return size;
}

static bool check_hash(const char *path, const Hash *expected, Error *error) {
    Bytes bytes;
    if (!file_map(path, &bytes, error))
        return false;
    Hash actual = hash_of(bytes.data, bytes.size);
    file_unmap(bytes);
    return hash_equal(&actual, expected) ||
           error_set(error, ERROR_INPUT,
                     "asset %s does not have that hash: did a file change as it was sent?",
                     hash_text(expected).text);
}

static bool finish_upload(int descriptor, const char *part, const char *path, const UploadMessage *piece,
                          Error *error) {
    bool finished = (ftruncate(descriptor, (off_t)piece->size) == 0 && fdatasync(descriptor) == 0) ||
                    error_from_errno(error, ERROR_DISK, "%s", part);
    finished = finished && check_hash(part, &piece->asset, error) &&
               (rename(part, path) == 0 || error_from_errno(error, ERROR_DISK, "%s", path));
    /* After a failed sync, what reads back is not what the disk holds. */
    if (!finished)
        unlink(part);
    return finished;
}

bool asset_receive(const char *folder, const UploadMessage *piece, bool *whole, Error *error) {
    *whole = size_at(asset_path(folder, &piece->asset)) >= 0;
    if (*whole || (piece->offset && size_at(part_path(folder, &piece->asset)) < (int64_t)piece->offset))
        return true;
    if (!disk_has_room(folder, (RoomNeeded){.now = piece->size - piece->offset}, error)) {
        error->kind = ERROR_NO_ROOM;
        return false;
    }
    char *part = part_path(folder, &piece->asset), *path = asset_path(folder, &piece->asset);
    int descriptor = open(part, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool taken =
        (descriptor >= 0 && disk_write(descriptor, piece->data.data, piece->data.size, piece->offset)) ||
        error_from_errno(error, ERROR_DISK, "%s", part);
    if (taken && piece->offset + piece->data.size == piece->size)
        taken = *whole = finish_upload(descriptor, part, path, piece, error);
    if (descriptor >= 0)
        close(descriptor);
    free(part);
    free(path);
    return taken;
}

bool asset_write(const char *folder, Bytes bytes, Hash *hash, Error *error) {
    *hash = hash_of(bytes.data, bytes.size);
    char *path = asset_path(folder, hash);
    bool written = file_replace(path, bytes.data, bytes.size, 0600, error);
    free(path);
    return written;
}

bool asset_is_sound(const char *folder, const Hash *hash) {
    char *path = asset_path(folder, hash);
    Error error;
    bool sound = check_hash(path, hash, &error);
    if (!sound && error.kind == ERROR_INPUT)
        unlink(path);
    free(path);
    return sound;
}

WantedAssets assets_wanted(const char *folder, const Hash *hashes, size_t count) {
    WantedAssets wanted = {0};
    for (size_t i = 0; i < count && wanted.count < MAX_WANTED; i++) {
        const Hash *hash = &hashes[i];
        if (size_at(asset_path(folder, hash)) >= 0)
            continue;
        int64_t received = size_at(part_path(folder, hash));
        ARRAY_PUSH(&wanted, (WantedAsset){*hash, received < 0 ? 0 : received});
    }
    return wanted;
}

size_t assets_count_present(const char *folder, const Hash *hashes, size_t count) {
    size_t present = 0;
    while (present < count && size_at(asset_path(folder, &hashes[present])) >= 0)
        present++;
    return present;
}

bool assets_sync(const char *folder, Error *error) {
    char *path = string_format("%s/" ASSETS_FOLDER, folder);
    bool synced = folder_sync(path, error);
    free(path);
    return synced;
}

void assets_use_run(Database *database, const char *folder, uint64_t id, const Hash *hashes, size_t count) {
    for (const Hash *hash = hashes; hash < hashes + count; hash++) {
        database_run(database, "REPLACE INTO assets VALUES (?, ?, ?)",
                     SQL_VALUES(SQL_BLOB(hash, HASH_SIZE), SQL_INTEGER(size_at(asset_path(folder, hash))),
                                SQL_INTEGER(id)));
        database_run(database, "INSERT OR IGNORE INTO job_assets VALUES (?, ?)",
                     SQL_VALUES(SQL_INTEGER(id), SQL_BLOB(hash, HASH_SIZE)));
    }
}

void assets_use(Database *database, const char *folder, uint64_t id, const Job *job) {
    assets_use_run(database, folder, id, job->assets.items, job->assets.count);
}

size_t assets_count_used(Database *database, uint64_t id) {
    return database_run(database, "SELECT count(*) FROM job_assets WHERE job = ?",
                        SQL_VALUES(SQL_INTEGER(id)));
}

/* The file goes before the commit, which on a full disk may need its room. */
static void drop(Database *database, const char *folder, Bytes hash_bytes) {
    Hash hash;
    if (hash_bytes.size != HASH_SIZE)
        return;
    memcpy(&hash, hash_bytes.data, HASH_SIZE);
    char *path = asset_path(folder, &hash);
    unlink(path);
    free(path);
    database_run(database, "DELETE FROM assets WHERE hash = ?", BY_HASH(&hash));
}

#define USED_ONLY_BY_JOB                                                \
    "SELECT hash FROM job_assets AS own WHERE job = ?1 AND NOT EXISTS " \
    "(SELECT 1 FROM job_assets WHERE hash = own.hash AND job != ?1)"

void assets_release(Database *database, const char *folder, uint64_t id) {
    DATABASE_FOREACH(database, row, USED_ONLY_BY_JOB, SQL_VALUES(SQL_INTEGER(id)))
    drop(database, folder, column_bytes(row, 0));
}

void assets_disown(Database *database, uint64_t id) {
    database_run(database, "DELETE FROM assets WHERE hash IN (" USED_ONLY_BY_JOB ")",
                 SQL_VALUES(SQL_INTEGER(id)));
}

void assets_trim(Database *database, const char *folder, uint64_t limit) {
    uint64_t total = database_run(database, "SELECT sum(size) FROM assets", NULL);
    sqlite3_stmt *row = database_query(
        database,
        "SELECT hash, size FROM assets WHERE hash NOT IN (SELECT hash FROM job_assets WHERE job IN "
        "(SELECT id FROM jobs WHERE end_order = 0 UNION ALL SELECT job FROM jobs_without_cameras)) "
        "ORDER BY last_job",
        NULL);
    while (total > limit && database_next(database, row)) {
        total -= sqlite3_column_int64(row, 1);
        drop(database, folder, column_bytes(row, 0));
    }
}

void assets_sweep(Database *database, const char *folder, time_t min_age) {
    char *path = string_format("%s/" ASSETS_FOLDER, folder);
    DIR *listing = opendir(path);
    free(path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        Hash hash;
        struct stat status;
        bool used = hash_parse(entry->d_name, &hash) &&
                    database_run(database, "SELECT 1 FROM assets WHERE hash = ?", BY_HASH(&hash));
        if (!used && !database_has_failed(database) &&
            fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 &&
            time(NULL) - status.st_mtime >= min_age)
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
}
