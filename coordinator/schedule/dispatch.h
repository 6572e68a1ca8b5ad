/* Hands leases out: to each device's queue, and to each worker's host. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* Takes on a lease of an earlier session. False if it is no longer wanted. */
bool scheduler_adopt(Scheduler *scheduler, FarmJob *job, FarmWorker *worker, uint64_t id, LeaseKind kind,
                     uint32_t device, Chunk chunk);

/* The rest is for the scheduler's own modules. */

/* Grants the device all the leases that it should have. */
void dispatch_to_device(Scheduler *scheduler, FarmDevice *device);

/* The same for the whole farm. */
void dispatch_all(Scheduler *scheduler);
