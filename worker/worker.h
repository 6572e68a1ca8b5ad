/* A worker: renders the farm's chunks on this machine's devices until it is told to stop.
 *
 * The thread that calls worker_run talks to the coordinator and owns every lease. It hands frames to the
 * loader, which fetches and builds each once for all devices, and chunks to a thread per device. A device
 * that Blender can use has a second thread for that. It outlasts any absence of the coordinator, and keeps
 * each result until that is acknowledged. */
#pragma once

#include "worker/blender/offer.h"
#include "worker/render/renderer.h"

typedef struct FarmKey FarmKey;
typedef struct Worker Worker;

#define WORKER_DEFAULT_CACHE_LIMIT (20ULL << 30)

/* What these point to must outlive the worker. */
typedef struct WorkerOptions {
    const FarmKey *key; /* with the address to connect to */
    const char *name;
    const char *const *tags;
    size_t tag_count;
    const char *devices;      /* as devices_select takes it */
    const char *cache_folder; /* holds assets/, programs/ and blender/; workers may share it */
    uint64_t cache_limit;     /* bytes of assets; 0 for the default */
    const char *hours;        /* as hours.h describes; NULL for all hours */
    double idle_exit;         /* seconds without work after which worker_run returns; 0 for never */
    RendererOptions renderer;
    BlenderOptions blender;
    /* Where it is one of Blender's, the worker is for that engine alone, and fails unless its Blender runs.
     * So it does with ENGINE_SHEAF, whose frames that Blender is to composite. */
    Engine engine;
    /* The process's own arguments. With them, a crash or a hung driver starts the process afresh in place,
     * and the coordinator learns which job it was on. With NULL, a hung driver makes worker_run fail. */
    char *const *command;
} WorkerOptions;

/* Fails on bad options, or where there is no such device or the cache cannot be made. It starts each
 * Blender once, and warns of one that it cannot offer. */
Worker *worker_new(const WorkerOptions *options, Error *error);
void worker_free(Worker *worker);

/* True once stopped or idle for long enough, with its work handed back. False where the coordinator refuses
 * this worker for good. Call it once. */
bool worker_run(Worker *worker, Error *error);

/* From any thread or a signal handler, before or during worker_run. */
void worker_stop(Worker *worker);

size_t worker_device_count(const Worker *worker);
const DeviceInfo *worker_device(const Worker *worker, size_t index);

/* After worker_run: the counters of the device's latest renderer, all 0 where it had none. */
RendererCounters worker_device_counters(const Worker *worker, size_t index);
