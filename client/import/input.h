/* The files that users name: scenes, what those name in turn, environment maps and views.
 *
 * An editor may save over one at any instant, so they are read and never mapped, and a read fails if its file
 * has changed since it was opened. Errors name the file, and are of kind ERROR_INPUT. */
#pragma once

#include <sys/stat.h>

#include "common/base/hash.h"

typedef struct InputFile {
    char *name; /* as it was asked for, for messages */
    char *path; /* of the file that was opened: absolute, and through no link */
    struct stat status;
    int descriptor;
} InputFile;

/* Regular files only: a pipe or a device is refused without being opened. NULL on failure. */
InputFile *input_open(const char *name, Error *error);
void input_close(InputFile *file);

/* Copies up to `size` bytes, and gives their count, which is short at the end of the file or on failure. */
size_t input_peek(const InputFile *file, uint64_t offset, void *data, size_t size);

/* Give the bytes back with input_free. */
bool input_read_range(const InputFile *file, uint64_t offset, size_t size, Bytes *bytes, Error *error);
void input_free(Bytes bytes);

/* Refuses what a failed download leaves under a file's name, which any reader would report as damage. */
bool input_check_download(const InputFile *file, Error *error);

/* All of the above, for a whole file. */
bool input_read(const char *name, Bytes *bytes, Error *error);

/* Whether two results of stat are of one file, which was not written to between them. */
bool input_is_unchanged(const struct stat *before, const struct stat *after);

/* Says that the file changed while Sheaf was using it. Returns false. */
bool input_changed(const char *name, Error *error);

/* Whether anything but a folder is there. */
bool input_exists(const char *path);

/* For a file that another names. Windows and macOS ignore case, so where there is none at `path` this gives
 * the one file whose path differs only in that, and else NULL. Free it. */
char *input_find(const char *path);

/* Knows a file again under any path and on any machine, at a cost that does not grow with it: a hash of its
 * size and its two ends. Farm directories hold these, so it must not change. */
Hash input_fingerprint(Bytes file);
Hash input_fingerprint_file(const InputFile *file);

Bytes without_byte_order_mark(Bytes text);

/* Undoes a URI's escapes in place, and gives the new length. */
size_t percent_decode(char *text);
