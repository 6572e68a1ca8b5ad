/* Leases on the wire: sent with their tickets, revoked, and known again by those tickets. */
#pragma once

#include "coordinator/port/sessions.h"
#include "coordinator/serve/request.h"

typedef struct Grants Grants;

Grants *grants_new(Scheduler *scheduler, Sessions *sessions, const FarmKeys *keys, JobTable *jobs);
void grants_free(Grants *self);

void grants_send(Grants *self, const Lease *lease);
void grants_revoke(Grants *self, const Lease *lease);

/* Adopts a lease that a worker holds as it joins, or else revokes it. */
void grants_adopt(Grants *self, FarmWorker *worker, const HeldLease *held);

/* Fails the request, and is true, unless it comes from an administrator or has the ticket of a lease that
 * lets its holder read this frame. */
bool grants_refuse_reader(Grants *self, Request *request, uint64_t run, Bytes ticket, uint64_t job,
                          uint32_t frame);
