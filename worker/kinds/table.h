/* The runner of each kind of lease, gathered from the rows of common/net/lease_kinds.h. */
#pragma once

#include "worker/kinds/runner.h"

extern const LeaseRunner *const LEASE_RUNNERS[LEASE_KIND_COUNT];

/* Gives the names of the kinds that this machine can do, and their number. */
size_t lease_kinds_available(const RunnerContext *context, Word names[LEASE_KIND_COUNT]);
