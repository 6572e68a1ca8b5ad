#include "coordinator/schedule/dispatch.h"

#include <math.h>

#include "coordinator/schedule/bands.h"
#include "coordinator/schedule/choice.h"
#include "coordinator/schedule/jobs.h"
#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/leases.h"
#include "coordinator/schedule/lookahead.h"
#include "coordinator/schedule/pace.h"
#include "coordinator/schedule/placement.h"
#include "coordinator/schedule/preemption.h"
#include "coordinator/schedule/sizing.h"
#include "coordinator/schedule/stragglers.h"

static Lease *begin_lease(Scheduler *scheduler, const Lease *terms) {
    Lease *lease = lease_new(scheduler, terms);
    if (lease->job->record.state == JOB_QUEUED)
        job_set_state(scheduler, lease->job, JOB_RUNNING);
    return lease;
}

static Lease *grant(Scheduler *scheduler, Lease *terms) {
    terms->id = scheduler->next_lease++;
    Lease *lease = begin_lease(scheduler, terms);
    scheduler->hooks.grant(scheduler->hooks.context, lease);
    return lease;
}

static Lease *grant_chunk(Scheduler *scheduler, FarmJob *job, FarmDevice *device, Chunk chunk) {
    return grant(scheduler, &(Lease){.kind = job->device_kind, .job = job, device->worker, device, chunk});
}

/* Binds the job to a renderer, and says whether the worker still fits it. */
static bool bind_job(const Scheduler *scheduler, FarmJob *job, const FarmWorker *worker, LeaseKind kind) {
    if (scheduler->rules[kind]->bind)
        scheduler->rules[kind]->bind(scheduler, job, worker);
    return placement_fits(scheduler, job, worker, kind);
}

bool scheduler_adopt(Scheduler *scheduler, FarmJob *job, FarmWorker *worker, uint64_t id, LeaseKind kind,
                     uint32_t device, Chunk chunk) {
    if (!job->submitter || farm_worker_lease(worker, id) || kind >= LEASE_KIND_COUNT ||
        device >= worker->device_count)
        return false;
    const LeaseRules *rules = scheduler->rules[kind];
    if (!placement_fits(scheduler, job, worker, kind) || !bind_job(scheduler, job, worker, kind) ||
        !rules->claim(&job->pool, chunk))
        return false;
    Lease *lease =
        begin_lease(scheduler, &(Lease){id, kind, .job = job, worker,
                                        rules->on_device ? &worker->devices[device] : NULL, chunk});
    for (Lease *other = job->leases; other != lease; other = other->job_next)
        if (chunks_overlap(other->chunk, chunk))
            other->contested = lease->contested = true;
    scheduler->adopted++;
    return true;
}

/* What this device does not take of the straggler's chunk goes back to the pool, for others. */
static void duplicate(Scheduler *scheduler, FarmJob *job, FarmDevice *device, Chunk part) {
    Lease *straggler = job->straggler;
    straggler->contested = straggler->duplicated = true;
    job->straggler = NULL;
    if (!job->pool.unleased_work)
        job->straggler_found = NAN;
    work_pool_put_back(&job->pool, straggler->chunk);
    work_pool_claim(&job->pool, part);
    grant_chunk(scheduler, job, device, part)->contested = true;
    scheduler->duplicated++;
}

static bool is_held(const Scheduler *scheduler) {
    return scheduler->halted || scheduler->now < scheduler->held_until;
}

static bool is_over_budget(const Scheduler *scheduler) {
    return (double)(scheduler->leased_bytes + scheduler->backlog_bytes) >= BYTE_BUDGET;
}

/* False if the device should wait. Where binding rules the job out for it, it may choose again. */
static bool grant_next_chunk(Scheduler *scheduler, FarmJob *job, FarmDevice *device) {
    bind_job(scheduler, job, device->worker, job->device_kind);
    if (placement_obstacle(scheduler, job, device) != OBSTACLE_NONE)
        return true;
    Chunk chunk = scheduler->rules[job->device_kind]->cut(scheduler, job, device);
    if (chunk.range.block_count)
        grant_chunk(scheduler, job, device, chunk);
    return chunk.range.block_count;
}

/* A worker renders a lease whose frame is ready ahead of one whose frame is not, so a device need not stand
 * idle while one job's scene loads. */
static bool dispatch_beside_load(Scheduler *scheduler, FarmDevice *device) {
    unsigned others = 0;
    for (const Lease *lease = device->queue; lease; lease = lease->device_next)
        others += lease->job != device->queue->job;
    FarmJob *job =
        others < MIN_QUEUE_LENGTH ? choose_job_but(scheduler, device, device->queue->job->record.id) : NULL;
    return job && job->pool.unleased_work && !is_over_budget(scheduler) &&
           grant_next_chunk(scheduler, job, device);
}

static bool has_long_lease(const FarmDevice *device) {
    for (const Lease *lease = device->queue; lease; lease = lease->device_next)
        if (lease->rules->is_long)
            return true;
    return false;
}

