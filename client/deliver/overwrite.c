#include "client/deliver/overwrite.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/deliver/metadata.h"
#include "client/deliver/tag.h"
#include "client/import/input.h"
#include "common/base/file.h"

/* chair.png is as likely a name for the texture of chair.gltf as for its picture. */
bool overwrite_check_input(const Job *job, const char *path, Error *error) {
    InputFile *file = job->inputs.count ? input_open(path, &(Error){0}) : NULL;
    if (!file)
        return true;
    Hash fingerprint = input_fingerprint_file(file);
    input_close(file);
    return !bsearch(&fingerprint, job->inputs.items, job->inputs.count, sizeof(Hash), hash_compare) ||
           error_set(error, ERROR_INPUT,
                     "%s is one of this job's inputs, and would be overwritten; give -o another name", path);
}

static bool check_is_sheafs(const char *path, OutputRole role, Error *error) {
    if (role == OUTPUT_NAMED || role == OUTPUT_OF_NODE ||
        (role == OUTPUT_RAW ? file_is_raw_frame(path) : file_is_metadata(path)))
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

bool file_holds(const char *path, Bytes contents) {
    Bytes file;
    if (!file_map(path, &file, &(Error){0}))
        return false;
    bool same = file.size == contents.size && memcmp(file.data, contents.data, file.size) == 0;
    file_unmap(file);
    return same;
}

bool overwrite_file(const char *path, OutputRole role, Bytes contents, Error *error) {
    /* These have no tag, and are made again though they may be there. */
    if ((role == OUTPUT_METADATA || role == OUTPUT_OF_NODE) && file_holds(path, contents))
        return true;
    return overwrite_check(path, role, error) && output_make_folder(path, error) &&
           file_replace_keeping_mode(path, contents.data, contents.size, error);
}
