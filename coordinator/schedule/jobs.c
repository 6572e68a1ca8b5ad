#include "coordinator/schedule/jobs.h"

#include <math.h>
#include <utlist.h>

#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/leases.h"
#include "coordinator/schedule/placement.h"
#include "coordinator/schedule/refusals.h"

/* A newcomer starts level with whoever has had least, so it neither waits for the past nor makes up for it.
 */
static void join_shares(Scheduler *scheduler, FarmJob *job) {
    const Name *name = &job->description->submitter;
    Submitter *submitter;
    HASH_FIND_STR(scheduler->submitters, name->text, submitter);
    double min_of_jobs = INFINITY, min_of_submitters = INFINITY;
    for (const FarmJob *other = scheduler->lease_count ? scheduler->jobs : NULL; other; other = other->next) {
        if (!other->leases || other->record.priority != job->record.priority)
            continue;
        min_of_submitters = fmin(min_of_submitters, other->submitter->usage);
        if (other->submitter == submitter)
            min_of_jobs = fmin(min_of_jobs, other->usage);
    }
    if (!submitter) {
        submitter = NEW(Submitter);
        submitter->name = *name;
        submitter->usage = isinf(min_of_submitters) ? 0 : min_of_submitters;
        HASH_ADD_STR(scheduler->submitters, name.text, submitter);
    }
    job->submitter = submitter;
    job->usage = isinf(min_of_jobs) ? 0 : min_of_jobs;
}

static bool comes_before(const FarmJob *a, const FarmJob *b) {
    return a->record.priority != b->record.priority ? a->record.priority > b->record.priority
                                                    : a->record.id < b->record.id;
}

static void enter_in_order(Scheduler *scheduler, FarmJob *job) {
    FarmJob *before = scheduler->jobs ? scheduler->jobs->prev : NULL;
    while (before && !comes_before(before, job))
        before = before == scheduler->jobs ? NULL : before->prev;
    DL_APPEND_ELEM(scheduler->jobs, before, job);
    while (before && before->submitter != job->submitter)
        before = before == scheduler->jobs ? NULL : before->prev;
    DL_APPEND_ELEM2(job->submitter->jobs, before, job, own_prev, own_next);
    scheduler->dirty = scheduler->outranking = true;
    scheduler->epoch++;
}

static void leave_order(Scheduler *scheduler, FarmJob *job) {
    DL_DELETE(scheduler->jobs, job);
    DL_DELETE2(job->submitter->jobs, job, own_prev, own_next);
}

void scheduler_add_job(Scheduler *scheduler, FarmJob *job) {
    job->device_kind = placement_device_kind(scheduler, job);
    if (job->submitter || job->record.state > JOB_RUNNING)
        return;
    join_shares(scheduler, job);
    enter_in_order(scheduler, job);
}

void scheduler_withdraw_job(Scheduler *scheduler, FarmJob *job) {
    if (!job->submitter)
        return;
    job_revoke_leases(scheduler, job, farm_job_frames(job));
    refusals_forget_job(job);
    leave_order(scheduler, job);
    if (!job->submitter->jobs) {
        HASH_DEL(scheduler->submitters, job->submitter);
        free(job->submitter);
    }
    job->submitter = NULL;
    job->sampling_since = NAN;
    job->meter = (Meter){0};
    scheduler->dirty = true;
    scheduler->epoch++;
}

void job_set_state(Scheduler *scheduler, FarmJob *job, JobState state) {
    job->record.state = state;
    if (state > JOB_RUNNING)
        scheduler_withdraw_job(scheduler, job);
    else
        scheduler_add_job(scheduler, job);
    if (state == JOB_FAILED)
        farm_job_log(scheduler, job, LOG_LEVEL_ERROR, NULL, "failed: %s", job->record.failure.message);
    else
        farm_job_log(scheduler, job, LOG_LEVEL_INFO, NULL, "%s", job_state_name(state));
    scheduler->hooks.changed(scheduler->hooks.context, job);
}

