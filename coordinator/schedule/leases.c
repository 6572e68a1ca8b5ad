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

/* A long lease is paid for as it runs. A device that is new to its job adds at once what its usage will come
 * to if it stays, or many would turn to the job before any of them counted. */
#define LONG_DEPOSIT_SECONDS (USAGE_HALF_LIFE_SECONDS / M_LN2)

static void add_usage(FarmJob *job, double usage) {
    job->usage += usage;
    job->submitter->usage += usage;
}

/* Makes what the job has paid for the lease the worth of so many of its device's seconds. What it paid before
 * has faded from its usage meanwhile, so only the rest is given back. */
static void charge(const Scheduler *scheduler, Lease *lease, double seconds) {
    double paid = lease->charge * exp2((lease->charged_at - scheduler->now) / USAGE_HALF_LIFE_SECONDS);
    lease->charge = seconds * pace_weight(lease->device);
    lease->charged_at = scheduler->now;
    add_usage(lease->job, lease->charge - paid);
}

static double deposit_seconds(const Lease *lease) {
    if (lease->rules->is_long)
        return lease->device->job == lease->job->record.id ? 0 : LONG_DEPOSIT_SECONDS;
    return DEPOSIT * (double)chunk_work(lease->chunk) / pace_rate(lease->device, lease->job);
}

void leases_charge_long(const Scheduler *scheduler, double seconds) {
    FARM_DEVICES_FOREACH(scheduler, device) {
        if (device->queue && device->queue->rules->is_long)
            add_usage(device->queue->job, seconds * pace_weight(device));
    }
}

static void remember_scene(FarmDevice *device, const Hash *scene) {
    Hash *scenes = device->worker->scenes;
    size_t at = 0;
    while (at < SCENES_KEPT - 1 && !hash_equal(&scenes[at], scene))
        at++;
    memmove(scenes + 1, scenes, at * sizeof *scenes);
    scenes[0] = device->scene = *scene;
}

static uint64_t bytes_reserved(const Lease *lease) {
    return lease->rules->is_long ? 0 : lease->size;
}

static void enqueue(Scheduler *scheduler, Lease *lease) {
    FarmDevice *device = lease->device;
    if (!device->queue)
        pace_begin(device, scheduler->now);
    DL_APPEND2(device->queue, lease, device_prev, device_next);
    lease->queued = true;
    device->queue_length++;
    device->lease_count++;
    device->leased_bytes += bytes_reserved(lease);
    scheduler->leased_bytes += bytes_reserved(lease);
    charge(scheduler, lease, deposit_seconds(lease));
    device->job = lease->job->record.id;
    remember_scene(device, &job_series(lease->job->description, lease->chunk.frame)->scene);
}

static void dequeue(Scheduler *scheduler, Lease *lease) {
    FarmDevice *device = lease->device;
    assert(device);
    if (device->queue == lease)
        device->front_since = scheduler->now;
    /* Its steps were not watched meanwhile. */
    if (lease->rules->is_long)
        device->progressed = scheduler->now;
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
    lease->since = lease->charged_at = scheduler->now;
    HASH_ADD(hh, worker->leases, id, sizeof lease->id, lease);
    DL_APPEND2(job->leases, lease, job_prev, job_next);
    scheduler->lease_count++;
    worker->kinds[lease->kind].leases++;
    if (lease->rules->on_device)
        enqueue(scheduler, lease);
    else
        job->host_leases++;
    if (job->trial_results)
        job->trial_run = worker->run;
    return lease;
}

void lease_leave_queue(Scheduler *scheduler, Lease *lease, double seconds) {
    charge(scheduler, lease, lease->rules->is_long ? 0 : seconds);
    dequeue(scheduler, lease);
}

void lease_begin_gathering(Scheduler *scheduler, Lease *lease) {
    if (lease->gathered)
        return;
    lease->gathered = memory_resize(NULL, sizeof(Gathered) + lease->size, 1);
    scheduler->gathered_bytes += lease->size;
}

Gathered *lease_take_gathered(Scheduler *scheduler, Lease *lease) {
    Gathered *gathered = lease->gathered;
    scheduler->gathered_bytes -= gathered ? lease->size : 0;
    lease->gathered = NULL;
    return gathered;
}

void lease_free(Scheduler *scheduler, Lease *lease) {
    FarmJob *job = lease->job;
    if (lease->queued)
        dequeue(scheduler, lease);
    if (lease->rules->on_device) {
        lease->device->lease_count--;
        lease->device->leased_bytes -= bytes_reserved(lease);
        scheduler->leased_bytes -= bytes_reserved(lease);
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
    free(lease_take_gathered(scheduler, lease));
    free(lease);
}

void lease_cancel(Scheduler *scheduler, Lease *lease) {
    if (lease->queued)
        charge(scheduler, lease, 0);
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
