/* Keeps the books of each lease: the lists that it is in, its bytes, and what its job has paid for it. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* Makes a lease with the id, kind, job, worker, device and chunk of `terms`. Its work has been claimed. */
Lease *lease_new(Scheduler *scheduler, const Lease *terms);

/* So many seconds have passed for the long leases that devices are on. */
void leases_charge_long(const Scheduler *scheduler, double seconds);

/* Its device has spent so many seconds on it, and turns to the next of its queue. */
void lease_leave_queue(Scheduler *scheduler, Lease *lease, double seconds);

/* Gives the lease its `gathered`, unless it has that. */
void lease_begin_gathering(Scheduler *scheduler, Lease *lease);

/* Takes that from it. Free it with free(). */
Gathered *lease_take_gathered(Scheduler *scheduler, Lease *lease);

/* For a lease whose work is done. */
void lease_free(Scheduler *scheduler, Lease *lease);

/* Both put its work back and free it. Only the second tells the worker. */
void lease_cancel(Scheduler *scheduler, Lease *lease);
void lease_revoke(Scheduler *scheduler, Lease *lease);

void job_revoke_leases(Scheduler *scheduler, FarmJob *job, Run frames);
