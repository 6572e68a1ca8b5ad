#include "client/farm/local_farm.h"

#include <dirent.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cancel.h"
#include "client/folders.h"
#include "common/base/file.h"
#include "common/blender/launch.h"
#include "coordinator/coordinator.h"

#define RENDERS_FOLDER "renders"

/* A render that nobody has gone on with for a week is taken as abandoned. Users are told of this span. */
enum { KEPT_SECONDS = 7 * 24 * 3600 };

struct LocalFarm {
    ClaimedFolder folder;
    char *command_file; /* the name of an empty file in it, or NULL */
    bool coordinator_runs, worker_runs, keeps_folder;
    Coordinator *coordinator;
    FarmKey admin_key, worker_key;
    WorkerOptions worker_options;
    const char *blender;
    Worker *worker;
    SheafCancel *failure;
    pthread_t coordinator_thread, worker_thread;
};

typedef bool FolderTest(const char *folder, const LocalFarm *local);

/* Whether any render's folder passes the test and is not in use. Unless they are kept, these are removed. */
static bool visit_idle_renders(FolderTest *test, const LocalFarm *local, bool keep) {
    char *renders = state_path(RENDERS_FOLDER);
    DIR *listing = opendir(renders);
    bool found = false;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *path = string_format("%s/%s", renders, entry->d_name);
        ClaimedFolder folder;
        if (entry->d_name[0] != '.' && strcmp(path, local->folder.path) != 0 && test(path, local) &&
            folder_try_claim(path, &folder)) {
            found = true;
            folder_release(&folder, keep);
        }
        free(path);
    }
    if (listing)
        closedir(listing);
    free(renders);
    return found;
}

static bool is_abandoned(const char *folder, const LocalFarm *local) {
    (void)local;
    struct stat status;
    return stat(folder, &status) == 0 && time(NULL) - status.st_mtime > KEPT_SECONDS;
}

static bool claim_folder(LocalFarm *local, const Hash *identity, Error *error) {
    char *renders = state_path(RENDERS_FOLDER);
    char *stem = string_format("%s/%.24s", renders, hash_text(identity).text);
    bool claimed = folder_claim(stem, &local->folder, error);
    if (claimed)
        visit_idle_renders(is_abandoned, local, false);
    free(stem);
    free(renders);
    return claimed;
}

static void *run_coordinator(void *coordinator) {
    coordinator_run(coordinator);
    return NULL;
}

static void *run_worker(void *context) {
    LocalFarm *local = context;
    Error error;
    if (!worker_run(local->worker, &error))
        cancel_with_cause(local->failure, &error);
    return NULL;
}

static bool is_wanted(void *cancel, Error *error) {
    return cancel_check(cancel, error);
}

/* The file is the user's own, on the user's own machine, so a sandbox is welcome but not needed. */
static void offer_local_blender(LocalFarm *local, const DeviceOptions *devices) {
    local->blender = blender_local_program();
    local->worker_options.engine = devices->engine;
    local->worker_options.blender = (BlenderOptions){.programs = {&local->blender, 1},
                                                     .allow_scripts = devices->allow_scripts,
                                                     .allow_unsandboxed = true,
                                                     .supervisor = {is_wanted, local->failure}};
}

static bool start_worker(LocalFarm *local, Error *error) {
    Worker *worker = worker_new(&local->worker_options, error);
    if (!worker)
        return false;
    worker_free(local->worker);
    local->worker = worker;
    if (pthread_create(&local->worker_thread, NULL, run_worker, local) != 0)
        abort();
    local->worker_runs = true;
    return true;
}

static void stop_worker(LocalFarm *local) {
    if (!local->worker_runs)
        return;
    worker_stop(local->worker);
    pthread_join(local->worker_thread, NULL);
    local->worker_runs = false;
}

static bool start(LocalFarm *local, const DeviceOptions *devices, Error *error) {
    local->coordinator = coordinator_new(&(CoordinatorOptions){.folder = local->folder.path}, error);
    if (!local->coordinator)
        return false;
    local->admin_key = coordinator_key(local->coordinator, ROLE_ADMIN);
    local->worker_key = coordinator_key(local->coordinator, ROLE_WORKER);
    local->worker_options = worker_options_of(devices);
    local->worker_options.devices = devices->selection ? string_copy(devices->selection) : NULL;
    local->worker_options.key = &local->worker_key;
    local->worker_options.name = "this machine";
    if (engine_is_blender(devices->engine) || devices->composites)
        offer_local_blender(local, devices);
    if (!start_worker(local, error))
        return false;
    if (pthread_create(&local->coordinator_thread, NULL, run_coordinator, local->coordinator) != 0)
        abort();
    local->coordinator_runs = true;
    return true;
}

LocalFarm *local_farm_start(const Hash *identity, const DeviceOptions *devices, SheafCancel *failure,
                            Error *error) {
    LocalFarm *local = NEW(LocalFarm);
    local->failure = failure;
    if (claim_folder(local, identity, error) && start(local, devices, error))
        return local;
    local->keeps_folder = !local->folder.is_new;
    local_farm_free(local);
    return NULL;
}

const FarmKey *local_farm_key(const LocalFarm *local) {
    return &local->admin_key;
}

const char *local_farm_folder(const LocalFarm *local) {
    return local->folder.path;
}

bool local_farm_is_resumed(const LocalFarm *local) {
    return !local->folder.is_new;
}

static bool has_command(const char *folder, const LocalFarm *local) {
    char *path = string_format("%s/%s", folder, local->command_file);
    bool has = access(path, F_OK) == 0;
    free(path);
    return has;
}

bool local_farm_set_command(LocalFarm *local, const Hash *command) {
    local->command_file = string_format("command-%.24s", hash_text(command).text);
    char *path = string_format("%s/%s", local->folder.path, local->command_file);
    file_replace(path, "", 0, 0600, &(Error){0});
    free(path);
    return visit_idle_renders(has_command, local, true);
}

void local_farm_forget_earlier_runs(const LocalFarm *local) {
    visit_idle_renders(has_command, local, false);
}

const Worker *local_farm_worker(const LocalFarm *local) {
    return local->worker;
}

void local_farm_keep_folder(LocalFarm *local) {
    local->keeps_folder = true;
}

void local_farm_release_worker(LocalFarm *local) {
    if (!local->worker_runs)
        return;
    stop_worker(local);
    malloc_trim(0);
}

bool local_farm_ensure_worker(LocalFarm *local, Error *error) {
    return local->worker_runs || start_worker(local, error);
}

void local_farm_stop(LocalFarm *local) {
    stop_worker(local);
    if (local->coordinator_runs) {
        coordinator_stop(local->coordinator);
        pthread_join(local->coordinator_thread, NULL);
        local->coordinator_runs = false;
    }
}

void local_farm_free(LocalFarm *local) {
    if (!local)
        return;
    local_farm_stop(local);
    worker_free(local->worker);
    if (local->coordinator)
        coordinator_free(local->coordinator);
    if (local->folder.path)
        folder_release(&local->folder, local->keeps_folder);
    free((char *)local->worker_options.cache_folder);
    free((char *)local->worker_options.devices);
    free(local->command_file);
    free(local);
}
