#include "coordinator/schedule/reasons.h"

#include <math.h>
#include <utlist.h>

#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/placement.h"
#include "coordinator/schedule/refusals.h"

/* For so long after the byte budget held a lease back, status names the limit. It outlasts a chunk, so the
 * words do not flicker. */
#define THROTTLE_NOTICE_SECONDS 2.0

/* A device waits for its link once it has had no work for this share of the time, and for long enough that
 * one late message cannot be the cause. */
#define STARVED_SHARE 0.4
#define MIN_STARVED_SECONDS 2.0

static Reason explain_tags(const Scheduler *scheduler, const FarmJob *job) {
    const FarmWorker *worker;
    unsigned count;
    DL_COUNT(scheduler->workers, worker, count);
    for (size_t i = 0; i < job->description->tags.count; i++) {
        const Name *tag = &job->description->tags.items[i];
        for (worker = scheduler->workers; worker && !placement_has_tag(worker, tag);)
            worker = worker->next;
        if (!worker)
            return count == 1 ? reason_format("needs tag %s; the only worker lacks it", tag->text)
                              : reason_format("needs tag %s; none of %u workers has it", tag->text, count);
    }
    return reason_format("needs %zu tags on one worker; none of %u workers has them all",
                         job->description->tags.count, count);
}

static Reason explain_obstacle(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device,
                               Obstacle obstacle) {
    const FarmWorker *worker = device->worker;
    const Refusal *refusal = refusal_in_force(scheduler, job, device);
    switch (obstacle) {
    case OBSTACLE_TAGS:
        return explain_tags(scheduler, job);
    case OBSTACLE_KIND:
    case OBSTACLE_RENDERER:
        return scheduler->rules[job->device_kind]->explain(scheduler, job);
    case OBSTACLE_TOO_LARGE:
        return job->memory_floor && device->memory <= job->memory_floor
                   ? reason_format("fits no device: %s", job->too_large)
                   : reason_format("fits no worker: %s: %s", worker->name.text, refusal->text);
    case OBSTACLE_NO_ROOM:
        return reason_format("%s, and will be tried again: %s: %s",
                             refusal->cause == RELEASE_CRASH ? "it crashed Blender" : "waits for room",
                             worker->name.text, refusal->text);
    case OBSTACLE_DRAINED:
        return reason_format("every worker that could take it is drained");
    case OBSTACLE_UNAVAILABLE:
        return reason_format("no worker that could take it is available: %s: %s", worker->name.text,
                             worker->unavailable);
    default:
        return reason_format("every device that could take it is set aside: %s: %s", worker->name.text,
                             device->error);
    }
}

static Reason explain_halt(const char *cause) {
    return reason_format("the coordinator cannot write, and keeps trying: %s", cause);
}

/* What holds every job back. */
static Reason explain_farm(const Scheduler *scheduler) {
    if (scheduler->halted)
        return explain_halt(scheduler->halted);
    if (scheduler->now - scheduler->throttled > THROTTLE_NOTICE_SECONDS)
        return (Reason){""};
    return scheduler->closed || scheduler->backlog_bytes > scheduler->leased_bytes
               ? reason_format("limited by the coordinator's disk")
               : reason_format("limited by the coordinator's network link");
}

Reason scheduler_farm_reason(const Scheduler *scheduler) {
    for (const FarmJob *job = scheduler->halted ? NULL : scheduler->jobs; job; job = job->next)
        if (job->halted)
            return reason_format("job %llu waits: %s", (unsigned long long)job->record.id,
                                 explain_halt(job->halted).text);
    return explain_farm(scheduler);
}

/* A host that is short of processor time also leaves gaps between results, but never runs out of work. */
static bool waits_for_link(const FarmDevice *device) {
    return device->starved_seconds > fmax(STARVED_SHARE * device->wall_seconds, MIN_STARVED_SECONDS) &&
           device->chunks < device->dry_until;
}

static Reason explain_running(const Scheduler *scheduler, const FarmJob *job) {
    static const char *const preparations[] = {[ACTIVITY_FETCHING] = "fetching the scene",
                                               [ACTIVITY_LOADING] = "loading the scene",
                                               [ACTIVITY_COMPILING] = "compiling kernels",
                                               [ACTIVITY_RENDERING] = NULL};
    Reason reason = {""};
    for (const Lease *lease = job->leases; lease; lease = lease->job_next) {
        const char *name = lease->worker->name.text;
        const char *activity =
            lease->rules->on_device ? preparations[lease->device->activity] : lease->rules->activity;
        if (!activity)
            return waits_for_link(lease->device) && !scheduler->closed
                       ? reason_format("limited by the network link to %s", name)
                       : (Reason){""};
        if (!*reason.text)
            reason = reason_format("%s is %s", name, activity);
    }
    return reason;
}

static Reason explain_turn(const Scheduler *scheduler, const FarmJob *job) {
    if (!job->pool.unleased_work)
        return (Reason){""};
    for (const FarmJob *other = scheduler->jobs; other && other->record.priority > job->record.priority;
         other = other->next)
        if (other->leases)
            return reason_format("behind job %llu, of priority %u", (unsigned long long)other->record.id,
                                 other->record.priority);
    return scheduler->lease_count ? reason_format("waiting for its turn") : (Reason){""};
}

/* A submit that was killed, or lost its link, could not take its job back. */
static Reason explain_upload(const FarmJob *job) {
    if (job->description->snapshots_to_come)
        return reason_format("waits for Blender's export; if its command has ended, run that again");
    return reason_format(
        "waits for its upload: %u of %u frames have been sent; if its submit has ended, cancel it",
        job->pool.supplied, job->description->frame_count);
}

Reason scheduler_job_reason(const Scheduler *scheduler, const FarmJob *job) {
    if (!job->submitter)
        return reason_format("%s", job->record.state == JOB_FAILED ? job->record.failure.message : "");
    if (job->lost_asset)
        return reason_format("%s", job->lost_asset);
    if (job->halted)
        return explain_halt(job->halted);
    Reason farm = explain_farm(scheduler);
    if (*farm.text)
        return farm;
    if (job->trial_results && job->leases)
        return reason_format("it %s a worker, so it is tried on one at a time",
                             job->trial_for_hang ? "hung" : "crashed");
    if (job->leases)
        return explain_running(scheduler, job);
    if (job->pool.unsent.total && !job->pool.unleased_work)
        return explain_upload(job);
    Obstacle obstacle;
    const FarmDevice *nearest = placement_nearest(scheduler, job, &obstacle);
    if (!nearest)
        return reason_format("no worker is connected");
    if (obstacle != OBSTACLE_NONE && job->pool.unleased_work)
        return explain_obstacle(scheduler, job, nearest, obstacle);
    const LeaseRules *missing = placement_missing_kind(scheduler, job);
    return missing ? missing->explain(scheduler, job) : explain_turn(scheduler, job);
}
