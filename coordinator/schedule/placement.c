#include "coordinator/schedule/placement.h"

#include <math.h>
#include <string.h>

#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/refusals.h"

LeaseKind placement_device_kind(const Scheduler *scheduler, const FarmJob *job) {
    LeaseKind last = 0;
    for (LeaseKind kind = 0; kind < LEASE_KIND_COUNT; kind++)
        if (scheduler->rules[kind]->on_device && scheduler->rules[kind]->is_needed(job))
            last = kind;
    return last;
}

bool placement_has_tag(const FarmWorker *worker, const Name *tag) {
    for (size_t i = 0; i < worker->tags.count; i++)
        if (strcmp(worker->tags.items[i].text, tag->text) == 0)
            return true;
    return false;
}

bool placement_has_tags(const FarmWorker *worker, const Names *tags) {
    for (size_t i = 0; i < tags->count; i++)
        if (!placement_has_tag(worker, &tags->items[i]))
            return false;
    return true;
}

static Obstacle obstacle_of_kind(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device,
                                 LeaseKind kind) {
    const LeaseRules *rules = scheduler->rules[kind];
    if (!device->worker->kinds[kind].offered)
        return OBSTACLE_KIND;
    return rules->fit ? rules->fit(device, job) : OBSTACLE_NONE;
}

bool placement_fits(const Scheduler *scheduler, const FarmJob *job, const FarmWorker *worker,
                    LeaseKind kind) {
    for (uint32_t i = 0; i < worker->device_count; i++)
        if (obstacle_of_kind(scheduler, job, &worker->devices[i], kind) == OBSTACLE_NONE)
            return true;
    return false;
}

bool placement_allows(const Scheduler *scheduler, const FarmJob *job, const FarmWorker *worker,
                      LeaseKind kind) {
    return placement_fits(scheduler, job, worker, kind) &&
           placement_has_tags(worker, &job->description->tags);
}

bool placement_is_open_to(const FarmJob *job, const FarmWorker *worker) {
    return !job->lost_asset && !job->halted &&
           !(job->trial_results && job->leases && job->leases->worker != worker);
}

Obstacle placement_obstacle(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device) {
    const FarmWorker *worker = device->worker;
    if (!placement_has_tags(worker, &job->description->tags))
        return OBSTACLE_TAGS;
    Obstacle misfit = obstacle_of_kind(scheduler, job, device, job->device_kind);
    if (misfit != OBSTACLE_NONE)
        return misfit;
    const Refusal *refusal = refusal_in_force(scheduler, job, device);
    if ((job->memory_floor && device->memory <= job->memory_floor) || (refusal && isinf(refusal->until)))
        return OBSTACLE_TOO_LARGE;
    if (worker->drained)
        return OBSTACLE_DRAINED;
    if (worker->unavailable)
        return OBSTACLE_UNAVAILABLE;
    if (scheduler->now < device->aside_until)
        return OBSTACLE_SET_ASIDE;
    return refusal ? OBSTACLE_NO_ROOM : OBSTACLE_NONE;
}

static bool some_worker_is_allowed(const Scheduler *scheduler, const FarmJob *job, LeaseKind kind) {
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next)
        if (placement_allows(scheduler, job, worker, kind))
            return true;
    return false;
}

const LeaseRules *placement_missing_kind(const Scheduler *scheduler, const FarmJob *job) {
    if (job->record.state != JOB_QUEUED && job->pool.unstored_work)
        return NULL;
    for (LeaseKind kind = 0; kind < LEASE_KIND_COUNT; kind++) {
        const LeaseRules *rules = scheduler->rules[kind];
        if (!rules->on_device && rules->is_needed(job) && !some_worker_is_allowed(scheduler, job, kind))
            return rules;
    }
    return NULL;
}

const FarmDevice *placement_nearest(const Scheduler *scheduler, const FarmJob *job, Obstacle *obstacle) {
    const FarmDevice *nearest = NULL;
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next) {
        for (uint32_t i = 0; i < worker->device_count; i++) {
            Obstacle each = placement_obstacle(scheduler, job, &worker->devices[i]);
            if (!nearest || each > *obstacle) {
                nearest = &worker->devices[i];
                *obstacle = each;
            }
            if (each == OBSTACLE_NONE)
                return nearest;
        }
    }
    return nearest;
}
