#include "coordinator/schedule/lookahead.h"

#include <math.h>

#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/pace.h"

/* The first frame of the next scene, if the farm will soon be there and this device will have a part in it.
 */
static bool find_next_scene(const Job *job, uint32_t current, double frames_soon, double share,
                            uint32_t *frame) {
    const Series *next = job_series(job, current) + 1;
    if (next == job->series.items + job->series.count)
        return false;
    *frame = next->first_frame;
    return next->first_frame - current <= frames_soon && next->frame_count * share >= 1;
}

/* Every worker has a part in a frame that outlasts the chunks queued ahead. Shorter frames are built as their
 * leases come, but a device's queue of those may be over before a new scene has loaded. */
bool scheduler_next_frame(const Scheduler *scheduler, const Lease *lease, uint32_t *frame) {
    const FarmJob *job = lease->job;
    const WorkPool *pool = &job->pool;
    if (!lease->rules->on_device || !pool->waiting.total || job->trial_results ||
        !pace_find(lease->device, job))
        return false;
    double rate = pace_rate(lease->device, job), farm_rate = fmax(scheduler->total_rate, rate);
    double frames_soon = LOOKAHEAD_SECONDS * farm_rate / ((double)pool->waiting_work / pool->waiting.total);
    *frame = pool->waiting.runs.items[0].first;
    return frames_soon < 1 ||
           (find_next_scene(job->description, lease->chunk.frame, frames_soon, rate / farm_rate, frame) &&
            run_set_has(&pool->waiting, *frame));
}
