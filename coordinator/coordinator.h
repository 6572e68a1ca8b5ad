/* The coordinator: keeps a farm's jobs in one directory and hands their work out.
 *
 * The thread that calls coordinator_run owns the sockets and the scheduler and never waits for a disk. One
 * thread owns SQLite, and small pools do the work on images and assets. */
#pragma once

#include "common/net/farm_key.h"
#include "common/net/message.h"
#include "coordinator/scene_converter.h"

typedef struct Coordinator Coordinator;

#define COORDINATOR_DEFAULT_ASSET_LIMIT (100ULL << 30)

typedef struct CoordinatorOptions {
    const char *folder; /* made if need be */
    /* HOST:PORT, where HOST may be * and PORT 0. With NULL there is no port and no key file: only this
     * process can connect, and since no other worker can come, a job that its workers cannot do fails. */
    const char *listen;
    const char
        *advertise; /* HOST or HOST:PORT for the key files; NULL for the one listened on, or its name */
    uint64_t
        asset_limit; /* bytes, past which assets that only ended jobs use are dropped; 0 for the default */
    SceneConverter *convert; /* for the jobs of release 1; NULL for a folder that cannot have any */
} CoordinatorOptions;

/* Locks the folder, opens or upgrades what is in it, listens, and writes admin.key and worker.key. */
Coordinator *coordinator_new(const CoordinatorOptions *options, Error *error);

/* Free this process's connections to it first, and stop whatever calls coordinator_ask. */
void coordinator_free(Coordinator *coordinator);

/* Serves until it is stopped. Call it once. */
void coordinator_run(Coordinator *coordinator);

/* From any thread or a signal handler, before or during coordinator_run. */
void coordinator_stop(Coordinator *coordinator);

/* The key of ROLE_ADMIN or ROLE_WORKER, with the advertised address. Call it before coordinator_run. */
FarmKey coordinator_key(const Coordinator *coordinator, Role role);

/* For `status` to tell. Call it before coordinator_run. */
void coordinator_set_dashboard(Coordinator *coordinator, const char *address);

/* From one other thread: client_ask with an administrator's rights and no socket. It waits for the answer,
 * and fails with ERROR_UNREACHABLE once the coordinator has stopped. */
Message *coordinator_ask(Coordinator *coordinator, const Message *request, MessageType expected,
                         Error *error);
