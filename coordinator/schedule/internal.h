/* What the scheduler's files share. */
#pragma once

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <utlist.h>

#include "coordinator/schedule/scheduler.h"

#define LOOKAHEAD_SECONDS 1.0 /* of short chunks, so that a worker can load frames ahead */
#define STALL_SECONDS 30.0    /* without progress, after which a device is set aside */

/* jobs.c */

void job_log(Scheduler *scheduler, FarmJob *job, LogLevel level, const FarmWorker *worker, const char *format,
             ...) PRINTF_LIKE(5);
void job_set_state(Scheduler *scheduler, FarmJob *job, JobState state);
void job_fail(Scheduler *scheduler, FarmJob *job, ErrorKind kind, const char *text);

/* Fails the frames of that frame's scene, which in a job of one scene is the job. */
void job_fail_scene(Scheduler *scheduler, FarmJob *job, uint32_t frame, ErrorKind kind, const char *text);

/* Drops the passes that are not yet part of a frame, so that any renderer can take the job. */
void job_unbind(Scheduler *scheduler, FarmJob *job);

/* Replaces a string that may be NULL with a copy of one that may be NULL. */
void replace_text(char **place, const char *text);

/* leases.c */

Lease *lease_new(Scheduler *scheduler, FarmJob *job, FarmWorker *worker, FarmDevice *device, uint64_t id,
                 Chunk chunk);

/* Both put its work back. Only the second tells the worker. */
void lease_cancel(Scheduler *scheduler, Lease *lease);
void lease_revoke(Scheduler *scheduler, Lease *lease);

void job_revoke_leases(Scheduler *scheduler, FarmJob *job, Run frames);

/* pace.c */

/* NULL until the device has finished a chunk of the job. */
const Pace *pace_find(const FarmDevice *device, const FarmJob *job);
double pace_rate(const FarmDevice *device, const FarmJob *job);
double pace_weight(const FarmDevice *device);

/* For an idle device that is given work. */
void pace_begin(FarmDevice *device, double now);

void pace_measure(Scheduler *scheduler, const Lease *lease, const ResultMessage *result);

/* When the device should be done with its queue up to `last`, or with all of it for NULL. */
double pace_due(const Scheduler *scheduler, const FarmDevice *device, const Lease *last);

/* How long the first of its queue has been overdue. */
double pace_lateness(const Scheduler *scheduler, const FarmDevice *device);

/* placement.c */

/* What keeps a job from a device, from the most lasting cause to the least. */
typedef enum Obstacle {
    OBSTACLE_TAGS,
    OBSTACLE_RENDERER,
    OBSTACLE_TOO_LARGE,
    OBSTACLE_DRAINED,
    OBSTACLE_UNAVAILABLE,
    OBSTACLE_SET_ASIDE,
    OBSTACLE_NO_ROOM,
    OBSTACLE_NONE,
} Obstacle;

bool placement_has_tag(const FarmWorker *worker, const Name *tag);
Obstacle placement_obstacle(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device);
bool placement_can_denoise(const FarmWorker *worker, const FarmJob *job);

/* A job that will need denoising is not begun while nobody could do it. */
bool placement_lacks_denoiser(const Scheduler *scheduler, const FarmJob *job);

/* The device that comes nearest to taking the job, or NULL in an empty farm. */
const FarmDevice *placement_nearest(const Scheduler *scheduler, const FarmJob *job, Obstacle *obstacle);

/* dispatch.c */

/* Grants the device one more lease, if it should have one and there is one. */
bool dispatch_one(Scheduler *scheduler, FarmDevice *device);
void dispatch_all(Scheduler *scheduler);

/* faults.c */

bool faults_met_at(const FarmDevice *device, const FarmJob *job, uint32_t frame);
void faults_set_aside(Scheduler *scheduler, FarmDevice *device, const char *text);
void faults_set_aside_for_good(Scheduler *scheduler, FarmDevice *device,
                               const char *text); /* blames no job */
void faults_look_for_trouble(Scheduler *scheduler);

/* refusals.c */

/* `cause` is RELEASE_TOO_LARGE, RELEASE_HOST_TOO_SMALL or RELEASE_NO_ROOM. The scene may fail of it. */
void refusals_add(Scheduler *scheduler, FarmJob *job, FarmDevice *device, uint32_t frame, ReleaseCause cause,
                  const char *text);

/* NULL where there is none, or it is time to try again. */
const Refusal *refusal_in_force(const Scheduler *scheduler, const FarmJob *job, const FarmDevice *device);

/* The device has rendered some of this frame, so it has found room. */
void refusals_disprove(FarmJob *job, const FarmDevice *device, uint32_t frame);

/* Forgets those whose frames have been rendered elsewhere, or have failed. */
void refusals_expire(FarmJob *job);

void refusals_forget_job(FarmJob *job);
void refusals_forget_device(FarmDevice *device);
