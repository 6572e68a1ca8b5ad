/* Leases on the wire: sent with their tickets, revoked, and known again by those tickets. */
#pragma once

#include "coordinator/port/sessions.h"
#include "coordinator/serve/job_table.h"

typedef struct Grants Grants;

Grants *grants_new(Scheduler *scheduler, Sessions *sessions, const FarmKeys *keys, JobTable *jobs);
void grants_free(Grants *self);

void grants_send(Grants *self, const Lease *lease);
void grants_revoke(Grants *self, const Lease *lease);

/* Adopts a lease that a worker holds as it joins, or else revokes it. */
void grants_adopt(Grants *self, FarmWorker *worker, const HeldLease *held);

/* Whether the ticket is that of a lease which this run still holds, and whose kind reads this frame. */
bool grants_may_read(Grants *self, uint64_t run, Bytes ticket_bytes, uint64_t job, uint32_t frame);
