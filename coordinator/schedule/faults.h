/* Tells a bad job from a bad worker, and deals with each. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* A device that holds leases and makes no progress for so long is set aside. Every launch is bounded to a
 * small part of this, so only a device in trouble gets there. */
#define STALL_SECONDS 30.0

/* The lease is freed, and others may be. RELEASE_ASSET counts as RELEASE_RETURNED. */
void scheduler_release(Scheduler *scheduler, Lease *lease, ReleaseCause cause, const char *text);

/* `worker` has started afresh, and says in `join` that its previous run crashed or hung on this job. */
void scheduler_crashed(Scheduler *scheduler, FarmJob *job, const FarmWorker *worker, const JoinMessage *join);

/* The rest is for the scheduler's own modules. */

/* Whether the device's last fault was in this frame's scene. */
bool faults_met_at(const FarmDevice *device, const FarmJob *job, uint32_t frame);

/* For a device that has stalled at the first lease of its queue, whose job may be to blame. */
void faults_set_aside(Scheduler *scheduler, FarmDevice *device, const char *text);

/* For a device that is unfit for any work. No job is blamed. */
void faults_set_aside_for_good(Scheduler *scheduler, FarmDevice *device, const char *text);

/* Once a tick: ends leases that have run out of time, and jobs that can never go on. */
void faults_look_for_trouble(Scheduler *scheduler);
