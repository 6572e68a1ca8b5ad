#include "coordinator/schedule/faults.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <utlist.h>

#include "coordinator/schedule/jobs.h"
#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/leases.h"
#include "coordinator/schedule/placement.h"
#include "coordinator/schedule/reasons.h"
#include "coordinator/schedule/refusals.h"

/* The time for which a device is set aside doubles with each fault in a row. One fault costs little, and a
 * broken device is still tried every ten minutes, in case it has been mended. */
#define FIRST_ASIDE_SECONDS 5.0
#define MAX_ASIDE_SECONDS 600.0

/* A lease on a host reports no progress. Unless it is long, it is given far longer than the largest frame
 * takes. */
#define HOST_LEASE_SECONDS 1800.0

enum {
    WITNESSES = 3,     /* workers that must fail at one chunk before the job is blamed: two may be chance */
    MAX_CRASHES = 3,   /* or hangs, with no result between them */
    MAX_STALLS = 3,    /* likewise, on the only worker */
    TRIAL_RESULTS = 8, /* after which a job that crashed a worker has the whole farm again */

    /* `sheaf render` has a user waiting, who is told after half a minute that there is no room. */
    TRIES_IN_CLOSED_FARM = 5,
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

static void record_fault(FarmJob *job, Fault fault) {
    if (job->faults.count == FAULTS_KEPT)
        memmove(job->faults.items, job->faults.items + 1, --job->faults.count * sizeof(Fault));
    ARRAY_PUSH(&job->faults, fault);
}

static uint32_t count_witnesses(const Scheduler *scheduler, const FarmJob *job, Chunk chunk) {
    uint32_t witnesses = 0;
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next)
        witnesses += is_witness(job, chunk, worker->run);
    return witnesses;
}

/* Records the fault, and says whether it is the job's: it has followed the chunk from worker to worker, or
 * met all that could take the job. One worker alone shows that only if its device is sound. */
