#include "worker/cache_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/hash.h"

enum { LONGEST_SUFFIX = 5 };

typedef struct CachedFile {
    char name[sizeof(HashText) + LONGEST_SUFFIX];
    struct timespec used;
    uint64_t size;
} CachedFile;

typedef ARRAY(CachedFile) CachedFiles;

static bool is_named_by_hash(const char *name) {
    size_t digits = strspn(name, "0123456789abcdef");
    return digits == (size_t)2 * HASH_SIZE && strlen(name + digits) <= LONGEST_SUFFIX;
}

static uint64_t list_files(DIR *folder, CachedFiles *files) {
    uint64_t total = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (!is_named_by_hash(entry->d_name) || fstatat(dirfd(folder), entry->d_name, &status, 0) != 0)
            continue;
        CachedFile file = {.used = status.st_mtim, .size = status.st_size};
        memcpy(file.name, entry->d_name, strlen(entry->d_name));
        ARRAY_PUSH(files, file);
        total += file.size;
    }
    return total;
}

static void make_files_private(DIR *folder) {
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_named_by_hash(entry->d_name))
            fchmodat(dirfd(folder), entry->d_name, S_IRUSR | S_IWUSR, AT_SYMLINK_NOFOLLOW);
}

static bool make_private(DIR *folder, const char *path, Error *error) {
    struct stat status;
    if (fstat(dirfd(folder), &status) != 0)
        return error_from_errno(error, ERROR_DISK, "%s", path);
    if (status.st_uid != geteuid())
        return error_set(error, ERROR_DISK,
                         "%s belongs to another account, which could read your scenes; name a folder of your "
                         "own with --cache",
                         path);
    if (!(status.st_mode & (S_IRWXG | S_IRWXO)))
        return true;
    if (fchmod(dirfd(folder), S_IRWXU) != 0)
        return error_from_errno(error, ERROR_DISK, "%s cannot be made private", path);
    make_files_private(folder);
    return true;
}

bool cache_folder_make_private(const char *path, Error *error) {
    if (!folder_make(path, S_IRWXU, error))
        return false;
    DIR *folder = opendir(path);
    if (!folder)
        return error_from_errno(error, ERROR_DISK, "%s", path);
    bool made = make_private(folder, path, error);
    closedir(folder);
    return made;
}

uint64_t cache_folder_size(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    CachedFiles files = {0};
    uint64_t total = list_files(folder, &files);
    free(files.items);
    closedir(folder);
    return total;
}

static int by_last_use(const void *first, const void *second) {
    struct timespec a = ((const CachedFile *)first)->used, b = ((const CachedFile *)second)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec ? 1 : -1) : (int)(a.tv_nsec - b.tv_nsec);
}

void cache_folder_trim(const char *path, uint64_t keep) {
    DIR *folder = opendir(path);
    if (!folder)
        return;
    CachedFiles files = {0};
    uint64_t total = list_files(folder, &files);
    if (files.count && total > keep)
        qsort(files.items, files.count, sizeof *files.items, by_last_use);
    for (size_t index = 0; index < files.count && total > keep; index++) {
        unlinkat(dirfd(folder), files.items[index].name, 0);
        total -= files.items[index].size;
    }
    free(files.items);
    closedir(folder);
}
