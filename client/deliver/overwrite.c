#include "client/deliver/overwrite.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/deliver/metadata.h"
#include "client/deliver/tag.h"
#include "common/base/file.h"

static bool check_is_sheafs(const char *path, OutputRole role, Error *error) {
    if (role == OUTPUT_NAMED || (role == OUTPUT_RAW ? file_is_raw_frame(path) : file_is_metadata(path)))
        return true;
    return error_set(error, ERROR_INPUT,
                     "%s would replace %s, which is not one of its files: move that, or give -o another name",
                     role == OUTPUT_RAW ? "--keep-raw" : "--metadata", path);
}

bool overwrite_check(const char *path, OutputRole role, Error *error) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (!check_is_sheafs(path, role, error))
        return false;
    if (stat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return error_set(error, ERROR_INPUT, "%s is there already, and is not a file", path);
    /* A rename asks nothing of the file that it replaces, and access() refuses nothing to root. */
    return (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH) && access(path, W_OK) == 0) ||
           error_set(error, ERROR_INPUT, "%s is read-only: move it, or give -o another name", path);
}

static bool file_holds(const char *path, Bytes contents) {
    Bytes file;
    if (!file_map(path, &file, &(Error){0}))
        return false;
    bool same = file.size == contents.size && memcmp(file.data, contents.data, file.size) == 0;
    file_unmap(file);
    return same;
}

bool overwrite_file(const char *path, OutputRole role, Bytes contents, Error *error) {
    /* Metadata has no tag, and is made again even for an image that is kept. */
    if (role == OUTPUT_METADATA && file_holds(path, contents))
        return true;
    return overwrite_check(path, role, error) && output_make_folder(path, error) &&
           file_replace_keeping_mode(path, contents.data, contents.size, error);
}
