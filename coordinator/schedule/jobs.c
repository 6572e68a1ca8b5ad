/* A job's life: its states, and what people and results do to them. */
#include <stdarg.h>
#include <stdio.h>

#include "coordinator/schedule/internal.h"

void replace_text(char **place, const char *text) {
    char *copy = text ? string_copy(text) : NULL;
    free(*place);
    *place = copy;
}

void job_log(Scheduler *scheduler, FarmJob *job, LogLevel level, const FarmWorker *worker, const char *format,
             ...) {
    Reason line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    scheduler->hooks.note(scheduler->hooks.context, job, level, worker, line.text);
}

FarmJob *farm_job_new(const JobRecord *record, Job *description) {
    FarmJob *job = NEW(FarmJob);
    job->record = *record;
    job->description = description;
    work_pool_init(&job->pool, description);
    description->settings.samples = record->samples;
    work_pool_refine(&job->pool);
    job->sampling_since = job->straggler_found = NAN;
    job->trial_results = record->crashes ? 1 : 0;
    return job;
}

static void forget_failures(FarmJob *job) {
    while (job->failures.count)
        free(job->failures.items[--job->failures.count].reason);
}

void farm_job_free(FarmJob *job) {
    work_pool_destroy(&job->pool);
    job_free(job->description);
    forget_failures(job);
    free(job->failures.items);
    free(job->faults.items);
    free(job->too_large);
    free(job->lost_asset);
    free(job->halted);
    free(job);
}

static Run all_frames(const FarmJob *job) {
    return (Run){0, job->description->frame_count};
}

/* A newcomer starts level with whoever has had least, so it neither waits for the past nor makes up for it.
 */
static void join_shares(Scheduler *scheduler, FarmJob *job) {
    const Name *name = &job->description->submitter;
    Submitter *submitter;
    HASH_FIND_STR(scheduler->submitters, name->text, submitter);
    double least_of_jobs = INFINITY, least_of_submitters = INFINITY;
    for (const FarmJob *other = scheduler->lease_count ? scheduler->jobs : NULL; other; other = other->next) {
        if (!other->leases || other->record.priority != job->record.priority)
            continue;
        least_of_submitters = fmin(least_of_submitters, other->submitter->usage);
        if (other->submitter == submitter)
            least_of_jobs = fmin(least_of_jobs, other->usage);
    }
    if (!submitter) {
        submitter = NEW(Submitter);
        submitter->name = *name;
        submitter->usage = isinf(least_of_submitters) ? 0 : least_of_submitters;
        HASH_ADD_STR(scheduler->submitters, name.text, submitter);
    }
    job->submitter = submitter;
    job->usage = isinf(least_of_jobs) ? 0 : least_of_jobs;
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
    if (job->submitter || job->record.state > JOB_RUNNING)
        return;
    join_shares(scheduler, job);
    enter_in_order(scheduler, job);
}

