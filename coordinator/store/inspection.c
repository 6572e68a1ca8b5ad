#include "coordinator/store/inspection.h"

#include <dirent.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "coordinator/disk.h"
#include "coordinator/store/job_rows.h"

#define CURE "put back " STORE_FILE " with its " STORE_LOG_FILE ", or restore the whole folder from a backup"

static DIR *list(const char *folder, const char *name) {
    char *path = string_format("%s/%s", folder, name);
    DIR *listing = opendir(path);
    free(path);
    return listing;
}

/* -1 where there is no such file. */
static off_t size_of(const char *folder, const char *name) {
    char *path = string_format("%s/%s", folder, name);
    struct stat status;
    off_t size = stat(path, &status) == 0 ? status.st_size : -1;
    free(path);
    return size;
}

static bool holds_anything(const char *folder, const char *name) {
    DIR *listing = list(folder, name);
    if (!listing)
        return false;
    const struct dirent *entry = readdir(listing);
    while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0))
        entry = readdir(listing);
    bool found = entry;
    closedir(listing);
    return found;
}

/* The first that holds anything of the folders that a coordinator deletes from; or NULL. */
static const char *find_files(const char *folder) {
    static const char *const SWEPT[] = {ASSETS_FOLDER, FRAMES_FOLDER, SPOOL_FOLDER};
    for (size_t i = 0; i < COUNT_OF(SWEPT); i++)
        if (holds_anything(folder, SWEPT[i]))
            return SWEPT[i];
    return NULL;
}

static bool refuse_empty_store(const char *folder, const char *beside, Error *error) {
    return error_set(error, ERROR_INPUT, "%s/" STORE_FILE " is empty, though %s beside it is not: " CURE,
                     folder, beside);
}

bool inspect_folder(const char *folder, Error *error) {
    off_t size = size_of(folder, STORE_FILE);
    if (size > 0)
        return true;
    const char *files = find_files(folder);
    if (files && size < 0)
        return error_set(error, ERROR_INPUT,
                         "%s/%s holds files that a coordinator might delete, and there is no " STORE_FILE
                         " beside it: give the farm a folder of its own",
                         folder, files);
    /* SQLite deletes the log of a database that is empty, as it opens it. */
    if (!files && size_of(folder, STORE_LOG_FILE) > 0)
        files = STORE_LOG_FILE;
    return !files || refuse_empty_store(folder, files, error);
}

static uint64_t last_job_with_frames(const char *folder) {
    uint64_t last = 0;
    DIR *listing = list(folder, FRAMES_FOLDER);
    if (!listing)
        return 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char *end;
        uint64_t job = strtoull(entry->d_name, &end, 10);
        last = *end ? last : MAX(last, job);
    }
    closedir(listing);
    return last;
}

bool inspect_store(const char *folder, Database *database, Error *error) {
    bool has_tables = database_version(database) > 0, is_behind = database_is_behind(database);
    uint64_t last_known = has_tables ? rows_last_id(database) : 0, last = last_job_with_frames(folder);
    if (!database_end(database, error))
        return false;
    const char *files = has_tables ? NULL : find_files(folder);
    if (files)
        return refuse_empty_store(folder, files, error);
    if (last > last_known)
        return error_set(error, ERROR_INPUT,
                         "%s/" STORE_FILE " is older than " FRAMES_FOLDER "/%" PRIu64 " beside it: " CURE
                         ". To go on without the jobs after %" PRIu64 ", move their frames elsewhere",
                         folder, last, last_known);
    return !is_behind || error_set(error, ERROR_INPUT,
                                   "%s/" STORE_FILE " lacks its latest changes: " CURE
                                   ". To go on without them, delete " STORE_COMMITS_FILE,
                                   folder);
}
