/* Tells a bad job from a bad worker, and deals with each. */
#include "coordinator/schedule/internal.h"

#define FIRST_ASIDE_SECONDS 5.0
#define LONGEST_ASIDE_SECONDS 600.0
#define DENOISE_SECONDS 1800.0

enum {
    WITNESSES = 3,     /* workers that must fail at one chunk before the job is blamed */
    MOST_CRASHES = 3,  /* or hangs, with no result between them */
    MOST_STALLS = 3,   /* likewise, on the only worker */
    TRIAL_RESULTS = 8, /* after which a job that crashed a worker has the whole farm again */
};

static void put_aside(Scheduler *scheduler, FarmDevice *device, double seconds, const char *text) {
    replace_text(&device->error, text);
    device->aside_until = scheduler->now + seconds;
    while (device->queue)
        lease_revoke(scheduler, device->queue);
}

void faults_set_aside_for_good(Scheduler *scheduler, FarmDevice *device, const char *text) {
    put_aside(scheduler, device, INFINITY, text);
}

bool faults_met_at(const FarmDevice *device, const FarmJob *job, uint32_t frame) {
    return device->faulted_job == job->record.id &&
           device->faulted_scene == job_series(job->description, frame)->first_frame;
}

/* The workers that have met a fault in this frame's scene; or 0 while any device could still try it. */
static uint32_t count_unanimous(const Scheduler *scheduler, const FarmJob *job, uint32_t frame) {
    uint32_t count = 0;
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next) {
        bool faulted = false;
        for (const FarmDevice *device = worker->devices; device < worker->devices + worker->device_count;
             device++) {
            if (faults_met_at(device, job, frame))
                faulted = true;
            else if (placement_obstacle(scheduler, job, device) == OBSTACLE_NONE)
                return 0;
        }
        count += faulted;
    }
    return count;
}

static bool is_witness(const FarmJob *job, Chunk chunk, uint64_t run) {
    for (size_t i = 0; i < job->faults.count; i++)
        if (job->faults.items[i].run == run && chunks_overlap(job->faults.items[i].chunk, chunk))
            return true;
    return false;
}

/* Records the fault, and says whether it is the job's: it has followed the chunk from worker to worker, or
 * met all that could take the job. One worker alone shows that only if its device is sound. */
static bool is_fault_of_job(const Scheduler *scheduler, FarmJob *job, Fault fault, bool device_is_sound) {
    if (job->faults.count == FAULTS_KEPT)
        memmove(job->faults.items, job->faults.items + 1, --job->faults.count * sizeof(Fault));
    bool repeated = is_witness(job, fault.chunk, fault.run);
    ARRAY_PUSH(&job->faults, fault);
    if (scheduler->closed)
        return repeated;
    uint32_t witnesses = 0;
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next)
        witnesses += is_witness(job, fault.chunk, worker->run);
    return witnesses >= WITNESSES ||
           count_unanimous(scheduler, job, fault.chunk.frame) >= (device_is_sound ? 1 : 2);
}

static void pardon_witnesses(Scheduler *scheduler, const FarmJob *job, Chunk chunk) {
    for (FarmWorker *worker = scheduler->workers; worker; worker = worker->next)
        for (FarmDevice *device = worker->devices; device < worker->devices + worker->device_count; device++)
            if (faults_met_at(device, job, chunk.frame))
                device->aside_until = device->faulted_job = device->strikes = 0;
}

static void blame(Scheduler *scheduler, FarmJob *job, FarmDevice *device, Chunk chunk, bool stalled,
                  const char *text) {
    double seconds = fmin(ldexp(FIRST_ASIDE_SECONDS, MIN(device->strikes, 16)), LONGEST_ASIDE_SECONDS);
    /* One worker's word is enough where it has rendered something else since the same fault. A device that
     * comes back from each stall is only slow, and so is not at fault either. */
    bool device_is_sound = faults_met_at(device, job, chunk.frame) &&
                           (!device->strikes || (stalled && device->strikes + 1 >= MOST_STALLS));
    device->strikes++;
    device->faulted_job = job->record.id;
    device->faulted_scene = job_series(job->description, chunk.frame)->first_frame;
    job_log(scheduler, job, LOG_LEVEL_WARNING, device->worker, "%s is set aside for %.0f s: %s",
            device->name.text, seconds, text);
    put_aside(scheduler, device, seconds, text);
    if (is_fault_of_job(scheduler, job, (Fault){chunk, device->worker->run}, device_is_sound)) {
        pardon_witnesses(scheduler, job, chunk);
        job_fail_scene(scheduler, job, chunk.frame, ERROR_DEVICE, text);
    }
}

void faults_set_aside(Scheduler *scheduler, FarmDevice *device, const char *text) {
    blame(scheduler, device->queue->job, device, device->queue->chunk, true, text);
}

static void denoising_failed(Scheduler *scheduler, FarmJob *job, FarmWorker *worker, uint32_t frame,
                             const char *text) {
    job_log(scheduler, job, LOG_LEVEL_WARNING, worker, "denoising failed: %s", text);
    worker->denoise_after = scheduler->now + FIRST_ASIDE_SECONDS;
    if (++job->denoise_faults >= WITNESSES) {
        job->denoise_faults = 0;
        job_fail_scene(scheduler, job, frame, ERROR_FAILED, text);
    }
}

