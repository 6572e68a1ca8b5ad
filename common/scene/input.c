#include "common/scene/input.h"

#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static bool begins_with(Bytes bytes, const char *mark) {
    return bytes.size >= strlen(mark) && strncasecmp((const char *)bytes.data, mark, strlen(mark)) == 0;
}

static const char *stand_in(Bytes file) {
    while (file.size && (*file.data == '\n' || *file.data == '\r'))
        file = (Bytes){file.data + 1, file.size - 1};
    if (begins_with(file, "version https://git-lfs."))
        return "this is only Git LFS's pointer to the file; run 'git lfs pull'";
    return begins_with(file, "<!DOCTYPE html") ? "this is a web page; download the file itself" : NULL;
}

bool input_map(const char *path, Bytes *bytes, Error *error) {
    Bytes file;
    if (!file_map(path, &file, error)) {
        error->kind = ERROR_INPUT;
        return false;
    }
    const char *fault = stand_in(file);
    if (fault) {
        file_unmap(file);
        return error_set(error, ERROR_INPUT, "%s: %s", path, fault);
    }
    *bytes = file;
    return true;
}

static char *caseless_pattern(const char *path) {
    char *pattern = memory_new(strlen(path) + 1, sizeof "[aA]"), *end = pattern;
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        end += isalpha(*at) ? sprintf(end, "[%c%c]", tolower(*at), toupper(*at))
                            : sprintf(end, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    return pattern;
}

bool input_map_named(const char *path, Bytes *bytes, Error *error) {
    if (access(path, F_OK) == 0)
        return input_map(path, bytes, error);
    char *pattern = caseless_pattern(path);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    bool mapped = input_map(found.gl_pathc == 1 ? found.gl_pathv[0] : path, bytes, error);
    globfree(&found);
    free(pattern);
    return mapped;
}

Hash input_fingerprint(Bytes file) {
    enum { END_SIZE = 4096 };
    size_t end = MIN(file.size, END_SIZE);
    struct {
        uint64_t size;
        Hash head, tail;
    } parts = {file.size, hash_of(file.data, end), hash_of(file.data + file.size - end, end)};
    return hash_of(&parts, sizeof parts);
}

bool input_fingerprint_named(const char *path, Hash *fingerprint) {
    Bytes file;
    if (!input_map_named(path, &file, &(Error){0}))
        return false;
    *fingerprint = input_fingerprint(file);
    file_unmap(file);
    return true;
}

Bytes without_byte_order_mark(Bytes text) {
    return begins_with(text, "\xEF\xBB\xBF") ? (Bytes){text.data + 3, text.size - 3} : text;
}
