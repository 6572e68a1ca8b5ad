#include "worker/blender/workspace.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/python_package.h"
#include "worker/blender/installation.h"
#include "worker/blender/spawn.h"

#define FOLDER_PREFIX "run-"

/* A folder is locked only just after it is made, so one that is younger than this is left alone. */
enum { NEW_FOLDER_SECONDS = 60 };

/* SIGTERM comes first, so that nothing writes to the folder while it goes. The last signal ends the shell
 * too. */
static const char KEEPER[] =
    "trap '' HUP INT TERM; read -r _; kill -s TERM 0; rm -rf -- \"$1\"; kill -s KILL 0";

/* With an `input` of -1, it does its work at once. */
static bool start_keeper(char *folder, int input, pid_t *keeper, Error *error) {
    char *arguments[] = {"/bin/sh", "-c", (char *)KEEPER, "sheaf-keeper", folder, NULL};
    return spawn(&(Spawn){arguments, environ, "/", .input = input, .output = -1, .socket = -1}, keeper,
                 error);
}

static bool make_folder(Workspace *self, const char *parent, Error *error) {
    char *absolute = folder_make(parent, S_IRWXU, error) ? realpath(parent, NULL) : NULL;
    if (!absolute)
        return error_from_errno(error, ERROR_DISK, "%s", parent);
    self->folder = string_format("%s/" FOLDER_PREFIX "XXXXXX", absolute);
    free(absolute);
    if (!mkdtemp(self->folder))
        return error_from_errno(error, ERROR_DISK, "%s", parent);
    self->lock = open(self->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(self->lock, LOCK_EX);
    return true;
}

static bool keep(Workspace *self, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_from_errno(error, ERROR_DEVICE, "cannot make a pipe");
    self->lifeline = ends[1];
    bool started = start_keeper(self->folder, ends[0], &self->group, error);
    close(ends[0]);
    return started;
}

static bool fill(const Workspace *self, Error *error) {
    if (mkdirat(self->lock, WORKSPACE_PROJECT, S_IRWXU) != 0 ||
        mkdirat(self->lock, WORKSPACE_SCRATCH, S_IRWXU) != 0)
        return error_from_errno(error, ERROR_DISK, "%s", self->folder);
    char *package = string_format("%s/" WORKSPACE_PACKAGE, self->folder);
    bool written = python_package_write(package, error);
    free(package);
    return written;
}

Workspace *workspace_new(const char *parent, Error *error) {
    Workspace *self = NEW(Workspace);
    self->lock = self->lifeline = -1;
    if (make_folder(self, parent, error) && keep(self, error) && fill(self, error))
        return self;
    workspace_free(self);
    return NULL;
}

void workspace_free(Workspace *workspace) {
    if (!workspace)
        return;
    if (workspace->lifeline >= 0)
        close(workspace->lifeline);
    if (workspace->group)
        spawn_reap(workspace->group);
    if (workspace->lock >= 0)
        close(workspace->lock);
    free(workspace->folder);
    free(workspace);
}

static void remove_if_abandoned(char *folder) {
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0)
        return;
    struct stat status;
    pid_t keeper;
    if (fstat(lock, &status) == 0 && time(NULL) - status.st_mtime > NEW_FOLDER_SECONDS &&
        flock(lock, LOCK_EX | LOCK_NB) == 0 && start_keeper(folder, -1, &keeper, &(Error){0}))
        spawn_reap(keeper);
    close(lock);
}

void workspace_sweep(const char *parent) {
    char *absolute = realpath(parent, NULL);
    Paths folders = {0};
    if (absolute)
        paths_add_matches(&folders, absolute, FOLDER_PREFIX "??????");
    for (size_t i = 0; i < folders.count; i++)
        remove_if_abandoned(folders.items[i]);
    paths_clear(&folders);
    free(absolute);
}
