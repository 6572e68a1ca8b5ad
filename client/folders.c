#include "client/folders.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/base/file.h"

#define LOCK_FILE "in-use"

static char *base_folder(const char *variable, const char *within_home) {
    const char *base = getenv(variable), *home = getenv("HOME");
    if (base && base[0] == '/')
        return string_format("%s/sheaf", base);
    if (!home || !*home) {
        const struct passwd *user = getpwuid(getuid());
        home = user ? user->pw_dir : ".";
    }
    return string_format("%s/%s/sheaf", home, within_home);
}

char *cache_folder(void) {
    return base_folder("XDG_CACHE_HOME", ".cache");
}

char *state_path(const char *name) {
    char *folder = base_folder("XDG_STATE_HOME", ".local/state");
    char *path = string_format("%s/%s", folder, name);
    free(folder);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Whoever releases a folder deletes the lock's file, and a lock on a file that has gone keeps nobody out. */
static bool is_still_at(int descriptor, const char *path) {
    struct stat opened, named;
    bool same = fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino;
    errno = EWOULDBLOCK;
    return same;
}

bool folder_try_claim(const char *path, ClaimedFolder *folder) {
    char *lock_path = string_format("%s/" LOCK_FILE, path);
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool claimed = lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0 && is_still_at(lock, lock_path);
    if (claimed)
        *folder = (ClaimedFolder){string_copy(path), .lock = lock};
    else if (lock >= 0)
        close(lock);
    free(lock_path);
    return claimed;
}

/* Another process has the folder or has just removed it, or it is another user's. */
static bool is_taken(int error_number, bool is_new) {
    return error_number == EWOULDBLOCK || error_number == ENOENT || (error_number == EACCES && !is_new);
}

bool folder_claim(const char *stem, ClaimedFolder *folder, Error *error) {
    for (unsigned number = 0;; number++) {
        char *path = string_format("%s-%u", stem, number);
        bool is_new = access(path, F_OK) != 0, made = folder_make(path, 0700, error);
        bool claimed = made && folder_try_claim(path, folder),
             goes_on = made && !claimed && is_taken(errno, is_new);
        if (claimed)
            folder->is_new = is_new;
        else if (made && !goes_on)
            error_from_errno(error, ERROR_DISK, "%s", path);
        free(path);
        if (!goes_on)
            return claimed;
    }
}

static void remove_all_but_lock(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            strcmp(entry->d_name, LOCK_FILE) == 0)
            continue;
        char *path = string_format("%s/%s", folder, entry->d_name);
        folder_remove(path);
        free(path);
    }
    closedir(listing);
}

/* The lock's file goes last, since from then on another process may claim the folder. */
void folder_release(ClaimedFolder *folder, bool keep) {
    if (!keep)
        remove_all_but_lock(folder->path);
    char *lock_path = string_format("%s/" LOCK_FILE, folder->path);
    unlink(lock_path);
    close(folder->lock);
    rmdir(folder->path);
    free(lock_path);
    free(folder->path);
    *folder = (ClaimedFolder){0};
}
