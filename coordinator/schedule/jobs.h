/* A job's life: its place in the queue, its states, and what stored results do to them. */
#pragma once

#include "common/job/job_extension.h"
#include "coordinator/schedule/farm_state.h"

/* The scheduler lists the jobs that are queued or running. Adding any other only prepares it. */
void scheduler_add_job(Scheduler *scheduler, FarmJob *job);
void scheduler_withdraw_job(Scheduler *scheduler, FarmJob *job);

/* Ends a job that was read back with all its frames ended, but before that had been recorded. */
void scheduler_settle(Scheduler *scheduler, FarmJob *job);

/* A chunk, a whole frame, or its denoised or composited form is on disk. */
void scheduler_stored(Scheduler *scheduler, FarmJob *job, OpenFrame *frame, Chunk chunk);
void scheduler_assembled(Scheduler *scheduler, FarmJob *job, OpenFrame *frame);
void scheduler_finished(Scheduler *scheduler, FarmJob *job, uint32_t frame);

/* A frame's file is damaged, so it is rendered again from its first sample. */
void scheduler_restart_frame(Scheduler *scheduler, FarmJob *job, uint32_t frame);

/* The frames prove to be stored with so many samples, whatever was known of them. They go on from there. */
void scheduler_restore_frames(Scheduler *scheduler, FarmJob *job, Run frames, uint32_t samples,
                              Finish finish);

/* At least the first `count` of the job's assets are on disk, so the frames that need no others may begin. */
void scheduler_assets_stored(Scheduler *scheduler, FarmJob *job, size_t count);

/* As job_extend, for an extension that is on disk. */
bool scheduler_extend_job(Scheduler *scheduler, FarmJob *job, const Extension *extension, Error *error);

/* The frames that have no roots yet fail, and so does the job once the others have ended. */
void scheduler_fail_export(Scheduler *scheduler, FarmJob *job, const char *reason);

/* With a reason the job waits for an asset; with NULL it goes on. */
void scheduler_set_lost_asset(Scheduler *scheduler, FarmJob *job, const char *reason);

/* With a reason the job's results cannot be written, and it waits while others go on; NULL ends that. */
void scheduler_halt_job(Scheduler *scheduler, FarmJob *job, const char *reason);

/* The rest is for the scheduler's own modules. */

void job_set_state(Scheduler *scheduler, FarmJob *job, JobState state);
void job_set_priority(Scheduler *scheduler, FarmJob *job, uint32_t priority);
void job_fail(Scheduler *scheduler, FarmJob *job, ErrorKind kind, const char *text);

/* Fails the frames of that frame's scene, which in a job of one scene is the job. */
void job_fail_scene(Scheduler *scheduler, FarmJob *job, uint32_t frame, ErrorKind kind, const char *text);

/* Some of its frames may have ended. If all have, so does the job. */
void job_frames_ended(Scheduler *scheduler, FarmJob *job);

/* Drops the passes that are not yet part of a frame, so that any renderer can take the job. */
void job_unbind(Scheduler *scheduler, FarmJob *job);
