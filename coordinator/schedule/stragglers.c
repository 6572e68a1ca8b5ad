#include "coordinator/schedule/stragglers.h"

#include <math.h>

#include "coordinator/schedule/bands.h"
#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/pace.h"
#include "coordinator/schedule/sizing.h"

/* How many times sooner a duplicate must be due, since both times are estimates. */
#define DUPLICATE_GAIN 1.5

/* What is assumed for the loading and compiling of a holder that has given no result yet. */
#define UNMEASURED_SECONDS 1.0

/* While other work is left, a lease straggles only once it is several chunks late. */
#define STRAGGLING_SECONDS 3.0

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
        if (!lease->rules->may_duplicate || lease->duplicated ||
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

Chunk straggler_part_for(const Scheduler *scheduler, FarmJob *job, const FarmDevice *device) {
    const Lease *straggler = job->trial_results ? NULL : find_straggler(scheduler, job);
    if (!straggler || straggler->device == device)
        return (Chunk){0};
    /* A long lease is raced whole, and only by a device that has nothing better to do. */
    if (straggler->rules->is_long)
        return !device->lease_count && !job->pool.unleased_work &&
                       work_pool_is_missing(&job->pool, straggler->chunk) &&
                       bands_would_overtake(scheduler, straggler, device)
                   ? straggler->chunk
                   : (Chunk){0};
    bool measured = pace_find(device, job);
    if (!measured && (device->queue || pace_lateness(scheduler, straggler->device) < STRAGGLING_SECONDS))
        return (Chunk){0};
    Chunk part = work_pool_missing_part(&job->pool, straggler->chunk,
                                        sizing_chunk_limit(scheduler, job, device, CHUNK_SECONDS));
    for (const Lease *held = device->queue; held; held = held->device_next)
        if (held->job == job && chunks_overlap(held->chunk, part))
            return (Chunk){0};
    double mine = pace_due(scheduler, device, NULL) - scheduler->now +
                  (double)chunk_work(part) / pace_rate(device, job);
    return lease_due(scheduler, straggler) - scheduler->now > mine * DUPLICATE_GAIN + MIN_CHUNK_SECONDS
               ? part
               : (Chunk){0};
}
