#include "worker/blender/kernel_cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "worker/blender/process.h"

#define FOLDER_PREFIX "kernels-"

/* Each Blender and each driver leaves kernels of its own behind. */
enum { KEPT_UNUSED_SECONDS = 30 * 24 * 3600 };

static char *path_for(const char *folder, const Blender *blender, const CyclesDevice *device,
                      const DeviceInfo *info) {
    char *name = string_format("%s\n%s\n%s\n%s\n%s", blender->installation.executable, blender->version,
                               device->backend, device->name, info->driver);
    Hash hash = hash_of(name, strlen(name));
    free(name);
    return string_format("%s/" FOLDER_PREFIX "%.32s", folder, hash_text(&hash).text);
}

/* They go into the workspace, and so go with it. */
static void evict_unused(const char *folder, const Workspace *workspace) {
    Paths kept = {0};
    paths_add_matches(&kept, folder, FOLDER_PREFIX "*");
    for (size_t i = 0; i < kept.count; i++) {
        struct stat status;
        if (stat(kept.items[i], &status) == 0 && time(NULL) - status.st_mtime > KEPT_UNUSED_SECONDS)
            renameat(AT_FDCWD, kept.items[i], workspace->lock, strrchr(kept.items[i], '/') + 1);
    }
    paths_clear(&kept);
}

/* The folder takes its name once it is whole. Another thread or worker may have been first. */
static bool fill(const char *path, Launch launch, Error *error) {
    char *filled = string_format("%s/" WORKSPACE_SCRATCH, launch.workspace->folder);
    launch.sandbox.kernels = filled;
    BlenderProcess *process = process_start(&launch, error);
    bool done = process && process_finish(process, error) &&
                (rename(filled, path) == 0 || access(path, F_OK) == 0 ||
                 error_from_errno(error, ERROR_DISK, "%s", path));
    process_free(process);
    free(filled);
    return done;
}

char *kernel_cache_get(const char *folder, const Blender *blender, const CyclesDevice *device,
                       const DeviceInfo *info, Supervisor supervisor, Error *error) {
    char *absolute = realpath(folder, NULL),
         *path = path_for(absolute ? absolute : folder, blender, device, info);
    free(absolute);
    if (utimensat(AT_FDCWD, path, NULL, 0) == 0)
        return path;
    Workspace *workspace = workspace_new(folder, error);
    Launch launch = {
        .sandbox = {&blender->installation, .gpus = true, .fills_kernels = true},
        .sandboxed = true,
        .workspace = workspace,
        .command = (const char *[]){"offer", "warm", device->id, NULL},
        .supervisor = supervisor,
    };
    bool filled = workspace && fill(path, launch, error);
    if (filled)
        evict_unused(folder, workspace);
    workspace_free(workspace);
    if (filled)
        return path;
    free(path);
    return NULL;
}
