/* Scenes for which a device has no room. That is no fault of the job's or of the device's: the job goes to
 * other devices or waits, and the device takes other jobs. */
#include "coordinator/schedule/internal.h"

/* Room that others hold is asked for again after a wait that doubles, since each try may read the scene. */
#define FIRST_RETRY_SECONDS 2.0
#define LONGEST_RETRY_SECONDS 60.0

/* `sheaf render` has a user waiting, who is told the cause after half a minute. */
enum { TRIES_IN_CLOSED_FARM = 5 };

static Refusal *find(const FarmJob *job, const FarmDevice *device) {
    Refusal *refusal;
    HASH_FIND_PTR(job->refusals, &device, refusal);
    return refusal;
}

const Refusal *refusal_in_force(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device) {
    const Refusal *refusal = find(job, device);
    return refusal && scheduler->now < refusal->until ? refusal : NULL;
}

static void forget(Refusal *refusal) {
    HASH_DEL(refusal->job->refusals, refusal);
    DL_DELETE(refusal->device->refusals, refusal);
    free(refusal->text);
    free(refusal);
}

void refusals_forget_job(FarmJob *job) {
    Refusal *refusal, *next;
    HASH_ITER(hh, job->refusals, refusal, next)
        forget(refusal);
    job->memory_floor = 0;
}

void refusals_forget_device(FarmDevice *device) {
    Refusal *refusal, *next;
    DL_FOREACH_SAFE(device->refusals, refusal, next)
        forget(refusal);
}

void refusals_disprove(FarmJob *job, const FarmDevice *device, uint32_t frame) {
    Refusal *refusal = find(job, device);
    if (refusal && isfinite(refusal->until) && run_overlap(refusal->frames, (Run){frame, 1}).count)
        forget(refusal);
}

static bool has_unrendered(const WorkPool *pool, Run frames) {
    for (const OpenFrame *frame = pool->open; frame; frame = frame->hh.next)
        if (run_overlap(frames, (Run){frame->index, 1}).count)
            return true;
    return run_set_first_within(&pool->waiting, frames).count;
}

void refusals_expire(FarmJob *job) {
    if (job->memory_floor && !has_unrendered(&job->pool, job->large_frames))
        job->memory_floor = 0;
    Refusal *refusal, *next;
    HASH_ITER(hh, job->refusals, refusal, next)
        if (!has_unrendered(&job->pool, refusal->frames))
            forget(refusal);
}

static Refusal *add(FarmJob *job, FarmDevice *device) {
    Refusal *refusal = NEW(Refusal);
    *refusal = (Refusal){.job = job, .device = device};
    HASH_ADD_PTR(job->refusals, device, refusal);
    DL_PREPEND(device->refusals, refusal);
    return refusal;
}

static void record(Scheduler *scheduler, FarmJob *job, FarmDevice *device, Run frames, bool lasting,
                   const char *text) {
    Refusal *refusal = find(job, device);
    if (!refusal)
        refusal = add(job, device);
    if (!run_overlap(refusal->frames, frames).count)
        refusal->tries = 0;
    if (lasting || !refusal->tries)
        job_log(scheduler, job, LOG_LEVEL_WARNING, device->worker, "%s", text);
    double wait = fmin(ldexp(FIRST_RETRY_SECONDS, MIN(refusal->tries, 16)), LONGEST_RETRY_SECONDS);
    refusal->until = lasting ? INFINITY : scheduler->now + wait;
    refusal->tries++;
    refusal->frames = frames;
    replace_text(&refusal->text, text);
}

/* A job of one scene can wait for a larger worker to come. In a batch, that would hold up the other scenes,
 * and to a closed farm none can come. */
static bool is_hopeless(const Scheduler *scheduler, const FarmJob *job) {
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next) {
        for (const FarmDevice *device = worker->devices; device < worker->devices + worker->device_count;
             device++) {
            Obstacle obstacle = placement_obstacle(scheduler, job, device);
            const Refusal *refusal = find(job, device);
            if (obstacle > OBSTACLE_TOO_LARGE &&
                !(scheduler->closed && refusal && refusal->tries >= TRIES_IN_CLOSED_FARM))
                return false;
        }
    }
    return scheduler->closed || job->description->series.count > 1;
}

void refusals_add(Scheduler *scheduler, FarmJob *job, FarmDevice *device, uint32_t frame, ReleaseCause cause,
                  const char *text) {
    const Series *series = job_series(job->description, frame);
    Run frames = {series->first_frame, series->frame_count};
    if (cause == RELEASE_TOO_LARGE) {
        job->memory_floor = MAX(job->memory_floor, MAX(device->memory, 1));
        job->large_frames = frames;
        replace_text(&job->too_large, text);
    }
    record(scheduler, job, device, frames, cause != RELEASE_NO_ROOM, text);
    /* The device's other leases of the scene would each come back as one more try. */
    for (Lease *lease = device->queue, *next; lease; lease = next) {
        next = lease->device_next;
        if (lease->job == job && run_overlap(frames, (Run){lease->chunk.frame, 1}).count)
            lease_revoke(scheduler, lease);
    }
    job->capacity_until = -INFINITY;
    if (is_hopeless(scheduler, job)) {
        job_fail_scene(scheduler, job, frame, ERROR_TOO_LARGE, text);
        refusals_expire(job);
    }
}
