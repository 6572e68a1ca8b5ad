/* Files carried inside the binary, each under its path from the root of the repository.
 * EMBEDDED in the Makefile lists them: all of kernels/ with the headers that it shares with the host, the
 * example scene, the Python package, and whatever is not C or C++ beside the sources. A zero byte follows
 * each file's last. */
#pragma once

#include "common/base/memory.h"

typedef struct EmbeddedFile {
    const char *path;
    Bytes bytes;
} EmbeddedFile;

/* Sorted by path. */
extern const EmbeddedFile embedded_files[];
extern const size_t embedded_file_count;

/* `data` is NULL if there is no such file. */
Bytes embedded_file(const char *path);
