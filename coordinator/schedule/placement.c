/* Where a job may run, and the words for why it does not. */
#include <stdarg.h>
#include <stdio.h>

#include "coordinator/schedule/internal.h"

#define THROTTLE_NOTICE_SECONDS 2.0
#define STARVED_SHARE 0.4
#define STARVED_LEAST_SECONDS 2.0

bool placement_has_tag(const FarmWorker *worker, const Name *tag) {
    for (size_t i = 0; i < worker->tags.count; i++)
        if (strcmp(worker->tags.items[i].text, tag->text) == 0)
            return true;
    return false;
}

static bool has_tags(const FarmWorker *worker, const FarmJob *job) {
    for (size_t i = 0; i < job->description->tags.count; i++)
        if (!placement_has_tag(worker, &job->description->tags.items[i]))
            return false;
    return true;
}

Obstacle placement_obstacle(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device) {
    const FarmWorker *worker = device->worker;
    const char *renderer = job->record.renderer.text;
    if (!has_tags(worker, job))
        return OBSTACLE_TAGS;
    if (*renderer && strcmp(renderer, worker->renderer.text) != 0)
        return OBSTACLE_RENDERER;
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

bool placement_can_denoise(const FarmWorker *worker, const FarmJob *job) {
    return worker->can_denoise && has_tags(worker, job);
}

static bool has_denoiser(const Scheduler *scheduler, const FarmJob *job) {
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next)
        if (placement_can_denoise(worker, job))
            return true;
    return false;
}

