/* The threads that work a worker's devices, and what each device was last seen doing. It belongs to the
 * network thread. */
#pragma once

#include "worker/leases.h"
#include "worker/watchdog.h"

typedef struct DeviceState {
    DeviceStatus status;
    BlenderStatus blender;
    Activity activity;
    Watchdog watchdog;
    Suspect suspect; /* what it worked on at its last sign of life */
} DeviceState;

/* The arrays follow the devices. The threads are as a RunnerContext takes them. */
typedef struct Crew {
    size_t count;
    DeviceThread *threads[WORKER_MAX_DEVICES];
    BlenderThread *blender_threads[WORKER_MAX_DEVICES], *compositor;
    DeviceState states[WORKER_MAX_DEVICES];
} Crew;

/* With `opens_devices`, renderers are made ahead of their first chunks. */
void crew_start(Crew *crew, const DeviceSet *devices, const RendererOptions *renderer,
                const BlenderThreadContext *context, bool opens_devices);

/* The states remain. False if some thread runs past `deadline`. */
bool crew_end(Crew *crew, double deadline);

/* Brings the states up to date, and sets `changed` where some device now does something else. False for a
 * driver that has hung, whose device is then `hung`. Call it at least once a second. */
bool crew_watch(Crew *crew, const Leases *leases, bool *changed, size_t *hung);

/* A device holds on to a scene's memory until another scene takes its place, or until this. */
void crew_free_idle_devices(Crew *crew, const Leases *leases);
