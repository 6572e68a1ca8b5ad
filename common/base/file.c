#include "common/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool map_descriptor(int descriptor, const char *path, Bytes *bytes, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return error_from_errno(error, ERROR_DISK, "%s", path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, ERROR_DISK, "%s: not a regular file", path);
    const void *data =
        status.st_size ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0) : "";
    if (data == MAP_FAILED)
        return error_from_errno(error, ERROR_DISK, "%s", path);
    *bytes = (Bytes){data, status.st_size};
    return true;
}

bool file_map(const char *path, Bytes *bytes, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return error_from_errno(error, ERROR_DISK, "%s", path);
    bool mapped = map_descriptor(descriptor, path, bytes, error);
    close(descriptor);
    return mapped;
}

void file_unmap(Bytes bytes) {
    if (bytes.size)
        munmap((void *)bytes.data, bytes.size);
}

static bool write_all(int descriptor, const uint8_t *data, size_t size) {
    while (size) {
        ssize_t written = write(descriptor, data, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            data += written;
            size -= written;
        }
    }
    return true;
}

/* The file is private until now, so whatever fails here leaves it no more open than `earlier`. */
static void take_mode(int descriptor, const struct stat *earlier) {
    mode_t mode = earlier->st_mode & ACCESSPERMS;
    if (fchown(descriptor, earlier->st_uid, earlier->st_gid) != 0 &&
        fchown(descriptor, -1, earlier->st_gid) != 0)
        mode &= ~S_IRWXG | (mode & S_IRWXO) << 3; /* another group gets no more than anyone had */
    fchmod(descriptor, mode);
}

/* `earlier` may be NULL. */
static bool replace(const char *path, Bytes contents, mode_t mode, const struct stat *earlier, Error *error) {
    char *path_copy = string_copy(path);
    const char *folder = dirname(path_copy);
    char *temporary = string_format("%s/.sheaf-%08x.tmp", folder, randombytes_random());
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor >= 0 && earlier)
        take_mode(descriptor, earlier);
    bool written = descriptor >= 0 && write_all(descriptor, contents.data, contents.size) &&
                   fsync(descriptor) == 0 && rename(temporary, path) == 0;
    if (!written)
        error_from_errno(error, ERROR_DISK, "%s", path);
    if (descriptor >= 0) {
        close(descriptor);
        if (!written)
            unlink(temporary);
    }
    written = written && folder_sync(folder, error);
    free(temporary);
    free(path_copy);
    return written;
}

bool file_replace(const char *path, const void *data, size_t size, mode_t mode, Error *error) {
    return replace(path, (Bytes){data, size}, mode, NULL, error);
}

bool file_replace_keeping_mode(const char *path, const void *data, size_t size, Error *error) {
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    return replace(path, (Bytes){data, size}, exists ? 0600 : 0666, exists ? &earlier : NULL, error);
}

bool folder_make(const char *path, mode_t mode, Error *error) {
    char *prefix = string_format("%s/", path);
    bool made = true;
    for (char *slash = strchr(prefix + 1, '/'); slash && made; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, mode) != 0 && errno != EEXIST)
            made = error_from_errno(error, ERROR_DISK, "%s", prefix);
        *slash = '/';
    }
    free(prefix);
    return made;
}

bool folder_sync(const char *path, Error *error) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = descriptor >= 0 && fsync(descriptor) == 0;
    if (!synced)
        error_from_errno(error, ERROR_DISK, "%s", path);
    if (descriptor >= 0)
        close(descriptor);
    return synced;
}
