#include "coordinator/schedule/roster.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <utlist.h>

#include "coordinator/schedule/faults.h"
#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/leases.h"
#include "coordinator/schedule/refusals.h"

/* Paths a second, until a device is measured. Low, since a chunk that is too short costs next to nothing. */
#define GUESSED_GPU_RATE 100e6
#define GUESSED_CORE_RATE 0.1e6

/* In a container, a processor may report many more cores than it is allowed to use. */
#define MAX_GUESSED_CORES 16

static Name *find_drained(const Scheduler *scheduler, const char *name) {
    for (size_t i = 0; i < scheduler->drained.count; i++)
        if (strcmp(scheduler->drained.items[i].text, name) == 0)
            return &scheduler->drained.items[i];
    return NULL;
}

static void roster_changed(Scheduler *scheduler) {
    for (FarmJob *job = scheduler->jobs; job; job = job->next)
        job->capacity_until = -INFINITY;
    scheduler->dirty = true;
}

static void set_unavailable(Scheduler *scheduler, FarmWorker *worker, const char *text) {
    bool unavailable = text && *text;
    if (unavailable != !!worker->unavailable)
        roster_changed(scheduler);
    replace_text(&worker->unavailable, unavailable ? text : NULL);
}

static void add_device(FarmWorker *worker, uint32_t index, const DeviceOffer *offer, double now) {
    double paths = offer->gpu ? GUESSED_GPU_RATE
                              : GUESSED_CORE_RATE * MIN(MAX(offer->compute_units, 1), MAX_GUESSED_CORES);
    FarmDevice *device = &worker->devices[index];
    *device = (FarmDevice){worker,
                           index,
                           name_of(offer->name),
                           offer->gpu,
                           offer->memory,
                           .runs_kernels = !offer->blender_only,
                           .guessed_rate = paths / BLOCK_PIXELS,
                           .rate = paths / BLOCK_PIXELS,
                           .last_result = now};
    for (size_t i = 0; i < MIN(offer->blenders.count, DEVICE_MAX_BLENDERS); i++) {
        const BlenderOffer *offered = &offer->blenders.items[i];
        FarmBlender blender = {.cycles = offered->cycles, offered->eevee, offered->scripts};
        if (snprintf(blender.version, sizeof blender.version, "%s", offered->version) < BLENDER_VERSION_SIZE)
            ARRAY_PUSH(&device->blenders, blender);
    }
}

FarmWorker *scheduler_join(Scheduler *scheduler, const JoinMessage *offer, void *context) {
    FarmWorker *worker = NEW(FarmWorker);
    *worker = (FarmWorker){offer->run, name_of(offer->name), name_of(offer->renderer), .context = context};
    for (size_t i = 0; i < offer->kinds.count; i++)
        for (LeaseKind kind = 0; kind < LEASE_KIND_COUNT; kind++)
            worker->kinds[kind].offered |= strcmp(offer->kinds.items[i].text, lease_kind_name(kind)) == 0;
    worker->drained = find_drained(scheduler, worker->name.text);
    for (size_t i = 0; i < offer->tags.count; i++)
        ARRAY_PUSH(&worker->tags, name_of(offer->tags.items[i].text));
    worker->device_count = offer->devices.count;
    worker->devices = NEW_ARRAY(FarmDevice, worker->device_count);
    for (uint32_t i = 0; i < worker->device_count; i++)
        add_device(worker, i, &offer->devices.items[i], scheduler->now);
    set_unavailable(scheduler, worker, offer->unavailable);
    DL_APPEND(scheduler->workers, worker);
    scheduler->device_count += worker->device_count;
    roster_changed(scheduler);
    return worker;
}

void scheduler_leave(Scheduler *scheduler, FarmWorker *worker) {
    Lease *lease, *next;
    HASH_ITER(hh, worker->leases, lease, next)
        lease_cancel(scheduler, lease);
    DL_DELETE(scheduler->workers, worker);
    scheduler->device_count -= worker->device_count;
    roster_changed(scheduler);
    for (uint32_t i = 0; i < worker->device_count; i++) {
        refusals_forget_device(&worker->devices[i]);
        free(worker->devices[i].error);
        free(worker->devices[i].blenders.items);
    }
    free(worker->devices);
    free(worker->tags.items);
    free(worker->unavailable);
    free(worker);
}

/* What is wrong with its OpenCL driver does not keep Blender from it. */
static void bar_kernels(Scheduler *scheduler, FarmDevice *device, const char *text) {
    if (!device->blenders.count) {
        faults_set_aside_for_good(scheduler, device, text);
        return;
    }
    if (!device->runs_kernels)
        return;
    device->runs_kernels = false;
    replace_text(&device->error, text);
    roster_changed(scheduler);
    for (Lease *lease = device->queue, *next; lease; lease = next) {
        next = lease->device_next;
        if (lease->rules->fit(device, lease->job) != OBSTACLE_NONE)
            lease_revoke(scheduler, lease);
    }
}

/* Progress may stand still between two reports, so its time is that of the first which told of it. */
static void note_progress(Lease *lease, const DeviceReport *said, double now) {
    if (lease->rules->is_long && said->lease == lease->id && said->progress > lease->progress) {
        lease->progress = fmin(said->progress, 1);
        lease->progress_at = now;
    }
}

void scheduler_report(Scheduler *scheduler, FarmWorker *worker, const ReportMessage *report) {
    set_unavailable(scheduler, worker, report->unavailable);
    for (size_t i = 0; i < MIN(report->devices.count, worker->device_count); i++) {
        FarmDevice *device = &worker->devices[i];
        const DeviceReport *said = &report->devices.items[i];
        device->activity = MIN(said->activity, ACTIVITY_RENDERING);
        bool preparing = device->activity != ACTIVITY_IDLE && device->activity != ACTIVITY_RENDERING;
        if (preparing || said->steps != device->steps)
            device->progressed = scheduler->now;
        device->steps = said->steps;
        if (preparing)
            device->prepared_at = scheduler->now;
        if (device->queue)
            note_progress(device->queue, said, scheduler->now);
        if (said->unfit && *said->unfit)
            bar_kernels(scheduler, device, said->unfit);
        if (device->queue && (device->activity == ACTIVITY_FETCHING || device->activity == ACTIVITY_LOADING))
            device->loading_lease = device->queue->id;
        /* On a slow link, the next such report may come behind a whole queue of results. */
        if (device->queue && device->activity == ACTIVITY_IDLE)
            device->dry_until = device->chunks + DEVICE_MAX_LEASES + 1;
        if (device->queue && !device->queue->rules->is_long &&
            scheduler->now - device->progressed > STALL_SECONDS)
            faults_set_aside(scheduler, device, "it has stopped making progress");
    }
}

bool scheduler_drain(Scheduler *scheduler, const char *name, bool drained) {
    Name *listed = find_drained(scheduler, name);
    bool known = listed;
    for (FarmWorker *worker = scheduler->workers; worker; worker = worker->next) {
        if (strcmp(worker->name.text, name) != 0)
            continue;
        known = true;
        worker->drained = drained;
        for (uint32_t i = 0; i < worker->device_count && !drained; i++) {
            worker->devices[i].aside_until = worker->devices[i].strikes = 0;
            refusals_forget_device(&worker->devices[i]);
        }
    }
    if (known && drained && !listed)
        ARRAY_PUSH(&scheduler->drained, name_of(name));
    if (listed && !drained)
        *listed = scheduler->drained.items[--scheduler->drained.count];
    roster_changed(scheduler);
    return known;
}
