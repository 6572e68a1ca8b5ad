#include "coordinator/schedule/refusals.h"

#include <math.h>
#include <sys/param.h>
#include <utlist.h>

/* Room that others hold is asked for again after a wait that doubles, since each try may read the scene. */
#define FIRST_RETRY_SECONDS 2.0
#define MAX_RETRY_SECONDS 60.0

Refusal *refusal_find(const FarmJob *job, const FarmDevice *device) {
    Refusal *refusal;
    HASH_FIND_PTR(job->refusals, &device, refusal);
    return refusal;
}

const Refusal *refusal_in_force(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device) {
    const Refusal *refusal = refusal_find(job, device);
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
    Refusal *refusal = refusal_find(job, device);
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

void refusals_add(Scheduler *scheduler, FarmJob *job, FarmDevice *device, Run frames, ReleaseCause cause,
                  const char *text) {
    if (cause == RELEASE_TOO_LARGE) {
        job->memory_floor = MAX(job->memory_floor, MAX(device->memory, 1));
        job->large_frames = frames;
        replace_text(&job->too_large, text);
    }
    bool lasting = cause != RELEASE_NO_ROOM && cause != RELEASE_CRASH;
    Refusal *refusal = refusal_find(job, device);
    if (!refusal)
        refusal = add(job, device);
    if (!run_overlap(refusal->frames, frames).count)
        refusal->tries = 0;
    if (cause != RELEASE_NO_ROOM || !refusal->tries)
        farm_job_log(scheduler, job, LOG_LEVEL_WARNING, device->worker, "%s", text);
    double wait = fmin(ldexp(FIRST_RETRY_SECONDS, MIN(refusal->tries, 16)), MAX_RETRY_SECONDS);
    refusal->until = lasting ? INFINITY : scheduler->now + wait;
    refusal->tries++;
    refusal->cause = cause;
    refusal->frames = frames;
    replace_text(&refusal->text, text);
}
