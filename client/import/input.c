#include "client/import/input.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { FINGERPRINT_END_SIZE = 4096 };

/* `handle` is an O_PATH descriptor. Its link in /proc tells where the file really is, and opens that very
 * file, whatever has become of its name meanwhile. */
static InputFile *open_handle(int handle, const char *name, Error *error) {
    char link[sizeof "/proc/self/fd/-2147483648"], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", handle);
    InputFile file = {0};
    if (fstat(handle, &file.status) == 0 && !S_ISREG(file.status.st_mode)) {
        error_set(error, ERROR_INPUT, "%s: not a regular file", name);
        return NULL;
    }
    ssize_t length = readlink(link, path, sizeof path);
    if (length < 0 || (file.descriptor = open(link, O_RDONLY | O_CLOEXEC)) < 0) {
        error_from_errno(error, ERROR_INPUT, "%s", name);
        return NULL;
    }
    file.name = string_copy(name);
    file.path = string_format("%.*s", (int)length, path);
    return memory_copy(&file, sizeof file);
}

InputFile *input_open(const char *name, Error *error) {
    int handle = open(name, O_PATH | O_CLOEXEC);
    if (handle < 0) {
        error_from_errno(error, ERROR_INPUT, "%s", name);
        return NULL;
    }
    InputFile *file = open_handle(handle, name, error);
    close(handle);
    return file;
}

void input_close(InputFile *file) {
    if (!file)
        return;
    close(file->descriptor);
    free(file->name);
    free(file->path);
    free(file);
}

/* The count of bytes, which is short only at the end of the file, or -1. */
static ssize_t read_fully(const InputFile *file, uint64_t offset, uint8_t *data, size_t size) {
    size_t done = 0;
    for (ssize_t count = 1; done < size && count; done += count) {
        count = TEMP_FAILURE_RETRY(pread(file->descriptor, data + done, size - done, (off_t)(offset + done)));
        if (count < 0)
            return -1;
    }
    return (ssize_t)done;
}

/* Files in /proc claim to be empty, and reading some of them blocks, so the claim is taken at its word. */
size_t input_peek(const InputFile *file, uint64_t offset, void *data, size_t size) {
    uint64_t end = file->status.st_size;
    ssize_t count = offset < end ? read_fully(file, offset, data, MIN(size, end - offset)) : 0;
    return MAX(count, 0);
}

bool input_is_unchanged(const struct stat *before, const struct stat *after) {
    return before->st_dev == after->st_dev && before->st_ino == after->st_ino &&
           before->st_size == after->st_size && before->st_mtim.tv_sec == after->st_mtim.tv_sec &&
           before->st_mtim.tv_nsec == after->st_mtim.tv_nsec;
}

bool input_changed(const char *name, Error *error) {
    return error_set(error, ERROR_INPUT, "%s changed while Sheaf was reading it; try again once it is saved",
                     name);
}

bool input_read_range(const InputFile *file, uint64_t offset, size_t size, Bytes *bytes, Error *error) {
    /* No limit bounds this size, so failure is no cause to abort. */
    uint8_t *data = memory_expect_filling(malloc(MAX(size, 1)), size);
    ssize_t count = data ? read_fully(file, offset, data, size) : -1;
    struct stat after;
    if (count < 0 || fstat(file->descriptor, &after) != 0) {
        error_from_errno(error, ERROR_INPUT, "%s: cannot read %zu bytes", file->name, size);
    } else if ((size_t)count < size || !input_is_unchanged(&file->status, &after)) {
        input_changed(file->name, error);
    } else {
        *bytes = (Bytes){data, size};
        return true;
    }
    free(data);
    return false;
}

void input_free(Bytes bytes) {
    free((void *)bytes.data);
}

static bool begins_with(Bytes bytes, const char *mark) {
    return bytes.size >= strlen(mark) && strncasecmp((const char *)bytes.data, mark, strlen(mark)) == 0;
}

bool input_check_download(const InputFile *file, Error *error) {
    uint8_t head[1024];
    Bytes text = {head, input_peek(file, 0, head, sizeof head)};
    while (text.size && (*text.data == '\n' || *text.data == '\r'))
        text = (Bytes){text.data + 1, text.size - 1};
    if (begins_with(text, "version https://git-lfs."))
        return error_set(error, ERROR_INPUT,
                         "%s: this is only Git LFS's pointer to the file; run 'git lfs pull'", file->name);
    return !begins_with(text, "<!DOCTYPE html") ||
           error_set(error, ERROR_INPUT, "%s: this is a web page; download the file itself", file->name);
}

bool input_read(const char *name, Bytes *bytes, Error *error) {
    InputFile *file = input_open(name, error);
    bool read = file && input_check_download(file, error) &&
                input_read_range(file, 0, file->status.st_size, bytes, error);
    input_close(file);
    return read;
}

/* The length of the longest start of `path` that is a folder. */
static size_t existing_folder_length(const char *path) {
    char *folder = string_copy(path), *slash;
    while ((slash = strrchr(folder, '/'))) {
        slash[1] = '\0';
        if (access(folder, F_OK) == 0)
            break;
        *slash = '\0';
    }
    size_t length = slash ? strlen(folder) : 0;
    free(folder);
    return length;
}

/* Folders that are there as named stay literal, or each search would list the one that holds a whole batch.
 */
static char *caseless_pattern(const char *path) {
    char *pattern = memory_new(strlen(path) + 1, sizeof "[aA]"), *end = pattern;
    size_t literal = existing_folder_length(path);
    for (size_t i = 0; path[i]; i++) {
        unsigned char letter = path[i];
        end += i >= literal && isalpha(letter)
                   ? sprintf(end, "[%c%c]", tolower(letter), toupper(letter))
                   : sprintf(end, "%s%c", strchr("*?[\\", letter) ? "\\" : "", letter);
    }
    return pattern;
}

bool input_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

char *input_find(const char *path) {
    if (input_exists(path))
        return string_copy(path);
    char *pattern = caseless_pattern(path);
    glob_t matches = {0};
    glob(pattern, 0, NULL, &matches);
    char *found =
        matches.gl_pathc == 1 && input_exists(*matches.gl_pathv) ? string_copy(*matches.gl_pathv) : NULL;
    globfree(&matches);
    free(pattern);
    return found;
}

static Hash fingerprint_of(uint64_t size, const uint8_t *head, const uint8_t *tail, size_t end_size) {
    struct {
        uint64_t size;
        Hash head, tail;
    } parts = {size, hash_of(head, end_size), hash_of(tail, end_size)};
    return hash_of(&parts, sizeof parts);
}

Hash input_fingerprint(Bytes file) {
    size_t end_size = MIN(file.size, FINGERPRINT_END_SIZE);
    return fingerprint_of(file.size, file.data, file.data + file.size - end_size, end_size);
}

Hash input_fingerprint_file(const InputFile *file) {
    uint8_t head[FINGERPRINT_END_SIZE], tail[FINGERPRINT_END_SIZE] = {0};
    size_t end_size = input_peek(file, 0, head, sizeof head);
    input_peek(file, file->status.st_size - end_size, tail, end_size);
    return fingerprint_of(file->status.st_size, head, tail, end_size);
}

Bytes without_byte_order_mark(Bytes text) {
    return begins_with(text, "\xEF\xBB\xBF") ? (Bytes){text.data + 3, text.size - 3} : text;
}

size_t percent_decode(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++, to++) {
        *to = *from;
        if (*from == '%' && isxdigit((uint8_t)from[1]) && isxdigit((uint8_t)from[2])) {
            *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        }
    }
    *to = '\0';
    return to - text;
}
