#include "common/base/python_package.h"

#include <libgen.h>
#include <stdio.h>
#include <string.h>

#include "common/base/embedded.h"
#include "common/base/file.h"

#define PACKAGE_ROOT "python/"

/* Not synced, since nothing in the folder outlasts the process. */
static bool write_module(const char *path, Bytes contents, Error *error) {
    char *parent = string_copy(path);
    bool has_parent = folder_make(dirname(parent), 0700, error);
    free(parent);
    if (!has_parent)
        return false;
    FILE *file = fopen(path, "wbe");
    bool written = file && fwrite(contents.data, 1, contents.size, file) == contents.size;
    return (file && fclose(file) == 0 && written) ||
           error_from_errno(error, ERROR_DISK, "cannot write %s", path);
}

bool python_package_write(const char *folder, Error *error) {
    bool written = true;
    for (const EmbeddedFile *file = embedded_files; written && file < embedded_files + embedded_file_count;
         file++) {
        if (strncmp(file->path, PACKAGE_ROOT, strlen(PACKAGE_ROOT)) != 0)
            continue;
        char *path = string_format("%s/%s", folder, file->path + strlen(PACKAGE_ROOT));
        written = write_module(path, file->bytes, error);
        free(path);
    }
    return written;
}