bool placement_lacks_denoiser(const Scheduler *scheduler, const FarmJob *job) {
    return job->description->settings.denoise &&
           (job->record.state == JOB_QUEUED || !job->pool.unstored_work) && !has_denoiser(scheduler, job);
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

PRINTF_LIKE(1) static Reason say(const char *format, ...) {
    Reason reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    return reason;
}

static Reason explain_tags(const Scheduler *scheduler, const FarmJob *job) {
    const FarmWorker *worker;
    unsigned count;
    DL_COUNT(scheduler->workers, worker, count);
    for (size_t i = 0; i < job->description->tags.count; i++) {
        const Name *tag = &job->description->tags.items[i];
        for (worker = scheduler->workers; worker && !placement_has_tag(worker, tag);)
            worker = worker->next;
        if (!worker)
            return count == 1 ? say("needs tag %s; the only worker lacks it", tag->text)
                              : say("needs tag %s; none of %u workers has it", tag->text, count);
    }
    return say("needs %zu tags on one worker; none of %u workers has them all", job->description->tags.count,
               count);
}

static Reason explain_obstacle(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device,
                               Obstacle obstacle) {
    const FarmWorker *worker = device->worker;
    const Refusal *refusal = refusal_in_force(scheduler, job, device);
    switch (obstacle) {
    case OBSTACLE_TAGS:
        return explain_tags(scheduler, job);
    case OBSTACLE_RENDERER:
        return say(
            "needs renderer %s, which no worker has; `sheaf retry %llu` starts its unfinished frames afresh",
            job->record.renderer.text, (unsigned long long)job->record.id);
    case OBSTACLE_TOO_LARGE:
        return job->memory_floor && device->memory <= job->memory_floor
                   ? say("fits no device: %s", job->too_large)
                   : say("fits no worker: %s: %s", worker->name.text, refusal->text);
    case OBSTACLE_NO_ROOM:
        return say("waits for room, and will be tried again: %s: %s", worker->name.text, refusal->text);
    case OBSTACLE_DRAINED:
        return say("every worker that could take it is drained");
    case OBSTACLE_UNAVAILABLE:
        return say("no worker that could take it is available: %s: %s", worker->name.text,
                   worker->unavailable);
    default:
        return say("every device that could take it is set aside: %s: %s", worker->name.text, device->error);
    }
}

static Reason explain_halt(const char *cause) {
    return say("the coordinator cannot write, and keeps trying: %s", cause);
}

/* What holds every job back. */
static Reason explain_farm(const Scheduler *scheduler) {
    if (scheduler->halted)
        return explain_halt(scheduler->halted);
    if (scheduler->now - scheduler->throttled > THROTTLE_NOTICE_SECONDS)
        return (Reason){""};
    return scheduler->closed || scheduler->backlog_bytes > scheduler->leased_bytes
               ? say("limited by the coordinator's disk")
               : say("limited by the coordinator's network link");
}

Reason scheduler_farm_reason(const Scheduler *scheduler) {
    for (const FarmJob *job = scheduler->halted ? NULL : scheduler->jobs; job; job = job->next)
        if (job->halted)
            return say("job %llu waits: %s", (unsigned long long)job->record.id,
                       explain_halt(job->halted).text);
    return explain_farm(scheduler);
}

/* A host that is short of processor time also leaves gaps between results, but never runs out of work. */
static bool waits_for_link(const FarmDevice *device) {
    return device->starved_seconds > fmax(STARVED_SHARE * device->wall_seconds, STARVED_LEAST_SECONDS) &&
           device->chunks < device->dry_until;
}

static Reason explain_running(const Scheduler *scheduler, const FarmJob *job) {
    static const char *const preparations[] = {[ACTIVITY_FETCHING] = "is fetching the scene",
                                               [ACTIVITY_LOADING] = "is loading the scene",
                                               [ACTIVITY_COMPILING] = "is compiling kernels",
                                               [ACTIVITY_RENDERING] = NULL};
    Reason reason = {""};
    for (const Lease *lease = job->leases; lease; lease = lease->job_next) {
        const FarmDevice *device = lease->device;
        const char *name = lease->worker->name.text;
        if (device && !preparations[device->activity])
            return waits_for_link(device) && !scheduler->closed
                       ? say("limited by the network link to %s", name)
                       : (Reason){""};
        if (!*reason.text)
            reason = say("%s %s", name, device ? preparations[device->activity] : "is denoising");
    }
    return reason;
}

static Reason explain_turn(const Scheduler *scheduler, const FarmJob *job) {
    if (!job->pool.unleased_work)
        return (Reason){""};
    for (const FarmJob *other = scheduler->jobs; other && other->record.priority > job->record.priority;
         other = other->next)
        if (other->leases)
            return say("behind job %llu, of priority %u", (unsigned long long)other->record.id,
                       other->record.priority);
    return scheduler->lease_count ? say("waiting for its turn") : (Reason){""};
}

Reason scheduler_job_reason(const Scheduler *scheduler, const FarmJob *job) {
    if (!job->submitter)
        return say("%s", job->record.state == JOB_FAILED ? job->record.failure.message : "");
    if (job->lost_asset)
        return say("%s", job->lost_asset);
    if (job->halted)
        return explain_halt(job->halted);
    Reason farm = explain_farm(scheduler);
    if (*farm.text)
        return farm;
    if (job->trial_results && job->leases)
        return say("it %s a worker, so it is tried on one at a time",
                   job->trial_for_hang ? "hung" : "crashed");
    if (job->leases)
        return explain_running(scheduler, job);
    Obstacle obstacle;
    const FarmDevice *nearest = placement_nearest(scheduler, job, &obstacle);
    if (!nearest)
        return say("no worker is connected");
    if (obstacle != OBSTACLE_NONE && job->pool.unleased_work)
        return explain_obstacle(scheduler, job, nearest, obstacle);
    if (placement_lacks_denoiser(scheduler, job))
        return say("--denoise needs a worker with Open Image Denoise 2, and there is none: get it from "
                   "conda-forge (openimagedenoise) or openimagedenoise.org, and set the worker's "
                   "SHEAF_DENOISER to its lib/libOpenImageDenoise.so.2");
    return explain_turn(scheduler, job);
}