/* Grants the device one more lease, if it should have one and there is one. */
static bool dispatch_one(Scheduler *scheduler, FarmDevice *device) {
    if (is_held(scheduler) || device->queue_length >= DEVICE_MAX_LEASES)
        return false;
    if (has_long_lease(device) && !bands_may_queue(scheduler, device))
        return false;
    if (device->queue && sizing_waits_for_slow_load(scheduler, device))
        return dispatch_beside_load(scheduler, device);
    double queued = pace_due(scheduler, device, NULL) - scheduler->now;
    bool has_next = device->queue_length >= MIN_QUEUE_LENGTH;
    if (has_next && (queued >= LOOKAHEAD_SECONDS ||
                     (double)device->leased_bytes >= sizing_byte_allowance(scheduler, device) * 2 / 3))
        return false;
    FarmJob *job = choose_job(scheduler, device);
    if (!job || (has_next && !pace_find(device, job)))
        return false;
    if (is_over_budget(scheduler)) {
        scheduler->throttled = scheduler->now;
        return false;
    }
    Chunk part = straggler_part_for(scheduler, job, device);
    if (part.range.block_count) {
        duplicate(scheduler, job, device, part);
        return true;
    }
    return grant_next_chunk(scheduler, job, device);
}

void dispatch_to_device(Scheduler *scheduler, FarmDevice *device) {
    while (dispatch_one(scheduler, device))
        continue;
}

/* Grants the worker one more lease of a kind that runs on its host. `*first` moves past the jobs that have no
 * such work, so that a long queue is not walked again for each worker. */
static bool dispatch_to_host(Scheduler *scheduler, FarmWorker *worker, LeaseKind kind, FarmJob **first) {
    const LeaseRules *rules = scheduler->rules[kind];
    const WorkerKind *standing = &worker->kinds[kind];
    if (!standing->offered || worker->drained || worker->unavailable ||
        standing->leases >= rules->max_per_worker || scheduler->now < standing->not_before ||
        is_held(scheduler))
        return false;
    Chunk chunk;
    while (*first && !rules->next(&(*first)->pool, &chunk))
        *first = (*first)->next;
    for (FarmJob *job = *first; job; job = job->next) {
        if (rules->next(&job->pool, &chunk) && placement_is_open_to(job, worker) &&
            placement_allows(scheduler, job, worker, kind) && bind_job(scheduler, job, worker, kind) &&
            rules->claim(&job->pool, chunk)) {
            grant(scheduler, &(Lease){.kind = kind, .job = job, worker, .chunk = chunk});
            return true;
        }
    }
    return false;
}

static bool has_idle_device(const Scheduler *scheduler) {
    FARM_DEVICES_FOREACH(scheduler, device) {
        if (!device->lease_count)
            return true;
    }
    return false;
}

/* Takes back a long lease that idle devices could share, as when they have joined after a still was begun. */
static void share_long_leases(Scheduler *scheduler) {
    bool may_help = !is_held(scheduler) && has_idle_device(scheduler);
    for (FarmJob *job = may_help ? scheduler->jobs : NULL; job; job = job->next) {
        if (!scheduler->rules[job->device_kind]->is_long || job->pool.unleased_work || job->trial_results ||
            job->lost_asset)
            continue;
        Lease *lease = bands_worth_splitting(scheduler, job);
        if (lease)
            lease_revoke(scheduler, lease);
    }
}

void dispatch_all(Scheduler *scheduler) {
    share_long_leases(scheduler);
    for (FarmWorker *worker = scheduler->outranking ? scheduler->workers : NULL; worker;
         worker = worker->next)
        for (uint32_t i = 0; i < worker->device_count; i++)
            preempt_queued(scheduler, &worker->devices[i]);
    scheduler->outranking = false;
    FarmJob *first_with_work[LEASE_KIND_COUNT];
    for (LeaseKind kind = 0; kind < LEASE_KIND_COUNT; kind++)
        first_with_work[kind] = scheduler->jobs;
    /* One lease each in turn, so that a small job is spread over the farm. */
    for (bool granted = scheduler->jobs; granted;) {
        granted = false;
        for (FarmWorker *worker = scheduler->workers; worker; worker = worker->next) {
            for (LeaseKind kind = 0; kind < LEASE_KIND_COUNT; kind++)
                if (!scheduler->rules[kind]->on_device)
                    granted |= dispatch_to_host(scheduler, worker, kind, &first_with_work[kind]);
            for (uint32_t i = 0; i < worker->device_count; i++)
                granted |= dispatch_one(scheduler, &worker->devices[i]);
        }
    }
    /* Last, so that idle devices have been used first. */
    for (FarmDevice *freed; scheduler->jobs && !is_held(scheduler) && !is_over_budget(scheduler) &&
                            (freed = preempt_running(scheduler));)
        if (!dispatch_one(scheduler, freed))
            break;
}
