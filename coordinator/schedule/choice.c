#include "coordinator/schedule/choice.h"

#include <math.h>

#include "coordinator/schedule/pace.h"
#include "coordinator/schedule/placement.h"
#include "coordinator/schedule/sizing.h"
#include "coordinator/schedule/stragglers.h"

/* The lead of a job whose scene is loaded, in seconds of the whole farm's time: two chunks on every device,
 * so that devices do not change scenes with each chunk. */
#define AFFINITY_SECONDS 2.0

/* A device stays away from a job that it has left for so many times its load, so that reloading takes a small
 * share of its time. The bound is well within what usage can reach as it fades, so nobody starves. */
#define RELOAD_WEIGHT 4.0
#define MAX_RELOAD_PENALTY_SECONDS 16.0

/* Of one submitter's jobs that a device could take, so many of the oldest share it. A long queue then ends
 * job by job, and neither the frames in flight nor the time to choose grow with it. */
enum { SHARING_JOBS = 32 };

static bool may_take(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device) {
    return placement_is_open_to(job, device->worker) &&
           placement_obstacle(scheduler, job, device) == OBSTACLE_NONE &&
           !placement_missing_kind(scheduler, job);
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
static double reload_penalty(const FarmJob *job, const FarmDevice *device) {
    const Pace *pace = device->job == job->record.id ? NULL : pace_find(device, job);
    return pace ? fmin(RELOAD_WEIGHT * pace->load_seconds, MAX_RELOAD_PENALTY_SECONDS) * pace_weight(device)
                : 0;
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
                      uint64_t excluded) {
    Choice best = {0};
    unsigned sharing = 0;
    for (FarmJob *job = submitter->jobs;
         job && sharing < SHARING_JOBS && (!best.job || job->record.priority == best.job->record.priority);
         job = job->own_next) {
        if (job->record.id == excluded || !may_take(scheduler, job, device) ||
            (!sizing_has_work_for(scheduler, job, device) &&
             !straggler_part_for(scheduler, job, device).range.block_count))
            continue;
        sharing++;
        Choice choice = {job, affinity(scheduler, job, device) - reload_penalty(job, device)};
        best = is_better(choice, best) ? choice : best;
    }
    return best;
}

FarmJob *choose_job_but(const Scheduler *scheduler, const FarmDevice *device, uint64_t excluded) {
    Choice best = {0};
    for (const Submitter *submitter = scheduler->submitters; submitter; submitter = submitter->hh.next) {
        Choice choice = best_of(scheduler, submitter, device, excluded);
        best = choice.job && is_better(choice, best) ? choice : best;
    }
    return best.job;
}

/* After a fault, other work comes first: it shows whether the device or the job is to blame. */
FarmJob *choose_job(const Scheduler *scheduler, const FarmDevice *device) {
    FarmJob *other = device->strikes ? choose_job_but(scheduler, device, device->faulted_job) : NULL;
    return other ? other : choose_job_but(scheduler, device, 0);
}
