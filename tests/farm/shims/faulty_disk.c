/* Fails a process's writes, syncs and renames, stalls them, or kills it at one. The test steers it through
 * the file that FAULTY_DISK names, which both map; support/disk.py has the other side.
 *
 * A call is spelled "write PATH", "sync PATH" or "rename PATH", and counts if that matches the pattern. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "tests/farm/shims/control.h"

enum { FAULT_NONE, FAULT_FAIL_ONCE, FAULT_KILL, FAULT_FAIL_ALWAYS, FAULT_STALL, FAULT_NFS };

typedef struct Control {
    _Atomic int64_t fault;
    _Atomic int64_t spared, calls; /* the fault strikes once so many have gone through */
    char pattern[1000];
} Control;

static Control *control;

__attribute__((constructor)) static void start(void) {
    control = map_control("FAULTY_DISK", sizeof *control);
}

static bool strikes_path(const char *kind, const char *path) {
    char call[PATH_MAX + 16];
    snprintf(call, sizeof call, "%s %s", kind, path);
    int64_t fault = control ? control->fault : FAULT_NONE;
    if (fault == FAULT_NONE || fault == FAULT_NFS || fnmatch(control->pattern, call, FNM_EXTMATCH) != 0)
        return false;
    int64_t before = control->calls++;
    while (control->fault == FAULT_STALL)
        usleep(1000);
    return fault == FAULT_FAIL_ALWAYS ? before >= control->spared
                                      : fault != FAULT_STALL && before == control->spared;
}

static bool strikes(const char *kind, int descriptor) {
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && strikes_path(kind, path);
}

static int strike(int error_number) {
    if (control->fault == FAULT_KILL)
        kill(getpid(), SIGKILL);
    errno = error_number;
    return -1;
}

/* Half of a write that is struck gets through. */
ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset) {
    bool struck = strikes("write", descriptor);
    ssize_t written = syscall(SYS_pwrite64, descriptor, data, struck ? size / 2 : size, offset);
    return struck ? strike(ENOSPC) : written;
}

ssize_t pwrite64(int descriptor, const void *data, size_t size, off64_t offset) {
    return pwrite(descriptor, data, size, offset);
}

int fsync(int descriptor) {
    return strikes("sync", descriptor) ? strike(EIO) : (int)syscall(SYS_fsync, descriptor);
}

int fdatasync(int descriptor) {
    return strikes("sync", descriptor) ? strike(EIO) : (int)syscall(SYS_fdatasync, descriptor);
}

int rename(const char *from, const char *to) {
    return strikes_path("rename", to) ? strike(ENOSPC) : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int statfs(const char *path, struct statfs *system) {
    int status = (int)syscall(SYS_statfs, path, system);
    if (control && control->fault == FAULT_NFS)
        system->f_type = NFS_SUPER_MAGIC;
    return status;
}
