/* A lease to render some samples of some blocks with Sheaf's own kernels. */
#include <string.h>

#include "coordinator/kinds/blocks.h"

static bool is_needed(const FarmJob *job) {
    (void)job;
    return true;
}

/* Two versions may give different pixels, so a job keeps to the one that began it. */
static bool has_same_renderer(const FarmWorker *worker, const FarmJob *job) {
    const char *renderer = job->record.renderer.text;
    return !*renderer || strcmp(renderer, worker->renderer.text) == 0;
}

static void bind_to_renderer(FarmJob *job, const FarmWorker *worker) {
    job->record.renderer = worker->renderer;
}

const LeaseRules RENDER_RULES = {
    .activity = "rendering",
    .on_device = true,
    .is_needed = is_needed,
    .fits = has_same_renderer,
    .bind = bind_to_renderer,
    .when_not_offered = "no worker that could take it offers to render",
    .result_size = blocks_result_size,
    .may_duplicate = true,
    .claim = work_pool_claim,
    .put_back = work_pool_put_back,
    .piece_unit = blocks_piece_unit,
    .may_be_packed = true,
    .take_piece = blocks_take_piece,
    .take_whole = blocks_take_whole,
};
