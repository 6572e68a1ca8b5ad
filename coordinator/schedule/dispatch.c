/* Which job a device gets next, and how much of it. */
#include "coordinator/schedule/internal.h"

#define CHUNK_SECONDS 1.0
#define FIRST_CHUNK_SECONDS 0.1 /* at a rate that was not measured on this job */
#define LEAST_CHUNK_SECONDS 0.02
#define CHUNK_GROWTH 4.0      /* over the largest that the device has finished */
#define LEAST_CHUNKS 500.0    /* in a job that is not short, so that a fifth of it predicts the rest */
#define BRIEF_JOB_SECONDS 5.0 /* too short for anyone to need the time left */
#define TAIL_CHUNKS 3.0       /* into which each device's part of what is left is cut */
#define AFFINITY_SECONDS 2.0  /* of the whole farm's time: the lead of a job whose scene is loaded */
#define RELOAD_WEIGHT 4.0
#define MOST_RELUCTANCE_SECONDS \
    16.0 /* well within what usage can reach as it fades, so that nobody starves */
#define CAPACITY_SECONDS 0.25
#define DUPLICATE_GAIN 1.5
#define UNMEASURED_SECONDS 1.0 /* assumed for a holder's loading and compiling */
#define STRAGGLING_SECONDS 3.0
#define TRIFLING_SHARE 0.03
#define TRIFLING_SECONDS 5.0
#define SLOW_LOAD_SECONDS 10.0 /* a shorter load is over before another job's would pay */

enum { LEAST_LEASES = 2, DENOISE_LEASES = 2 };

/* Of one submitter's jobs that a device could take, so many of the oldest share it. A long queue then ends
 * job by job, and neither the frames in flight nor the time to choose grow with it. */
enum { SHARING_JOBS = 32 };

static double capacity(const Scheduler *scheduler, FarmJob *job) {
    if (scheduler->now < job->capacity_until)
        return job->capacity;
    job->capacity = job->cpu_capacity = 0;
    for (const FarmWorker *worker = scheduler->workers; worker; worker = worker->next) {
        for (const FarmDevice *device = worker->devices; device < worker->devices + worker->device_count;
             device++) {
            double rate =
                placement_obstacle(scheduler, job, device) == OBSTACLE_NONE ? pace_rate(device, job) : 0;
            job->capacity += rate;
            job->cpu_capacity += device->gpu ? 0 : rate;
        }
    }
    job->capacity_until = scheduler->now + CAPACITY_SECONDS;
    return job->capacity;
}

/* How long the job's unleased work would keep the farm busy. */
static double seconds_unleased(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device) {
    return (double)job->pool.unleased_work / fmax(capacity(scheduler, job), pace_rate(device, job));
}

/* Where CPUs add a trifle to the GPUs, they keep out of a job's last seconds: the scraps that they would
 * leave cost a GPU more than they save. */
static bool has_work_for(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device) {
    return job->pool.unleased_work &&
           (device->gpu || seconds_unleased(scheduler, job, device) > TRIFLING_SECONDS ||
            job->cpu_capacity >= TRIFLING_SHARE * job->capacity);
}

/* Half of the budget is shared out evenly, and half by speed. */
static double byte_allowance(const Scheduler *scheduler, const FarmDevice *device) {
    return BYTE_BUDGET / 2 *
           (1.0 / scheduler->device_count + device->rate / fmax(scheduler->total_rate, device->rate));
}

static ChunkLimit chunk_limit(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device,
                              double seconds) {
    const Pace *pace = pace_find(device, job);
    double rate = pace_rate(device, job);
    double most = pace ? fmax(pace->largest_chunk * CHUNK_GROWTH, rate * FIRST_CHUNK_SECONDS)
                       : rate * FIRST_CHUNK_SECONDS;
    most = fmin(most, fmax((double)job->pool.total_work / LEAST_CHUNKS, rate * FIRST_CHUNK_SECONDS));
    return (ChunkLimit){.work = fmin(rate * seconds, most),
                        .bytes = byte_allowance(scheduler, device) / (LEAST_LEASES + 1)};
}

static double lease_due(const Scheduler *scheduler, const Lease *lease) {
    if (!lease->queued)
        return 2 * scheduler->now - lease->since;
    return pace_due(scheduler, lease->device, lease) +
           (pace_find(lease->device, lease->job) ? 0 : UNMEASURED_SECONDS);
}

/* While there is other work to do, a straggler is looked for only once a tick: after a stall every lease is
 * one. */
static Lease *find_straggler(const Scheduler *scheduler, FarmJob *job) {
    if (scheduler->now - job->straggler_found <= (job->pool.unleased_work ? TICK_SECONDS : TICK_SECONDS / 10))
        return job->straggler;
    job->straggler = NULL;
    job->straggler_found = scheduler->now;
    double latest = -INFINITY;
    for (Lease *lease = job->leases; lease; lease = lease->job_next) {
        if (!lease->device || lease->duplicated ||
            (job->pool.unleased_work && pace_lateness(scheduler, lease->device) < STRAGGLING_SECONDS))
            continue;
        double due = lease_due(scheduler, lease);
        if (due > latest) {
            latest = due;
            job->straggler = lease;
        }
    }
    return job->straggler;
}