void job_set_priority(Scheduler *scheduler, FarmJob *job, uint32_t priority) {
    job->record.priority = priority;
    if (job->submitter) {
        leave_order(scheduler, job);
        enter_in_order(scheduler, job);
    }
    farm_job_log(scheduler, job, LOG_LEVEL_INFO, NULL, "priority %u", priority);
    scheduler->hooks.changed(scheduler->hooks.context, job);
}

void job_fail(Scheduler *scheduler, FarmJob *job, ErrorKind kind, const char *text) {
    error_set(&job->record.failure, kind, "%s", text);
    job_set_state(scheduler, job, JOB_FAILED);
}

static bool all_frames_ended(const FarmJob *job) {
    return job->pool.done.total + job->pool.failed.total == job->description->frame_count;
}

void scheduler_settle(Scheduler *scheduler, FarmJob *job) {
    const Names *left_out = &job->description->left_out;
    if (job_state_is_final(job->record.state) || !all_frames_ended(job))
        return;
    if (job->pool.failed.total)
        error_set(&job->record.failure, ERROR_FAILED, "%u of %u frames failed: %s", job->pool.failed.total,
                  job->description->frame_count, job->failures.items[0].reason);
    else if (left_out->count)
        error_set(&job->record.failure, ERROR_FAILED, "%zu of %zu scenes were left out: %s", left_out->count,
                  left_out->count + job->description->series.count, left_out->items[0].text);
    job_set_state(scheduler, job, job->pool.failed.total || left_out->count ? JOB_FAILED : JOB_DONE);
}

void job_frames_ended(Scheduler *scheduler, FarmJob *job) {
    if (all_frames_ended(job) && !job_state_is_final(job->record.state))
        scheduler_settle(scheduler, job);
    else
        scheduler->hooks.changed(scheduler->hooks.context, job);
}

void job_fail_scene(Scheduler *scheduler, FarmJob *job, uint32_t frame, ErrorKind kind, const char *text) {
    const Series *series = job_series(job->description, frame);
    /* Of snapshots, one may be at fault and the others sound. */
    Reason cause = series->snapshots
                       ? reason_format("frame %d: %s", job_frame(job->description, frame).number, text)
                       : reason_format("%s", text);
    if (job->description->series.count == 1) {
        job_fail(scheduler, job, kind, cause.text);
        return;
    }
    SceneFailure failure = {{series->first_frame, series->frame_count}, string_copy(cause.text)};
    ARRAY_PUSH(&job->failures, failure);
    job_revoke_leases(scheduler, job, failure.frames);
    work_pool_fail(&job->pool, failure.frames);
    farm_job_log(scheduler, job, LOG_LEVEL_ERROR, NULL, "the frames of %s failed: %s", series->name.text,
                 cause.text);
    scheduler->hooks.discard(scheduler->hooks.context, job, failure.frames);
    scheduler->hooks.failure(scheduler->hooks.context, job, &failure);
    job_frames_ended(scheduler, job);
}

void job_unbind(Scheduler *scheduler, FarmJob *job) {
    farm_job_log(scheduler, job, LOG_LEVEL_WARNING, NULL,
                 "no worker has renderer %s: unfinished frames start afresh, and finished ones stay",
                 job->record.renderer.text);
    job_revoke_leases(scheduler, job, farm_job_frames(job));
    while (job->pool.open)
        work_pool_restart(&job->pool, (Run){job->pool.open->index, 1}, true);
    job->record.renderer = (Name){0};
    scheduler->hooks.discard(scheduler->hooks.context, job, farm_job_frames(job));
    scheduler->hooks.changed(scheduler->hooks.context, job);
    scheduler->dirty = true;
}

void scheduler_stored(Scheduler *scheduler, FarmJob *job, OpenFrame *frame, Chunk chunk) {
    work_pool_store(&job->pool, frame, chunk);
    if (!isnan(job->sampling_since))
        job->record.totals.sampling_seconds = job->sampling_before + scheduler->now - job->sampling_since;
}

