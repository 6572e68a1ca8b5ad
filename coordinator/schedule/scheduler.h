/* Decides which device renders what. It does no I/O and reads no clock: its owner sets `now`, tells it what
 * has happened, and is called back through the hooks. docs/scaling.md gives the rules and their reasons.
 *
 * Its owner needs only this header. Each module calls only those in the rows below its own:
 *
 *   results  roster
 *   dispatch  faults  control
 *   choice  jobs  reasons
 *   stragglers
 *   bands
 *   sizing  leases  lookahead  blenders
 *   placement
 *   pace  refusals
 *   farm_state  work_pool
 *   job_frames */
#pragma once

#include "coordinator/schedule/blenders.h"
#include "coordinator/schedule/control.h"
#include "coordinator/schedule/dispatch.h"
#include "coordinator/schedule/faults.h"
#include "coordinator/schedule/jobs.h"
#include "coordinator/schedule/lease_rules.h"
#include "coordinator/schedule/leases.h"
#include "coordinator/schedule/lookahead.h"
#include "coordinator/schedule/pace.h"
#include "coordinator/schedule/reasons.h"
#include "coordinator/schedule/results.h"
#include "coordinator/schedule/roster.h"
#include "coordinator/schedule/sizing.h"

/* `rules` has those of each LeaseKind. Lease ids count up from `first_lease`, which keeps them apart from
 * those of an earlier coordinator. */
void scheduler_init(Scheduler *scheduler, const SchedulerHooks *hooks, const LeaseRules *const *rules,
                    uint64_t first_lease);

/* Its workers must have left, and its jobs been withdrawn. */
void scheduler_destroy(Scheduler *scheduler);

/* Hands out work and looks for trouble. Call it every TICK_SECONDS, and whenever `dirty` is set. */
void scheduler_tick(Scheduler *scheduler);
