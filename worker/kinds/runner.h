/* How a worker does one kind of lease. leases.c holds the leases and talks to the coordinator; a runner only
 * gets the work done. It is called on the network thread, so no call but `close` may wait. */
#pragma once

#include "common/net/farm_key.h"
#include "worker/blender/blender_thread.h"
#include "worker/device_set.h"
#include "worker/device_thread.h"
#include "worker/loader.h"
#include "worker/outcome.h"

/* What a runner may use. All of it is borrowed, and outlasts the runner. */
typedef struct RunnerContext {
    const FarmKey *key;
    uint64_t run;
    Loader *loader;
    const DeviceSet *devices;
    DeviceThread *const *device_threads;
    BlenderThread *const *blender_threads; /* NULL for a device that has no Blender */
    BlenderThread *compositor;             /* likewise, for the host */
    bool allow_scripts;
    Mailbox *outcomes; /* where the Outcome of each lease that has been started is posted */
} RunnerContext;

/* A lease as its runner sees it. */
typedef struct RunnerLease {
    const LeaseMessage *terms;
    Settings settings;
    void *work;       /* the runner's own */
    Error warning;    /* the runner may set it in `start`, for the job's log */
    bool lacks_asset; /* and these, where it fails because the coordinator has no good copy of `asset` */
    Hash asset;
} RunnerLease;

typedef enum StartResult { START_LATER, START_DONE, START_FAILED } StartResult;

/* `runner` is what `open` gave. */
typedef struct LeaseRunner {
    /* On this worker, which then offers the kind. */
    bool (*is_available)(const RunnerContext *context);

    void *(*open)(const RunnerContext *context);

    /* Once every lease is forgotten. False if a thread of its own still runs at `deadline`. */
    bool (*close)(void *runner, double deadline);

    /* Begins whatever can be prepared. False for terms that it cannot meet; the lease is then not its own. */
    bool (*accept)(void *runner, RunnerLease *lease, const Frame *frame);

    /* Called, the oldest lease first, until it gives another result than START_LATER. */
    StartResult (*start)(void *runner, RunnerLease *lease, Error *error);

    /* The lease has a good result, which this may add to before it is sent. It may be NULL. */
    void (*finish)(void *runner, RunnerLease *lease, Outcome *outcome);

    /* The last call for a lease. With `working`, it has been started and no Outcome has come. */
    void (*forget)(void *runner, RunnerLease *lease, bool working);

    /* What its device waits for until it can start. NULL for a kind that takes no device. */
    Activity (*waiting_activity)(const RunnerLease *lease);

    /* Another kind needs the device, on which none of this one's leases is working. Called until it gives
     * true, which says that this kind holds nothing there. NULL likewise. */
    bool (*vacate)(void *runner, uint32_t device);
} LeaseRunner;