void scheduler_release(Scheduler *scheduler, Lease *lease, ReleaseCause cause, const char *text) {
    FarmJob *job = lease->job;
    FarmWorker *worker = lease->worker;
    FarmDevice *device = lease->device;
    Chunk chunk = lease->chunk;
    lease_cancel(scheduler, lease);
    if (cause == RELEASE_RETURNED || cause == RELEASE_ASSET || cause > RELEASE_NO_ROOM)
        return;
    if (cause == RELEASE_INPUT) {
        job_fail_scene(scheduler, job, chunk.frame, ERROR_INPUT, text);
    } else if (!device) {
        denoising_failed(scheduler, job, worker, chunk.frame, text);
    } else if (cause == RELEASE_TOO_LARGE || cause == RELEASE_HOST_TOO_SMALL || cause == RELEASE_NO_ROOM) {
        refusals_add(scheduler, job, device, chunk.frame, cause, text);
    } else if (cause == RELEASE_DEVICE) {
        blame(scheduler, job, device, chunk, false, text);
    } else if (scheduler->closed) {
        job_fail(scheduler, job, ERROR_DISK, text);
    } else {
        if (!device->error || strcmp(device->error, text) != 0)
            job_log(scheduler, job, LOG_LEVEL_WARNING, worker, "%s", text);
        put_aside(scheduler, device, FIRST_ASIDE_SECONDS, text);
    }
}

void scheduler_crashed(Scheduler *scheduler, FarmJob *job, const FarmWorker *worker,
                       const JoinMessage *join) {
    uint32_t frame = join->crashed_frame;
    const char *verb = join->hung ? "hung" : "crashed";
    if (!job->submitter || frame >= job->description->frame_count || run_set_has(&job->pool.failed, frame))
        return;
    job_log(scheduler, job, LOG_LEVEL_WARNING, worker, "the worker %s on this job: %s", verb, join->crash);
    /* Where others rendered the job while this device stood still, the driver is the likelier cause. */
    if (join->hung && job->meter.work > 0 && scheduler->now - job->meter.last < STALL_SECONDS)
        return;
    /* Workers that crash together, before the job is on trial, count once. */
    if (job->trial_results && job->trial_run != join->previous_run)
        return;
    job_revoke_leases(scheduler, job, (Run){0, job->description->frame_count});
    job->trial_run = 0;
    if (++job->record.crashes < MOST_CRASHES) {
        job->trial_results = TRIAL_RESULTS;
        job->trial_for_hang = join->hung;
        scheduler->hooks.changed(scheduler->hooks.context, job);
        return;
    }
    job->record.crashes = job->trial_results = 0;
    char *reason = string_format("it %s a worker %d times, last %s: %s", verb, MOST_CRASHES,
                                 worker->name.text, join->crash);
    job_fail_scene(scheduler, job, frame, ERROR_FAILED, reason);
    free(reason);
}

static bool has_fit_device(const Scheduler *scheduler) {
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next)
        for (uint32_t i = 0; i < worker->device_count; i++)
            if (isfinite(worker->devices[i].aside_until))
                return true;
    return false;
}

/* Where no other worker can come, what a job waits for never will. */
static void settle_in_closed_farm(Scheduler *scheduler, FarmJob *job) {
    Obstacle obstacle;
    const FarmDevice *nearest = job->leases ? NULL : placement_nearest(scheduler, job, &obstacle);
    if (!nearest)
        return;
    if (obstacle == OBSTACLE_RENDERER)
        job_unbind(scheduler, job);
    else if (obstacle == OBSTACLE_TAGS || placement_lacks_denoiser(scheduler, job))
        job_fail(scheduler, job, ERROR_INPUT, scheduler_job_reason(scheduler, job).text);
    else if (obstacle == OBSTACLE_SET_ASIDE && !has_fit_device(scheduler))
        job_fail(scheduler, job, ERROR_DEVICE, nearest->error);
}

static Lease *find_stuck_denoising(const Scheduler *scheduler, const FarmJob *job) {
    for (Lease *lease = job->pool.noisy.total ? job->leases : NULL; lease; lease = lease->job_next)
        if (!lease->device && scheduler->now - lease->since > DENOISE_SECONDS)
            return lease;
    return NULL;
}

void faults_look_for_trouble(Scheduler *scheduler) {
    FarmJob *job, *next;
    DL_FOREACH_SAFE(scheduler->jobs, job, next) {
        /* A worker that gave no result leaves the job free for any renderer. */
        if (!job->leases && !job->record.totals.result_bytes)
            job->record.renderer.text[0] = '\0';
        refusals_expire(job);
        Lease *stuck = find_stuck_denoising(scheduler, job);
        if (stuck) {
            scheduler->hooks.revoke(scheduler->hooks.context, stuck);
            scheduler_release(scheduler, stuck, RELEASE_DEVICE, "it gave no result in half an hour");
        } else if (scheduler->closed) {
            settle_in_closed_farm(scheduler, job);
        }
    }
}
