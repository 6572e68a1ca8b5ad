#include "coordinator/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/net/checksum.h"

enum {
    /* The store's log grows to 1 MiB before it is used again from its start, and the rest is for new rows. */
    STORE_HEADROOM = 3 << 19,
    /* A job that will not fit leaves a tenth of the disk to others, up to some thirty frames of 1080p. */
    RESERVE_DIVISOR = 10,
    MAX_RESERVE = 1 << 30,
    VERIFY_STEP = 256 << 10,
};

static int take_lock(const char *folder, Error *error) {
    char *path = string_format("%s/lock", folder);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool taken = lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0;
    if (!taken && errno == EWOULDBLOCK)
        error_set(error, ERROR_FAILED, "another coordinator is using %s", folder);
    else if (!taken)
        error_from_errno(error, ERROR_DISK, "%s", path);
    if (!taken && lock >= 0)
        close(lock);
    free(path);
    return taken ? lock : -1;
}

int disk_claim(const char *folder, Error *error) {
    static const char *const FOLDERS[] = {ASSETS_FOLDER, FRAMES_FOLDER, SPOOL_FOLDER, SECRETS_FOLDER};
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++) {
        char *path = string_format("%s/%s", folder, FOLDERS[i]);
        bool made = folder_make(path, 0700, error);
        free(path);
        if (!made)
            return -1;
    }
    struct statfs system;
    if (statfs(folder, &system) == 0 && system.f_type == NFS_SUPER_MAGIC)
        log_warning("%s is on NFS, where SQLite's locks and log are not safe: use a local disk", folder);
    return folder_sync(folder, error) ? take_lock(folder, error) : -1;
}

bool disk_has_room(const char *folder, RoomNeeded needed, Error *error) {
    /* Some file systems tell no size. Then the write itself finds out. */
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || !disk.f_blocks)
        return true;
    uint64_t available = (uint64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
    uint64_t reserve = MIN((uint64_t)disk.f_blocks * disk.f_frsize / RESERVE_DIVISOR, MAX_RESERVE);
    uint64_t bytes = needed.now + MIN(needed.later, reserve) + STORE_HEADROOM;
    errno = ENOSPC;
    return available >= bytes || error_from_errno(error, ERROR_DISK, "the job needs %.1f MiB free in %s",
                                                  (double)bytes / (1 << 20), folder);
}

bool disk_write(int descriptor, const void *data, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(descriptor, (const uint8_t *)data + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
            return false;
        done += count < 0 ? 0 : count;
    }
    return true;
}

bool disk_read(int descriptor, void *data, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(descriptor, (uint8_t *)data + done, size - done, (off_t)(offset + done));
        if (count == 0)
            errno = ENODATA;
        if (count <= 0 && errno != EINTR)
            return false;
        done += count < 0 ? 0 : count;
    }
    return true;
}

bool disk_verify(int descriptor, uint64_t offset, uint64_t size, uint64_t checksum) {
    uint8_t *buffer = memory_resize(NULL, VERIFY_STEP, 1);
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    bool read = true;
    for (uint64_t at = 0; at < size && read; at += VERIFY_STEP) {
        size_t step = MIN(size - at, VERIFY_STEP);
        read = disk_read(descriptor, buffer, step, offset + at);
        XXH3_64bits_update(&state, buffer, read ? step : 0);
    }
    free(buffer);
    if (read)
        errno = EBADMSG;
    return read && XXH3_64bits_digest(&state) == checksum;
}

bool disk_read_piece(int descriptor, uint64_t skipped, uint64_t offset, PieceMessage *piece) {
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return false;
    uint64_t size = MAX((uint64_t)status.st_size, skipped) - skipped;
    size_t length = MIN(size - MIN(offset, size), PIECE_SIZE);
    uint8_t *data = memory_resize(NULL, length, 1);
    bool read = disk_read(descriptor, data, length, skipped + offset);
    if (read)
        *piece = (PieceMessage){offset, size, {data, length}};
    else
        free(data);
    return read;
}

bool disk_is_loss(int error_number) {
    return error_number == ENOENT || error_number == ENODATA || error_number == EIO ||
           error_number == EBADMSG;
}

void disk_remove_folder(const char *path) {
    DIR *listing = opendir(path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    rmdir(path);
}
