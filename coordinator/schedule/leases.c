#include "coordinator/schedule/leases.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <utlist.h>

#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/pace.h"

/* A lease costs so many times its worth until its result comes. A job's present share of the farm then weighs
 * with its past, and devices settle on jobs instead of swinging between them. */
#define DEPOSIT 4.0

/* Makes what the job has paid for the lease the worth of so many of its device's seconds. */
static void charge(Lease *lease, double seconds) {
    double change = seconds * pace_weight(lease->device) - lease->charge;
    lease->charge += change;
    lease->job->usage += change;
    lease->job->submitter->usage += change;
}

static void remember_scene(FarmDevice *device, const Hash *scene) {
    Hash *scenes = device->worker->scenes;
    size_t at = 0;
    while (at < SCENES_KEPT - 1 && !hash_equal(&scenes[at], scene))
        at++;
    memmove(scenes + 1, scenes, at * sizeof *scenes);
    scenes[0] = device->scene = *scene;
}

static void enqueue(Scheduler *scheduler, Lease *lease) {
    FarmDevice *device = lease->device;
    if (!device->queue)
        pace_begin(device, scheduler->now);
    DL_APPEND2(device->queue, lease, device_prev, device_next);
    lease->queued = true;
    device->queue_length++;
    device->leased_bytes += lease->size;
    scheduler->leased_bytes += lease->size;
    device->job = lease->job->record.id;
    remember_scene(device, &job_series(lease->job->description, lease->chunk.frame)->scene);
    charge(lease, DEPOSIT * (double)chunk_work(lease->chunk) / pace_rate(device, lease->job));
}

static void dequeue(Scheduler *scheduler, Lease *lease) {
    FarmDevice *device = lease->device;
    assert(device);
    if (device->queue == lease)
        device->front_since = scheduler->now;
    DL_DELETE2(device->queue, lease, device_prev, device_next);
    lease->queued = false;
    device->queue_length--;
}

Lease *lease_new(Scheduler *scheduler, const Lease *terms) {
    Lease *lease = memory_copy(terms, sizeof *terms);
    FarmJob *job = lease->job;
    FarmWorker *worker = lease->worker;
    FilmLayout layout = frame_layout(job->description, lease->chunk.frame);
    lease->rules = scheduler->rules[lease->kind];
    lease->size = lease->rules->result_size(&layout, lease->chunk);
    lease->since = scheduler->now;
    HASH_ADD(hh, worker->leases, id, sizeof lease->id, lease);
    DL_APPEND2(job->leases, lease, job_prev, job_next);
    scheduler->lease_count++;
    worker->kinds[lease->kind].leases++;
    if (lease->rules->on_device)
        enqueue(scheduler, lease);
    else
        job->host_leases++;
    if (lease->rules->bind)
        lease->rules->bind(job, worker);
    if (job->trial_results)
        job->trial_run = worker->run;
    return lease;
}

void lease_leave_queue(Scheduler *scheduler, Lease *lease, double seconds) {
    charge(lease, seconds);
    dequeue(scheduler, lease);
}

void lease_free(Scheduler *scheduler, Lease *lease) {
    FarmJob *job = lease->job;
    if (lease->queued)
        dequeue(scheduler, lease);
    if (lease->rules->on_device) {
        lease->device->leased_bytes -= lease->size;
        scheduler->leased_bytes -= lease->size;
    } else {
        job->host_leases--;
    }
    lease->worker->kinds[lease->kind].leases--;
    if (job->straggler == lease) {
        job->straggler = NULL;
        job->straggler_found = NAN;
    }
    HASH_DEL(lease->worker->leases, lease);
    DL_DELETE2(job->leases, lease, job_prev, job_next);
    scheduler->lease_count--;
    free(lease->gathered);
    free(lease);
}

void lease_cancel(Scheduler *scheduler, Lease *lease) {
    if (lease->queued)
        charge(lease, 0);
    lease->rules->put_back(&lease->job->pool, lease->chunk);
    lease_free(scheduler, lease);
    scheduler->dirty = true;
}

void lease_revoke(Scheduler *scheduler, Lease *lease) {
    scheduler->hooks.revoke(scheduler->hooks.context, lease);
    lease_cancel(scheduler, lease);
}

void job_revoke_leases(Scheduler *scheduler, FarmJob *job, Run frames) {
    for (Lease *lease = job->leases, *next; lease; lease = next) {
        next = lease->job_next;
        if (run_overlap(frames, (Run){lease->chunk.frame, 1}).count)
            lease_revoke(scheduler, lease);
    }
}