static bool is_fault_of_job(const Scheduler *scheduler, FarmJob *job, Fault fault, bool device_is_sound) {
    bool repeated = is_witness(job, fault.chunk, fault.run);
    record_fault(job, fault);
    if (scheduler->closed)
        return repeated;
    return count_witnesses(scheduler, job, fault.chunk) >= WITNESSES ||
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
    double seconds = fmin(ldexp(FIRST_ASIDE_SECONDS, MIN(device->strikes, 16)), MAX_ASIDE_SECONDS);
    /* One worker's word is enough where it has rendered something else since the same fault. A device that
     * comes back from each stall is only slow, and so is not at fault either. */
    bool device_is_sound = faults_met_at(device, job, chunk.frame) &&
                           (!device->strikes || (stalled && device->strikes + 1 >= MAX_STALLS));
    device->strikes++;
    device->faulted_job = job->record.id;
    device->faulted_scene = job_series(job->description, chunk.frame)->first_frame;
    farm_job_log(scheduler, job, LOG_LEVEL_WARNING, device->worker, "%s is set aside for %.0f s: %s",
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

static void host_lease_failed(Scheduler *scheduler, const Lease *lease, const char *text) {
    FarmJob *job = lease->job;
    farm_job_log(scheduler, job, LOG_LEVEL_WARNING, lease->worker, "%s failed: %s", lease->rules->activity,
                 text);
    lease->worker->kinds[lease->kind].not_before = scheduler->now + FIRST_ASIDE_SECONDS;
    if (++job->host_faults >= WITNESSES) {
        job->host_faults = 0;
        job_fail_scene(scheduler, job, lease->chunk.frame, ERROR_FAILED, text);
    }
}

/* A job of one scene can wait for a larger worker to come. In a batch, that would hold up the other scenes,
 * and to a closed farm none can come. */
static bool is_hopeless(const Scheduler *scheduler, const FarmJob *job) {
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next) {
        for (const FarmDevice *device = worker->devices; device < worker->devices + worker->device_count;
             device++) {
            Obstacle obstacle = placement_obstacle(scheduler, job, device);
            const Refusal *refusal = refusal_find(job, device);
            if (obstacle > OBSTACLE_TOO_LARGE &&
                !(scheduler->closed && refusal && refusal->tries >= TRIES_IN_CLOSED_FARM))
                return false;
        }
    }
    return scheduler->closed || job->description->series.count > 1;
}

static void device_lacks_room(Scheduler *scheduler, FarmJob *job, FarmDevice *device, uint32_t frame,
                              ReleaseCause cause, const char *text) {
    const Series *series = job_series(job->description, frame);
    Run frames = {series->first_frame, series->frame_count};
    refusals_add(scheduler, job, device, frames, cause, text);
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

static bool has_crashed_everywhere(const Scheduler *scheduler, const FarmJob *job) {
    FARM_DEVICES_FOREACH(scheduler, device) {
        if (placement_obstacle(scheduler, job, device) == OBSTACLE_NONE && !refusal_find(job, device))
            return false;
    }
    return true;
}

/* The device is sound, so it only keeps off this job for a while, and no other loses the frame that it is on.
 */
static void blender_crashed(Scheduler *scheduler, FarmJob *job, FarmDevice *device, Chunk chunk,
                            const char *text) {
    const Series *series = job_series(job->description, chunk.frame);
    refusals_add(scheduler, job, device, (Run){series->first_frame, series->frame_count}, RELEASE_CRASH,
                 text);
    record_fault(job, (Fault){chunk, device->worker->run});
    job->capacity_until = -INFINITY;
    if (count_witnesses(scheduler, job, chunk) < WITNESSES &&
        (refusal_find(job, device)->tries < MAX_CRASHES || !has_crashed_everywhere(scheduler, job)))
        return;
    Reason cause =
        reason_format("Blender keeps crashing, last at frame %d on %s: %s",
                      job_frame(job->description, chunk.frame).number, device->worker->name.text, text);
    job_fail_scene(scheduler, job, chunk.frame, ERROR_FAILED, cause.text);
    refusals_expire(job);
}

void scheduler_release(Scheduler *scheduler, Lease *lease, ReleaseCause cause, const char *text) {
    const Lease ended = *lease;
    FarmJob *job = ended.job;
    FarmDevice *device = ended.device;
    Chunk chunk = ended.chunk;
    lease_cancel(scheduler, lease);
    if (cause == RELEASE_RETURNED || cause == RELEASE_ASSET || cause > RELEASE_CRASH)
        return;
    if (cause == RELEASE_INPUT) {
        job_fail_scene(scheduler, job, chunk.frame, ERROR_INPUT, text);
    } else if (!ended.rules->on_device) {
        host_lease_failed(scheduler, &ended, text);
    } else if (cause == RELEASE_TOO_LARGE || cause == RELEASE_HOST_TOO_SMALL || cause == RELEASE_NO_ROOM) {
        device_lacks_room(scheduler, job, device, chunk.frame, cause, text);
    } else if (cause == RELEASE_CRASH) {
        blender_crashed(scheduler, job, device, chunk, text);
    } else if (cause == RELEASE_DEVICE) {
        blame(scheduler, job, device, chunk, false, text);
    } else if (scheduler->closed) {
        job_fail(scheduler, job, ERROR_DISK, text);
    } else {
        if (!device->error || strcmp(device->error, text) != 0)
            farm_job_log(scheduler, job, LOG_LEVEL_WARNING, ended.worker, "%s", text);
        put_aside(scheduler, device, FIRST_ASIDE_SECONDS, text);
    }
}

void scheduler_crashed(Scheduler *scheduler, FarmJob *job, const FarmWorker *worker,
                       const JoinMessage *join) {
    uint32_t frame = join->crashed_frame;
    const char *verb = join->hung ? "hung" : "crashed";
    if (!job->submitter || frame >= job->description->frame_count || run_set_has(&job->pool.failed, frame))
        return;
    farm_job_log(scheduler, job, LOG_LEVEL_WARNING, worker, "the worker %s on this job: %s", verb,
                 join->crash);
    /* Where others rendered the job while this device stood still, the driver is the likelier cause. */
    if (join->hung && job->meter.work > 0 && scheduler->now - job->meter.last < STALL_SECONDS)
        return;
    /* Workers that crash together, before the job is on trial, count once. */
    if (job->trial_results && job->trial_run != join->previous_run)
        return;
    job_revoke_leases(scheduler, job, (Run){0, job->description->frame_count});
    job->trial_run = 0;
    if (++job->record.crashes < MAX_CRASHES) {
        job->trial_results = TRIAL_RESULTS;
        job->trial_for_hang = join->hung;
        scheduler->hooks.changed(scheduler->hooks.context, job);
        return;
    }
    job->record.crashes = job->trial_results = 0;
    char *reason = string_format("it %s a worker %d times, last %s: %s", verb, MAX_CRASHES, worker->name.text,
                                 join->crash);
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
    else if (obstacle == OBSTACLE_TAGS || obstacle == OBSTACLE_KIND || placement_missing_kind(scheduler, job))
        job_fail(scheduler, job, ERROR_INPUT, scheduler_job_reason(scheduler, job).text);
    else if (obstacle == OBSTACLE_SET_ASIDE && !has_fit_device(scheduler))
        job_fail(scheduler, job, ERROR_DEVICE, nearest->error);
}

static Lease *find_expired_lease(const Scheduler *scheduler, const FarmJob *job) {
    for (Lease *lease = job->host_leases ? job->leases : NULL; lease; lease = lease->job_next)
        if (!lease->rules->on_device && !lease->rules->is_long &&
            scheduler->now - lease->since > HOST_LEASE_SECONDS)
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
        Lease *stuck = find_expired_lease(scheduler, job);
        if (stuck) {
            scheduler->hooks.revoke(scheduler->hooks.context, stuck);
            scheduler_release(scheduler, stuck, RELEASE_DEVICE, "it gave no result in half an hour");
        } else if (scheduler->closed) {
            settle_in_closed_farm(scheduler, job);
        }
    }
}
