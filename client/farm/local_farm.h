/* A coordinator and a worker within this process, with no open port. Its folder outlives an interruption or
 * a failure, so that the same render finds its work there again. */
#pragma once

#include "client/farm/farm.h"
#include "worker/worker.h"

/* What `worker` shares with the commands that render here. */
typedef struct DeviceOptions {
    const char *selection, *cache;
    double cache_limit; /* GiB */
    RendererOptions renderer;
} DeviceOptions;

extern const Field DEVICE_OPTIONS[];
#define DEVICE_GROUP(at) \
    { "Devices", DEVICE_OPTIONS, at }

/* Free `cache_folder` afterwards. */
WorkerOptions worker_options_of(const DeviceOptions *devices);

typedef struct LocalFarm LocalFarm;

/* `identity` names the folder. Of two processes with one identity at one time, each gets its own. */
LocalFarm *local_farm_start(const Hash *identity, const DeviceOptions *devices, Error *error);

Farm *local_farm_client(LocalFarm *local);
const char *local_farm_folder(const LocalFarm *local);
bool local_farm_is_resumed(const LocalFarm *local);

/* Marks the folder as that of a command. Gives whether an earlier run of it has left one under another
 * identity, as it does when a scene has been changed since. */
bool local_farm_set_command(LocalFarm *local, const Hash *command);

/* Removes those, once the command has succeeded. */
void local_farm_forget_earlier_runs(const LocalFarm *local);

/* A worker that fails interrupts the process: this then puts its error in place of `*error`. */
void local_farm_stop(LocalFarm *local, Error *error);

/* Once stopped, for its counters. */
const Worker *local_farm_worker(const LocalFarm *local);

void local_farm_free(LocalFarm *local, bool keep_folder);