void scheduler_withdraw_job(Scheduler *scheduler, FarmJob *job) {
    if (!job->submitter)
        return;
    job_revoke_leases(scheduler, job, all_frames(job));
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
        job_log(scheduler, job, LOG_LEVEL_ERROR, NULL, "failed: %s", job->record.failure.message);
    else
        job_log(scheduler, job, LOG_LEVEL_INFO, NULL, "%s", job_state_name(state));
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

static void frames_ended(Scheduler *scheduler, FarmJob *job) {
    if (all_frames_ended(job) && !job_state_is_final(job->record.state))
        scheduler_settle(scheduler, job);
    else
        scheduler->hooks.changed(scheduler->hooks.context, job);
}

void job_fail_scene(Scheduler *scheduler, FarmJob *job, uint32_t frame, ErrorKind kind, const char *text) {
    if (job->description->series.count == 1) {
        job_fail(scheduler, job, kind, text);
        return;
    }
    const Series *series = job_series(job->description, frame);
    SceneFailure failure = {{series->first_frame, series->frame_count}, string_copy(text)};
    ARRAY_PUSH(&job->failures, failure);
    job_revoke_leases(scheduler, job, failure.frames);
    work_pool_fail(&job->pool, failure.frames);
    job_log(scheduler, job, LOG_LEVEL_ERROR, NULL, "the frames of %s failed: %s", series->name.text, text);
    scheduler->hooks.discard(scheduler->hooks.context, job, failure.frames);
    scheduler->hooks.failure(scheduler->hooks.context, job, &failure);
    frames_ended(scheduler, job);
}

void job_unbind(Scheduler *scheduler, FarmJob *job) {
    job_log(scheduler, job, LOG_LEVEL_WARNING, NULL,
            "no worker has renderer %s: unfinished frames start afresh, and finished ones stay",
            job->record.renderer.text);
    job_revoke_leases(scheduler, job, all_frames(job));
    while (job->pool.open)
        work_pool_restart(&job->pool, (Run){job->pool.open->index, 1}, true);
    job->record.renderer = (Name){0};
    scheduler->hooks.discard(scheduler->hooks.context, job, all_frames(job));
    scheduler->hooks.changed(scheduler->hooks.context, job);
    scheduler->dirty = true;
}

void scheduler_stored(Scheduler *scheduler, FarmJob *job, OpenFrame *frame, Chunk chunk) {
    work_pool_store(&job->pool, frame, chunk);
    if (!isnan(job->sampling_since))
        job->record.totals.sampling_seconds = job->sampling_before + scheduler->now - job->sampling_since;
}

void scheduler_assembled(Scheduler *scheduler, FarmJob *job, OpenFrame *frame) {
    work_pool_assembled(&job->pool, frame);
    scheduler->dirty |= job->pool.to_denoise.total > 0;
    frames_ended(scheduler, job);
}

void scheduler_denoised(Scheduler *scheduler, FarmJob *job, uint32_t frame) {
    work_pool_denoised(&job->pool, frame);
    frames_ended(scheduler, job);
}

void scheduler_restart_frame(Scheduler *scheduler, FarmJob *job, uint32_t frame) {
    /* A batch that failed in part runs again too, for this frame alone. */
    bool ran_to_its_end = all_frames_ended(job) && job->record.state != JOB_CANCELLED;
    job_revoke_leases(scheduler, job, (Run){frame, 1});
    work_pool_restart(&job->pool, (Run){frame, 1}, false);
    scheduler->hooks.discard(scheduler->hooks.context, job, (Run){frame, 1});
    job_log(scheduler, job, LOG_LEVEL_WARNING, NULL,
            "the file of frame %d is damaged, so it is rendered again",
            job_frame(job->description, frame).number);
    if (ran_to_its_end)
        job_set_state(scheduler, job, JOB_QUEUED);
    else
        scheduler->hooks.changed(scheduler->hooks.context, job);
    scheduler->dirty = true;
}

void scheduler_restore_frames(Scheduler *scheduler, FarmJob *job, Run frames, uint32_t samples,
                              bool denoised) {
    job_revoke_leases(scheduler, job, frames);
    work_pool_restore(&job->pool, frames, samples, denoised);
    scheduler->hooks.discard(scheduler->hooks.context, job, frames);
    frames_ended(scheduler, job);
    scheduler->dirty = true;
}

void scheduler_halt_job(Scheduler *scheduler, FarmJob *job, const char *reason) {
    if (reason && !job->halted)
        job_revoke_leases(scheduler, job, all_frames(job));
    replace_text(&job->halted, reason);
    scheduler->dirty = true;
}

void scheduler_set_lost_asset(Scheduler *scheduler, FarmJob *job, const char *reason) {
    if (!reason == !job->lost_asset)
        return;
    replace_text(&job->lost_asset, reason);
    if (reason)
        job_log(scheduler, job, LOG_LEVEL_WARNING, NULL, "%s", reason);
    scheduler->hooks.changed(scheduler->hooks.context, job);
    scheduler->dirty = true;
}

/* Forgets why the job has failed, and queues it if it has ended. */
static void take_up_again(Scheduler *scheduler, FarmJob *job) {
    RUN_SET_FOREACH(&job->pool.failed, all_frames(job), failed)
        work_pool_restart(&job->pool, failed, true);
    forget_failures(job);
    scheduler->hooks.failure(scheduler->hooks.context, job, NULL);
    job->record.failure = (Error){0};
    job->record.crashes = job->trial_results = job->denoise_faults = 0;
    job->faults.count = 0;
    refusals_forget_job(job);
    scheduler_set_lost_asset(scheduler, job, NULL);
    if (job_state_is_final(job->record.state))
        job_set_state(scheduler, job, JOB_QUEUED);
    frames_ended(scheduler, job);
    scheduler->dirty = true;
}

static void retry(Scheduler *scheduler, FarmJob *job) {
    Obstacle obstacle;
    if (placement_nearest(scheduler, job, &obstacle) && obstacle == OBSTACLE_RENDERER)
        job_unbind(scheduler, job);
    take_up_again(scheduler, job);
}

/* The samples that every frame has been done with, now or before a refinement; 0 if one never has been. */
static uint32_t samples_done(const FarmJob *job) {
    STORED_FRAMES_FOREACH(&job->pool.stored, group) {
        if (group->frames.total && !work_pool_were_done(&job->pool, group))
            return 0;
    }
    return stored_frames_min_samples(&job->pool.stored, job->description->frame_count);
}

/* A refinement that was cancelled or has failed may be given another total, down to what it began with. */
static bool refine(Scheduler *scheduler, FarmJob *job, uint32_t samples, Error *error) {
    JobState state = job->record.state;
    uint32_t before = job->record.samples, done = samples_done(job);
    if (samples == before && state <= JOB_DONE)
        return true;
    if (!done || !job_state_is_final(state))
        return error_set(error, ERROR_INPUT, "only a job that is done can be refined, and this one is %s%s",
                         job_state_name(state), done ? ": cancel it first, which keeps its frames" : "");
    if (samples < done || samples > FRAME_MAX_SAMPLES)
        return error_set(error, ERROR_INPUT, "it has %u samples: give the new total, from %u to %d", done,
                         done + (state == JOB_DONE), FRAME_MAX_SAMPLES);
    if (samples != before) {
        /* Unfinished passes were cut for the other total. */
        scheduler->hooks.discard(scheduler->hooks.context, job, all_frames(job));
        job->record.samples = job->description->settings.samples = samples;
        work_pool_refine(&job->pool);
    }
    job_log(scheduler, job, LOG_LEVEL_INFO, NULL, "refined from %u to %u samples", done, samples);
    take_up_again(scheduler, job);
    return true;
}

static bool set_priority(Scheduler *scheduler, FarmJob *job, uint32_t priority, Error *error) {
    if (priority > PRIORITY_MAX)
        return error_set(error, ERROR_INPUT, "a priority is from 0 to %d", PRIORITY_MAX);
    job->record.priority = priority;
    if (job->submitter) {
        leave_order(scheduler, job);
        enter_in_order(scheduler, job);
    }
    job_log(scheduler, job, LOG_LEVEL_INFO, NULL, "priority %u", priority);
    scheduler->hooks.changed(scheduler->hooks.context, job);
    return true;
}

bool scheduler_control(Scheduler *scheduler, FarmJob *job, Action action, uint32_t value, Error *error) {
    JobState state = job->record.state;
    if (action == ACTION_REFINE)
        return refine(scheduler, job, value, error);
    if (action == ACTION_PRIORITY)
        return set_priority(scheduler, job, value, error);
    if (action == ACTION_RETRY && state != JOB_DONE) {
        retry(scheduler, job);
        return true;
    }
    if (action > ACTION_RETRY)
        return error_set(error, ERROR_INPUT, "this coordinator knows no such action");
    JobState wanted = action == ACTION_PAUSE    ? JOB_PAUSED
                      : action == ACTION_CANCEL ? JOB_CANCELLED
                                                : JOB_QUEUED;
    if (state == wanted || (wanted == JOB_QUEUED && state == JOB_RUNNING))
        return true;
    if (job_state_is_final(state))
        return error_set(error, ERROR_INPUT, "it has ended as %s%s", job_state_name(state),
                         state != JOB_DONE && action == ACTION_RESUME ? ": use `sheaf retry`" : "");
    job_set_state(scheduler, job, wanted);
    return true;
}
