/* A lease to render some samples of some blocks with Sheaf's own kernels. */
#include <string.h>

#include "coordinator/kinds/blocks.h"
#include "coordinator/schedule/placement.h"
#include "coordinator/schedule/sizing.h"

static bool is_needed(const FarmJob *job) {
    return !job_is_for_blender(job->description);
}

/* Two versions may give different pixels, so a job keeps to the one that began it. */
static Obstacle fit(const FarmDevice *device, const FarmJob *job) {
    const char *renderer = job->record.renderer.text;
    if (!device->runs_kernels)
        return OBSTACLE_KIND;
    return !*renderer || strcmp(renderer, device->worker->renderer.text) == 0 ? OBSTACLE_NONE
                                                                              : OBSTACLE_RENDERER;
}

static void bind_to_renderer(const Scheduler *scheduler, FarmJob *job, const FarmWorker *worker) {
    (void)scheduler;
    job->record.renderer = worker->renderer;
}

static Reason explain(const Scheduler *scheduler, const FarmJob *job) {
    Obstacle obstacle;
    if (!placement_nearest(scheduler, job, &obstacle) || obstacle != OBSTACLE_RENDERER)
        return reason_format("no worker that could take it offers to render with Sheaf's kernels");
    return reason_format(
        "needs renderer %s, which no worker has; `sheaf retry %llu` starts its unfinished frames afresh",
        job->record.renderer.text, (unsigned long long)job->record.id);
}

const LeaseRules RENDER_RULES = {
    .activity = "rendering",
    .on_device = true,
    .is_needed = is_needed,
    .fit = fit,
    .bind = bind_to_renderer,
    .explain = explain,
    .result_size = blocks_result_size,
    .may_duplicate = true,
    .cut = sizing_cut,
    .claim = work_pool_claim,
    .put_back = work_pool_put_back,
    .piece_unit = blocks_piece_unit,
    .may_be_packed = true,
    .take_piece = blocks_take_piece,
    .take_whole = blocks_take_whole,
};
