/* Takes leases back for a job of higher priority. docs/scaling.md gives the rules. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* A device ends the chunk that it is on, and then turns to a job that outranks the rest of its queue. */
void preempt_queued(Scheduler *scheduler, FarmDevice *device);

/* A long lease cannot be waited for, but all that it has done is lost when it stops. This stops the one that
 * has done least, of those that are worth stopping, and gives its device; or NULL. */
FarmDevice *preempt_running(Scheduler *scheduler);
