#include "coordinator/schedule/control.h"

#include "coordinator/schedule/jobs.h"
#include "coordinator/schedule/placement.h"
#include "coordinator/schedule/refusals.h"

/* Forgets why the job has failed, and queues it if it has ended. */
static void take_up_again(Scheduler *scheduler, FarmJob *job) {
    RUN_SET_FOREACH(&job->pool.failed, farm_job_frames(job), failed)
        work_pool_restart(&job->pool, failed, true);
    farm_job_forget_failures(job);
    scheduler->hooks.failure(scheduler->hooks.context, job, NULL);
    job->record.failure = (Error){0};
    job->record.crashes = job->trial_results = job->host_faults = 0;
    job->faults.count = 0;
    refusals_forget_job(job);
    scheduler_set_lost_asset(scheduler, job, NULL);
    if (job_state_is_final(job->record.state))
        job_set_state(scheduler, job, JOB_QUEUED);
    job_frames_ended(scheduler, job);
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
    if (job_is_for_blender(job->description))
        return error_set(
            error, ERROR_INPUT,
            "Blender cannot add samples to a frame that it has finished: submit it again with --samples %u",
            samples);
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
        scheduler->hooks.discard(scheduler->hooks.context, job, farm_job_frames(job));
        job->record.samples = job->description->settings.samples = samples;
        work_pool_refine(&job->pool);
    }
    farm_job_log(scheduler, job, LOG_LEVEL_INFO, NULL, "refined from %u to %u samples", done, samples);
    take_up_again(scheduler, job);
    return true;
}

static bool set_priority(Scheduler *scheduler, FarmJob *job, uint32_t priority, Error *error) {
    if (priority > PRIORITY_MAX)
        return error_set(error, ERROR_INPUT, "a priority is from 0 to %d", PRIORITY_MAX);
    job_set_priority(scheduler, job, priority);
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
