/* A lease to have Blender render a whole frame, or a band of one, with all its samples. Its pixels and its
 * attachment belong together, so the result is gathered, and then goes to the frame's spool in one batch. */
#include "coordinator/kinds/in_blender.h"
#include "coordinator/schedule/bands.h"
#include "coordinator/serve/result_sink.h"

static bool is_needed(const FarmJob *job) {
    return job_is_for_blender(job->description);
}

static bool claim(WorkPool *pool, Chunk chunk) {
    bool is_untouched = run_set_has(&pool->waiting, chunk.frame) || work_pool_is_missing(pool, chunk);
    return is_untouched && work_pool_claim(pool, chunk);
}

/* Where another result has brought some of its blocks, the rest are cut afresh. */
static void take_whole(ResultSink *sink, Lease *lease) {
    WorkPool *pool = &lease->job->pool;
    Attachment attachment = attachment_of_lease(lease);
    if (work_pool_is_missing(pool, lease->chunk)) {
        work_pool_receive(pool, lease->chunk);
        spools_add_whole(sink->spools, lease, &attachment);
        return;
    }
    work_pool_put_back(pool, lease->chunk);
    sink->scheduler->dirty = true;
    tasks_remove_attachment(sink->tasks, &attachment);
    sessions_send(sink->sessions, lease->worker->context, &(Message){MESSAGE_REVOKE, .revoke = {lease->id}});
}

const LeaseRules BLENDER_RULES = {
    IN_BLENDER_RULES,
    .activity = "rendering",
    .on_device = true,
    .is_needed = is_needed,
    .result_size = blocks_result_size,
    .may_duplicate = true,
    .cut = bands_cut,
    .claim = claim,
    .put_back = work_pool_put_back,
    .take_piece = gather_piece,
    .take_whole = take_whole,
};