/* The part of a straggler's chunk that this device would finish well before it; else no blocks. */
static Chunk worth_duplicating(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device) {
    const Lease *straggler = job->trial_results ? NULL : find_straggler(scheduler, job);
    if (!straggler || straggler->device == device)
        return (Chunk){0};
    bool measured = pace_find(device, job);
    if (!measured && (device->queue || pace_lateness(scheduler, straggler->device) < STRAGGLING_SECONDS))
        return (Chunk){0};
    Chunk part = work_pool_missing_part(&job->pool, straggler->chunk,
                                        chunk_limit(scheduler, job, device, CHUNK_SECONDS));
    for (const Lease *held = device->queue; held; held = held->device_next)
        if (held->job == job && chunks_overlap(held->chunk, part))
            return (Chunk){0};
    double mine = pace_due(scheduler, device, NULL) - scheduler->now +
                  (double)chunk_work(part) / pace_rate(device, job);
    return lease_due(scheduler, straggler) - scheduler->now > mine * DUPLICATE_GAIN + LEAST_CHUNK_SECONDS
               ? part
               : (Chunk){0};
}

static bool is_open_to(const FarmJob *job, const FarmWorker *worker) {
    return !job->lost_asset && !job->halted &&
           !(job->trial_results && job->leases && job->leases->worker != worker);
}

static bool may_take(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device) {
    return is_open_to(job, device->worker) && placement_obstacle(scheduler, job, device) == OBSTACLE_NONE &&
           !placement_lacks_denoiser(scheduler, job);
}

static double affinity(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device) {
    const Hash *scene = &job_series(job->description, work_pool_current_frame(&job->pool))->scene;
    double full = AFFINITY_SECONDS * scheduler->total_power;
    if (hash_equal(scene, &device->scene))
        return full;
    for (size_t i = 0; i < SCENES_KEPT; i++)
        if (hash_equal(scene, &device->worker->scenes[i]))
            return full / 2;
    return 0;
}

/* The longer a job has taken to load, the longer a device that has left it stays away. */
static double reluctance(const FarmJob *job, const FarmDevice *device) {
    const Pace *pace = device->job == job->record.id ? NULL : pace_find(device, job);
    return pace ? fmin(RELOAD_WEIGHT * pace->load_seconds, MOST_RELUCTANCE_SECONDS) * pace_weight(device) : 0;
}

typedef struct Choice {
    FarmJob *job;
    double lead; /* the usage that it is forgiven on this device */
} Choice;

/* The highest priority; within it, the submitter who has had least; of theirs, the job that has had least. */
static bool is_better(Choice a, Choice b) {
    if (!b.job || a.job->record.priority != b.job->record.priority)
        return !b.job || a.job->record.priority > b.job->record.priority;
    return a.job->submitter == b.job->submitter
               ? a.job->usage - a.lead < b.job->usage - b.lead
               : a.job->submitter->usage - a.lead < b.job->submitter->usage - b.lead;
}

static Choice best_of(const Scheduler *scheduler, const Submitter *submitter, const FarmDevice *device,
                      uint64_t shunned) {
    Choice best = {0};
    unsigned sharing = 0;
    for (FarmJob *job = submitter->jobs;
         job && sharing < SHARING_JOBS && (!best.job || job->record.priority == best.job->record.priority);
         job = job->own_next) {
        if (job->record.id == shunned || !may_take(scheduler, job, device) ||
            (!has_work_for(scheduler, job, device) &&
             !worth_duplicating(scheduler, job, device).range.block_count))
            continue;
        sharing++;
        Choice choice = {job, affinity(scheduler, job, device) - reluctance(job, device)};
        best = is_better(choice, best) ? choice : best;
    }
    return best;
}

static FarmJob *choose_job_but(const Scheduler *scheduler, const FarmDevice *device, uint64_t shunned) {
    Choice best = {0};
    for (const Submitter *submitter = scheduler->submitters; submitter; submitter = submitter->hh.next) {
        Choice choice = best_of(scheduler, submitter, device, shunned);
        best = choice.job && is_better(choice, best) ? choice : best;
    }
    return best.job;
}

/* After a fault, other work comes first: it shows whether the device or the job is to blame. */
static FarmJob *choose_job(const Scheduler *scheduler, const FarmDevice *device) {
    FarmJob *other = device->strikes ? choose_job_but(scheduler, device, device->faulted_job) : NULL;
    return other ? other : choose_job_but(scheduler, device, 0);
}

static Lease *grant(Scheduler *scheduler, FarmJob *job, FarmWorker *worker, FarmDevice *device, Chunk chunk) {
    Lease *lease = lease_new(scheduler, job, worker, device, scheduler->next_lease++, chunk);
    scheduler->hooks.grant(scheduler->hooks.context, lease);
    return lease;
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
    grant(scheduler, job, device->worker, device, part)->contested = true;
    scheduler->duplicated++;
}

