/* Decides which device renders what. It does no I/O and reads no clock: its owner sets `now`, tells it what
 * has happened, and is called back through the hooks. docs/scaling.md gives the rules and their reasons. */
#pragma once

#include "coordinator/schedule/farm_state.h"

#define TICK_SECONDS 0.05

/* For results that are leased, in transit or waiting for the disk, across the farm. */
#define BYTE_BUDGET (384.0 * (1 << 20))

/* Lease ids count up from `first_lease`, which keeps them apart from those of an earlier coordinator. */
void scheduler_init(Scheduler *scheduler, const SchedulerHooks *hooks, uint64_t first_lease);

/* Its workers must have left, and its jobs been withdrawn. */
void scheduler_destroy(Scheduler *scheduler);

/* Hands out work and looks for trouble. Call it every TICK_SECONDS, and whenever `dirty` is set. */
void scheduler_tick(Scheduler *scheduler);

/* The text, which may be NULL, cut to fit and made printable. */
Name name_of(const char *text);

/* Jobs. The owner makes and frees them; the scheduler lists those that are queued or running. */

/* Takes the description. */
FarmJob *farm_job_new(const JobRecord *record, Job *description);
void farm_job_free(FarmJob *job);

void scheduler_add_job(Scheduler *scheduler, FarmJob *job);
void scheduler_withdraw_job(Scheduler *scheduler, FarmJob *job);

/* Ends a job that was read back with all its frames ended, but before that had been recorded. */
void scheduler_settle(Scheduler *scheduler, FarmJob *job);

/* Any action but removal. Doing one twice is harmless; one that makes no sense is ERROR_INPUT. */
bool scheduler_control(Scheduler *scheduler, FarmJob *job, Action action, uint32_t value, Error *error);

void scheduler_stored(Scheduler *scheduler, FarmJob *job, OpenFrame *frame, Chunk chunk);
void scheduler_assembled(Scheduler *scheduler, FarmJob *job, OpenFrame *frame);
void scheduler_denoised(Scheduler *scheduler, FarmJob *job, uint32_t frame);

/* A frame's file is damaged, so it is rendered again from its first sample. */
void scheduler_restart_frame(Scheduler *scheduler, FarmJob *job, uint32_t frame);

/* The frames prove to be stored with so many samples, whatever was known of them. They go on from there. */
void scheduler_restore_frames(Scheduler *scheduler, FarmJob *job, Run frames, uint32_t samples,
                              bool denoised);

/* With a reason the job waits for an asset; with NULL it goes on. */
void scheduler_set_lost_asset(Scheduler *scheduler, FarmJob *job, const char *reason);

/* With a reason the job's results cannot be written, and it waits while others go on; NULL ends that. */
void scheduler_halt_job(Scheduler *scheduler, FarmJob *job, const char *reason);

/* Workers. */

/* The offer has from 1 to WORKER_MAX_DEVICES devices. */
FarmWorker *scheduler_join(Scheduler *scheduler, const JoinMessage *offer, void *context);

/* Frees the worker. Its leases go back to their pools, and are not revoked. */
void scheduler_leave(Scheduler *scheduler, FarmWorker *worker);

void scheduler_report(Scheduler *scheduler, FarmWorker *worker, const ReportMessage *report);

/* By name, for those to come too. False if no worker has the name, and none is drained under it. */
bool scheduler_drain(Scheduler *scheduler, const char *name, bool drained);

/* Leases. */

Lease *farm_worker_lease(const FarmWorker *worker, uint64_t id);

/* A frame that this lease's worker should prepare before it is leased, if there is one. */
bool scheduler_next_frame(const Scheduler *scheduler, const Lease *lease, uint32_t *frame);

/* Takes on a lease of an earlier session. False if it is no longer wanted. */
bool scheduler_adopt(Scheduler *scheduler, FarmJob *job, FarmWorker *worker, uint64_t id, LeaseKind kind,
                     uint32_t device, Chunk chunk);

/* A result comes in these steps. First, with its first piece: the device has moved on, and gets more work.
 * The owner then passes each piece to work_pool_receive. Last, the lease is freed. */
void scheduler_result_begins(Scheduler *scheduler, Lease *lease, const ResultMessage *result);
void scheduler_result_ends(Scheduler *scheduler, Lease *lease);

/* The lease is freed, and others may be. RELEASE_ASSET counts as RELEASE_RETURNED. */
void scheduler_release(Scheduler *scheduler, Lease *lease, ReleaseCause cause, const char *text);

/* `worker` has started afresh, and says in `join` that its previous run crashed or hung on this job. */
void scheduler_crashed(Scheduler *scheduler, FarmJob *job, const FarmWorker *worker, const JoinMessage *join);

/* Explanations. */

typedef struct Reason {
    char text[768];
} Reason;

/* Why the job waits, is slow or has failed; else empty. */
Reason scheduler_job_reason(const Scheduler *scheduler, const FarmJob *job);
Reason scheduler_farm_reason(const Scheduler *scheduler);

/* Paths a second, or 0; seconds, or NAN. */
double scheduler_job_rate(const Scheduler *scheduler, const FarmJob *job);
double scheduler_time_left(const Scheduler *scheduler, const FarmJob *job);

double scheduler_busy_share(const Scheduler *scheduler, const FarmDevice *device);
