/* The leases that this run holds, each on its way from the coordinator and back:
 *
 *     waiting until its runner can start it  ->  working  ->  finished, until it is acknowledged
 *
 * A lease that fails is released, with the cause, and forgotten. Leases outlast sessions: work goes on while
 * the coordinator is away. One that can start does not wait behind one that cannot, except that kinds take
 * turns on a device: each has left it before the next begins. It belongs to the network thread, and no call
 * waits. */
#pragma once

#include "common/net/connection.h"
#include "worker/kinds/runner.h"
#include "worker/restart.h"

typedef struct Leases Leases;

/* The connection is borrowed. */
Leases *leases_new(Connection *connection, const RunnerContext *context);

/* Forgets every lease without a word. False if a runner is still working at `deadline`. */
bool leases_free(Leases *leases, double deadline);

/* Takes a message of type MESSAGE_LEASE. */
void leases_accept(Leases *leases, Message *message);

/* For an acknowledgement and a revocation alike. */
void leases_forget(Leases *leases, uint64_t lease);

/* Sends the piece of a result that the coordinator asks for. */
void leases_answer_pull(Leases *leases, const PullMessage *pull);

/* Hands back all that are not finished. */
void leases_return_unfinished(Leases *leases);

/* Moves each lease on as far as it can go. Where one failed for the cache's disk, `disk_error` is set. */
void leases_update(Leases *leases, Error *disk_error);

/* For a join. Free the list; its tickets last until the next call. */
HeldLease *leases_list(const Leases *leases, size_t *count);
void leases_send_results(Leases *leases);

bool leases_are_finished(const Leases *leases);

/* What the leases of a device wait for; never ACTIVITY_COMPILING, which only the device knows. */
Activity leases_activity(const Leases *leases, uint32_t device);

/* The frame of the oldest lease that the device has been given. Leaves `suspect` alone where there is none.
 */
void leases_find_working(const Leases *leases, uint32_t device, Suspect *suspect);