static bool has_work_for_hosts(const Scheduler *scheduler, const FarmJob *job) {
    for (LeaseKind kind = 0; kind < LEASE_KIND_COUNT; kind++)
        if (!scheduler->rules[kind]->on_device && scheduler->rules[kind]->next(&job->pool, &(Chunk){0}))
            return true;
    return false;
}

void scheduler_assembled(Scheduler *scheduler, FarmJob *job, OpenFrame *frame) {
    work_pool_assembled(&job->pool, frame);
    scheduler->dirty |= has_work_for_hosts(scheduler, job);
    job_frames_ended(scheduler, job);
}

void scheduler_finished(Scheduler *scheduler, FarmJob *job, uint32_t frame) {
    work_pool_finished(&job->pool, frame);
    job_frames_ended(scheduler, job);
}

void scheduler_restart_frame(Scheduler *scheduler, FarmJob *job, uint32_t frame) {
    /* A batch that failed in part runs again too, for this frame alone. */
    bool ran_to_its_end = all_frames_ended(job) && job->record.state != JOB_CANCELLED;
    job_revoke_leases(scheduler, job, (Run){frame, 1});
    work_pool_restart(&job->pool, (Run){frame, 1}, false);
    scheduler->hooks.discard(scheduler->hooks.context, job, (Run){frame, 1});
    farm_job_log(scheduler, job, LOG_LEVEL_WARNING, NULL,
                 "the file of frame %d is damaged, so it is rendered again",
                 job_frame(job->description, frame).number);
    if (ran_to_its_end)
        job_set_state(scheduler, job, JOB_QUEUED);
    else
        scheduler->hooks.changed(scheduler->hooks.context, job);
    scheduler->dirty = true;
}

void scheduler_restore_frames(Scheduler *scheduler, FarmJob *job, Run frames, uint32_t samples,
                              Finish finish) {
    job_revoke_leases(scheduler, job, frames);
    work_pool_restore(&job->pool, frames, samples, finish);
    scheduler->hooks.discard(scheduler->hooks.context, job, frames);
    job_frames_ended(scheduler, job);
    scheduler->dirty = true;
}

void scheduler_halt_job(Scheduler *scheduler, FarmJob *job, const char *reason) {
    if (reason && !job->halted)
        job_revoke_leases(scheduler, job, farm_job_frames(job));
    replace_text(&job->halted, reason);
    scheduler->dirty = true;
}

void scheduler_assets_stored(Scheduler *scheduler, FarmJob *job, size_t count) {
    if (count <= job->assets_stored)
        return;
    farm_job_set_assets_stored(job, count);
    scheduler->dirty = true;
}

bool scheduler_extend_job(Scheduler *scheduler, FarmJob *job, const Extension *extension, Error *error) {
    if (!job_extend(job->description, extension, error))
        return false;
    farm_job_set_assets_stored(job, job->assets_stored); /* since the new frames may need no new asset */
    scheduler->dirty = true;
    return true;
}

void scheduler_fail_export(Scheduler *scheduler, FarmJob *job, const char *reason) {
    const Job *description = job->description;
    uint32_t first = job_frames_supplied(description, description->assets.count);
    Run unknown = {first, description->frame_count - first};
    farm_job_log(scheduler, job, LOG_LEVEL_ERROR, NULL, "%s", reason);
    RUN_SET_FOREACH(&job->pool.unsent, unknown, frames) {
        SceneFailure failure = {frames, string_copy(reason)};
        ARRAY_PUSH(&job->failures, failure);
        work_pool_fail(&job->pool, frames);
        scheduler->hooks.failure(scheduler->hooks.context, job, &failure);
    }
    job_frames_ended(scheduler, job);
}

void scheduler_set_lost_asset(Scheduler *scheduler, FarmJob *job, const char *reason) {
    if (!reason == !job->lost_asset)
        return;
    replace_text(&job->lost_asset, reason);
    if (reason)
        farm_job_log(scheduler, job, LOG_LEVEL_WARNING, NULL, "%s", reason);
    scheduler->hooks.changed(scheduler->hooks.context, job);
    scheduler->dirty = true;
}
