/* A lease's life, from its grant or adoption to its result. */
#include <assert.h>

#include "coordinator/schedule/internal.h"

/* A lease costs so many times its worth until its result comes. A job's present share of the farm then weighs
 * with its past, and devices settle on jobs instead of swinging between them. */
#define DEPOSIT 4.0

Lease *farm_worker_lease(const FarmWorker *worker, uint64_t id) {
    Lease *lease;
    HASH_FIND(hh, worker->leases, &id, sizeof id, lease);
    return lease;
}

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

Lease *lease_new(Scheduler *scheduler, FarmJob *job, FarmWorker *worker, FarmDevice *device, uint64_t id,
                 Chunk chunk) {
    Lease *lease = NEW(Lease);
    *lease = (Lease){
        id, device ? LEASE_RENDER : LEASE_DENOISE, job, worker, device, chunk, .since = scheduler->now};
    HASH_ADD(hh, worker->leases, id, sizeof id, lease);
    DL_APPEND2(job->leases, lease, job_prev, job_next);
    scheduler->lease_count++;
    FilmLayout layout = frame_layout(job->description, chunk.frame);
    if (device) {
        lease->size = chunk.range.block_count * block_size(layout.channels);
        enqueue(scheduler, lease);
        job->record.renderer = worker->renderer;
    } else {
        lease->size = (size_t)DENOISED_PIXEL_SIZE * layout.region.width * layout.region.height;
        run_set_remove(&job->pool.to_denoise, (Run){chunk.frame, 1});
        worker->denoising++;
    }
    if (job->trial_results)
        job->trial_run = worker->run;
    if (job->record.state == JOB_QUEUED)
        job_set_state(scheduler, job, JOB_RUNNING);
    return lease;
}

static void lease_free(Scheduler *scheduler, Lease *lease) {
    FarmJob *job = lease->job;
    if (lease->queued)
        dequeue(scheduler, lease);
    if (lease->device) {
        lease->device->leased_bytes -= lease->size;
        scheduler->leased_bytes -= lease->size;
    } else {
        lease->worker->denoising--;
    }
    if (job->straggler == lease) {
        job->straggler = NULL;
        job->straggler_found = NAN;
    }
    HASH_DEL(lease->worker->leases, lease);
    DL_DELETE2(job->leases, lease, job_prev, job_next);
    scheduler->lease_count--;
    free(lease->denoised);
    free(lease);
}

void lease_cancel(Scheduler *scheduler, Lease *lease) {
    WorkPool *pool = &lease->job->pool;
    if (lease->queued)
        charge(lease, 0);
    if (lease->device)
        work_pool_put_back(pool, lease->chunk);
    else if (run_set_has(&pool->noisy, lease->chunk.frame))
        run_set_add(&pool->to_denoise, (Run){lease->chunk.frame, 1});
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

bool scheduler_adopt(Scheduler *scheduler, FarmJob *job, FarmWorker *worker, uint64_t id, LeaseKind kind,
                     uint32_t device, Chunk chunk) {
    const char *renderer = job->record.renderer.text;
    if (!job->submitter || farm_worker_lease(worker, id))
        return false;
    if (kind == LEASE_DENOISE
            ? !run_set_has(&job->pool.to_denoise, chunk.frame)
            : device >= worker->device_count || (*renderer && strcmp(renderer, worker->renderer.text) != 0) ||
                  !work_pool_claim(&job->pool, chunk))
        return false;
    Lease *lease =
        lease_new(scheduler, job, worker, kind == LEASE_DENOISE ? NULL : &worker->devices[device], id, chunk);
    for (Lease *other = job->leases; other != lease; other = other->job_next)
        if (chunks_overlap(other->chunk, chunk))
            other->contested = lease->contested = true;
    scheduler->adopted++;
    return true;
}

void scheduler_result_begins(Scheduler *scheduler, Lease *lease, const ResultMessage *result) {
    FarmJob *job = lease->job;
    FarmDevice *device = lease->device;
    job->record.crashes = 0;
    if (job->trial_results && !--job->trial_results)
        scheduler->dirty = true;
    job->record.totals.result_bytes += lease->size;
    lease->since = scheduler->now;
    if (!device)
        return;
    pace_measure(scheduler, lease, result);
    charge(lease, fmin(fmax(result->seconds, 0), scheduler->now - device->front_since + 1));
    dequeue(scheduler, lease);
    while (dispatch_one(scheduler, device))
        continue;
}

void scheduler_result_ends(Scheduler *scheduler, Lease *lease) {
    FarmJob *job = lease->job;
    FarmDevice *device = lease->device;
    Chunk chunk = lease->chunk;
    bool contested = lease->contested;
    lease_free(scheduler, lease);
    for (Lease *other = contested ? job->leases : NULL, *next; other; other = next) {
        next = other->job_next;
        if (other->queued && chunks_overlap(other->chunk, chunk) &&
            !work_pool_missing_part(&job->pool, other->chunk, (ChunkLimit){0}).range.block_count)
            lease_revoke(scheduler, other);
    }
    if (!device) {
        job->denoise_faults = 0;
        scheduler->dirty = true;
        return;
    }
    device->strikes = 0;
    refusals_disprove(job, device, chunk.frame);
    if (faults_met_at(device, job, chunk.frame))
        device->faulted_job = 0;
    while (dispatch_one(scheduler, device))
        continue;
}
