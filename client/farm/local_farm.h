/* A coordinator and a worker within this process, with no open port. Its folder outlives a kill, and may be
 * kept after a failure, so that the same render finds its work there again. */
#pragma once

#include "client/farm/device_options.h"
#include "client/sheaf.h"
#include "common/net/farm_key.h"

typedef struct LocalFarm LocalFarm;

/* `identity` names the folder. Of two processes with one identity at one time, each gets its own.
 * A worker that fails raises `failure`, with its error as the cause. */
LocalFarm *local_farm_start(const Hash *identity, const DeviceOptions *devices, SheafCancel *failure,
                            Error *error);

const FarmKey *local_farm_key(const LocalFarm *local); /* an administrator's */
const char *local_farm_folder(const LocalFarm *local);
bool local_farm_is_resumed(const LocalFarm *local);

/* Marks the folder as that of a command. Gives whether an earlier run of it has left one under another
 * identity, as it does when a scene has been changed since. */
bool local_farm_set_command(LocalFarm *local, const Hash *command);

/* Removes those, once the command has succeeded. */
void local_farm_forget_earlier_runs(const LocalFarm *local);

/* Without this, freeing the farm removes its folder. */
void local_farm_keep_folder(LocalFarm *local);

/* Stops the worker, and gives the memory of its scenes back to the system. */
void local_farm_release_worker(LocalFarm *local);

/* Starts another worker, if the last one was released. */
bool local_farm_ensure_worker(LocalFarm *local, Error *error);

/* Free the connections to it first. */
void local_farm_stop(LocalFarm *local);

/* Once stopped, for its counters. */
const Worker *local_farm_worker(const LocalFarm *local);

/* It stops the farm if need be. NULL is allowed. */
void local_farm_free(LocalFarm *local);
