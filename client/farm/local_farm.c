#include "client/farm/local_farm.h"

#include <dirent.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/interrupt.h"
#include "client/folders.h"
#include "common/base/file.h"
#include "coordinator/coordinator.h"

#define RENDERS_FOLDER "renders"

enum { KEPT_SECONDS = 7 * 24 * 3600 };

#define AT(member) offsetof(DeviceOptions, member)

const Field DEVICE_OPTIONS[] = {
    {"device", "gpu|cpu|all|LIST", &VALUE_TEXT, AT(selection),
     .help =
         "LIST holds indices or UUIDs, as 'sheaf devices' shows them. Left out, it is every GPU, or the CPU "
         "where there is none"},
    {"cache", "DIR", &VALUE_TEXT, AT(cache),
     .help = "For scenes and compiled kernels; your processes may share it. Left out, it is ~/.cache/sheaf"},
    {"cache-limit", "GIB", &VALUE_NUMBER, AT(cache_limit),
     .help = "The most that scenes may take there; 20 if left out", 1e-6, 1e6},
    {"megakernel", NULL, &VALUE_FLAG, AT(renderer.megakernel),
     .help = "Run one kernel instead of the split ones, for comparison"},
    {"profile", NULL, &VALUE_FLAG, AT(renderer.profile),
     .help = "Time each stage, and print that with its queue's occupancy at the end"},
    {0},
};

WorkerOptions worker_options_of(const DeviceOptions *devices) {
    return (WorkerOptions){
        .devices = devices->selection,
        .cache_folder = devices->cache ? string_copy(devices->cache) : cache_folder(),
        .cache_limit = (uint64_t)(devices->cache_limit * (1 << 30)),
        .renderer = devices->renderer,
    };
}

struct LocalFarm {
    ClaimedFolder folder;
    char *command_file; /* the name of an empty file in it, or NULL */
    bool running;
    Coordinator *coordinator;
    FarmKey worker_key;
    WorkerOptions worker_options;
    Worker *worker;
    Error worker_error; /* of kind ERROR_NONE unless it failed */
    pthread_t coordinator_thread, worker_thread;
    Farm client;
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
    if (!worker_run(local->worker, &error)) {
        local->worker_error = error;
        interrupt_now();
    }
    return NULL;
}

static bool start(LocalFarm *local, const DeviceOptions *devices, Error *error) {
    local->coordinator = coordinator_new(&(CoordinatorOptions){.folder = local->folder.path}, error);
    if (!local->coordinator)
        return false;
    local->client.key = coordinator_key(local->coordinator, ROLE_ADMIN);
    local->worker_key = coordinator_key(local->coordinator, ROLE_WORKER);
    local->worker_options = worker_options_of(devices);
    local->worker_options.key = &local->worker_key;
    local->worker_options.name = "this machine";
    local->worker = worker_new(&local->worker_options, error);
    if (!local->worker)
        return false;
    if (pthread_create(&local->coordinator_thread, NULL, run_coordinator, local->coordinator) != 0 ||
        pthread_create(&local->worker_thread, NULL, run_worker, local) != 0)
        abort();
    local->running = true;
    local->client.connection = farm_connect(&local->client.key, PATIENCE_LATER, PATIENCE_LATER);
    return true;
}

LocalFarm *local_farm_start(const Hash *identity, const DeviceOptions *devices, Error *error) {
    LocalFarm *local = NEW(LocalFarm);
    if (claim_folder(local, identity, error) && start(local, devices, error))
        return local;
    local_farm_free(local, !local->folder.is_new);
    return NULL;
}

Farm *local_farm_client(LocalFarm *local) {
    return &local->client;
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

void local_farm_stop(LocalFarm *local, Error *error) {
    if (local->running) {
        farm_close(&local->client);
        worker_stop(local->worker);
        pthread_join(local->worker_thread, NULL);
        coordinator_stop(local->coordinator);
        pthread_join(local->coordinator_thread, NULL);
        local->running = false;
    }
    if (local->worker_error.kind)
        *error = local->worker_error;
}

void local_farm_free(LocalFarm *local, bool keep_folder) {
    local_farm_stop(local, &(Error){0});
    if (local->worker)
        worker_free(local->worker);
    if (local->coordinator)
        coordinator_free(local->coordinator);
    if (local->folder.path)
        folder_release(&local->folder, keep_folder);
    free((char *)local->worker_options.cache_folder);
    free(local->command_file);
    free(local);
}
