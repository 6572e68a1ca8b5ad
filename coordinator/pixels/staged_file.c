#include "coordinator/pixels/staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "coordinator/disk.h"

static bool note(StagedFile *self, bool succeeded, const char *path) {
    return succeeded || error_from_errno(&self->failure, ERROR_DISK, "%s", path);
}

StagedFile staged_file_open(const char *folder, const char *kind, size_t header_size) {
    static atomic_ullong count;
    StagedFile file = {
        .temporary = string_format("%s/" SPOOL_FOLDER "/%s-%llu", folder, kind, atomic_fetch_add(&count, 1)),
        .size = header_size,
        .checksum = XXH3_createState(),
    };
    XXH3_64bits_reset(file.checksum);
    file.descriptor = open(file.temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    note(&file, file.descriptor >= 0, file.temporary);
    return file;
}

void staged_file_reserve(StagedFile *file, uint64_t size) {
    if (file->failure.kind)
        return;
    errno = posix_fallocate(file->descriptor, 0, (off_t)size);
    note(file, !errno, file->temporary);
}

void staged_file_append(StagedFile *file, Bytes bytes) {
    if (file->failure.kind ||
        !note(file, disk_write(file->descriptor, bytes.data, bytes.size, file->size), file->temporary))
        return;
    XXH3_64bits_update(file->checksum, bytes.data, bytes.size);
    file->size += bytes.size;
}

void staged_file_write_header(StagedFile *file, Bytes header) {
    if (!file->failure.kind)
        note(file, disk_write(file->descriptor, header.data, header.size, 0), file->temporary);
}

void staged_file_place(StagedFile *file, const char *path, Syncs syncs) {
    if (file->failure.kind)
        return;
    char *copy = string_copy(path), *parent = dirname(copy);
    bool moved = (syncs == SYNC_NOTHING || fdatasync(file->descriptor) == 0) &&
                 (mkdir(parent, 0700) == 0 || errno == EEXIST) && rename(file->temporary, path) == 0;
    if (note(file, moved, path) && syncs >= SYNC_JOB_FOLDER && folder_sync(parent, &file->failure) &&
        syncs == SYNC_ALL)
        folder_sync(dirname(parent), &file->failure);
    free(copy);
}

bool staged_file_check(StagedFile *file, Error *error) {
    if (!file->failure.kind)
        return true;
    *error = file->failure;
    file->failure.kind = ERROR_NONE;
    return false;
}

void staged_file_close(StagedFile *file) {
    if (file->descriptor >= 0) {
        close(file->descriptor);
        unlink(file->temporary);
    }
    XXH3_freeState(file->checksum);
    free(file->temporary);
}