static bool is_held(const Scheduler *scheduler) {
    return scheduler->halted || scheduler->now < scheduler->held_until;
}

static bool is_over_budget(const Scheduler *scheduler) {
    return (double)(scheduler->leased_bytes + scheduler->backlog_bytes) >= BYTE_BUDGET;
}

static bool waits_for_slow_load(const Scheduler *scheduler, const FarmDevice *device) {
    return device->queue && device->queue->id == device->loading_lease &&
           scheduler->now - device->front_since > SLOW_LOAD_SECONDS;
}

/* A worker renders a lease whose frame is ready ahead of one whose frame is not, so a device need not stand
 * idle while one job's scene loads. */
static bool dispatch_beside_load(Scheduler *scheduler, FarmDevice *device) {
    unsigned others = 0;
    for (const Lease *lease = device->queue; lease; lease = lease->device_next)
        others += lease->job != device->queue->job;
    FarmJob *job =
        others < LEAST_LEASES ? choose_job_but(scheduler, device, device->queue->job->record.id) : NULL;
    if (!job || !job->pool.unleased_work || is_over_budget(scheduler))
        return false;
    grant(scheduler, job, device->worker, device,
          work_pool_take(&job->pool, chunk_limit(scheduler, job, device, CHUNK_SECONDS)));
    return true;
}

bool dispatch_one(Scheduler *scheduler, FarmDevice *device) {
    if (is_held(scheduler) || device->queue_length >= DEVICE_MAX_LEASES)
        return false;
    if (waits_for_slow_load(scheduler, device))
        return dispatch_beside_load(scheduler, device);
    double queued = pace_due(scheduler, device, NULL) - scheduler->now;
    bool has_next = device->queue_length >= LEAST_LEASES;
    if (has_next && (queued >= LOOKAHEAD_SECONDS ||
                     (double)device->leased_bytes >= byte_allowance(scheduler, device) * 2 / 3))
        return false;
    FarmJob *job = choose_job(scheduler, device);
    if (!job || (has_next && !pace_find(device, job)))
        return false;
    if (is_over_budget(scheduler)) {
        scheduler->throttled = scheduler->now;
        return false;
    }
    Chunk part = worth_duplicating(scheduler, job, device);
    if (part.range.block_count) {
        duplicate(scheduler, job, device, part);
        return true;
    }
    double left = seconds_unleased(scheduler, job, device);
    if (has_next && queued >= left / 2)
        return false;
    double seconds = fmin(fmax(left / TAIL_CHUNKS, LEAST_CHUNK_SECONDS), CHUNK_SECONDS);
    ChunkLimit limit = chunk_limit(scheduler, job, device, seconds);
    limit.in_order = (double)job->pool.total_work < BRIEF_JOB_SECONDS * capacity(scheduler, job);
    grant(scheduler, job, device->worker, device, work_pool_take(&job->pool, limit));
    return true;
}

static FarmJob *next_to_denoise(FarmJob *job) {
    while (job && !job->pool.to_denoise.total)
        job = job->next;
    return job;
}

static bool dispatch_denoising(Scheduler *scheduler, FarmWorker *worker, FarmJob *first) {
    if (!worker->can_denoise || worker->drained || worker->unavailable ||
        worker->denoising >= DENOISE_LEASES || scheduler->now < worker->denoise_after || is_held(scheduler))
        return false;
    for (FarmJob *job = first; job; job = next_to_denoise(job->next)) {
        if (is_open_to(job, worker) && placement_can_denoise(worker, job)) {
            grant(scheduler, job, worker, NULL, (Chunk){.frame = job->pool.to_denoise.runs.items[0].first});
            return true;
        }
    }
    return false;
}

/* A device ends the chunk that it is on, and then turns to a job that outranks the rest of its queue. */
static void make_way(Scheduler *scheduler, FarmDevice *device) {
    const FarmJob *job = device->queue_length > 1 ? choose_job(scheduler, device) : NULL;
    for (Lease *lease = job ? device->queue->device_next : NULL, *next; lease; lease = next) {
        next = lease->device_next;
        if (lease->job->record.priority < job->record.priority)
            lease_revoke(scheduler, lease);
    }
}

void dispatch_all(Scheduler *scheduler) {
    for (FarmWorker *worker = scheduler->outranking ? scheduler->workers : NULL; worker;
         worker = worker->next)
        for (uint32_t i = 0; i < worker->device_count; i++)
            make_way(scheduler, &worker->devices[i]);
    scheduler->outranking = false;
    FarmJob *to_denoise = scheduler->jobs;
    /* One lease each in turn, so that a small job is spread over the farm. */
    for (bool granted = scheduler->jobs; granted;) {
        granted = false;
        for (FarmWorker *worker = scheduler->workers; worker; worker = worker->next) {
            to_denoise = next_to_denoise(to_denoise);
            granted |= dispatch_denoising(scheduler, worker, to_denoise);
            for (uint32_t i = 0; i < worker->device_count; i++)
                granted |= dispatch_one(scheduler, &worker->devices[i]);
        }
    }
}
