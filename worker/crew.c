#include "worker/crew.h"

#include <malloc.h>

#include "common/base/clock.h"

/* A preparation that takes more seconds than this is shown as a compile. */
static const double COMPILE_NOTICED = 0.15;

/* A device that has a Blender is opened only once a chunk for Sheaf's kernels comes, since Blender's first
 * lease would have to wait for their compile. */
void crew_start(Crew *crew, const DeviceSet *devices, const RendererOptions *renderer,
                const BlenderThreadContext *context, bool opens_devices) {
    *crew = (Crew){.count = devices->count};
    for (size_t index = 0; index < crew->count; index++) {
        const WorkerDevice *device = &devices->items[index];
        crew->threads[index] = device_thread_new(device->info, renderer, context->outcomes);
        if (device->uses.count)
            crew->blender_threads[index] = blender_thread_new(device->info, context);
        else if (opens_devices)
            device_thread_open(crew->threads[index]);
    }
    if (devices->blenders.count)
        crew->compositor = blender_thread_new(NULL, context);
}

bool crew_end(Crew *crew, double deadline) {
    bool ended = true;
    for (size_t index = 0; index < crew->count; index++) {
        crew->states[index].status = device_thread_status(crew->threads[index]);
        ended &= device_thread_free(crew->threads[index], deadline);
        ended &= blender_thread_free(crew->blender_threads[index], deadline);
    }
    return blender_thread_free(crew->compositor, deadline) && ended;
}

/* Leases know only that a thread has been given them. */
static Activity activity_of(const DeviceState *state, Activity of_leases, double now) {
    if (of_leases != ACTIVITY_RENDERING)
        return of_leases;
    if (state->blender.lease)
        return state->blender.activity;
    bool compiles =
        state->status.phase == PHASE_PREPARING && now - state->status.phase_began > COMPILE_NOTICED;
    return compiles ? ACTIVITY_COMPILING : ACTIVITY_RENDERING;
}

bool crew_watch(Crew *crew, const Leases *leases, bool *changed, size_t *hung) {
    double now = clock_seconds();
    for (size_t index = 0; index < crew->count; index++) {
        DeviceState *state = &crew->states[index];
        ErrorKind unfit = state->status.unfit.kind;
        state->status = device_thread_status(crew->threads[index]);
        state->blender = blender_thread_status(crew->blender_threads[index]);
        Activity activity = activity_of(state, leases_activity(leases, index), now);
        *changed |= activity != state->activity || unfit != state->status.unfit.kind;
        state->activity = activity;
        /* By the time that a hang is found, the coordinator has replaced the lease that caused it. */
        if (state->status.steps != state->watchdog.steps)
            leases_find_working(leases, index, &state->suspect);
        if (watchdog_finds_hang(&state->watchdog, &state->status, now)) {
            *hung = index;
            return false;
        }
    }
    return true;
}

void crew_free_idle_devices(Crew *crew, const Leases *leases) {
    for (size_t index = 0; index < crew->count; index++) {
        if (leases_activity(leases, index) == ACTIVITY_RENDERING)
            continue;
        device_thread_close(crew->threads[index]);
        blender_thread_vacate(crew->blender_threads[index]);
    }
    blender_thread_vacate(crew->compositor);
    malloc_trim(0);
}
