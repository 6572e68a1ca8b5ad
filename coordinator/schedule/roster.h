/* The workers that are in the farm, as they join, report, are drained and leave. */
#pragma once

#include "coordinator/schedule/farm_state.h"

/* The offer has from 1 to WORKER_MAX_DEVICES devices. Kinds of lease that are not known are ignored. */
FarmWorker *scheduler_join(Scheduler *scheduler, const JoinMessage *offer, void *context);

/* Frees the worker. Its leases go back to their pools, and are not revoked. */
void scheduler_leave(Scheduler *scheduler, FarmWorker *worker);

void scheduler_report(Scheduler *scheduler, FarmWorker *worker, const ReportMessage *report);

/* By name, for those to come too. False if no worker has the name, and none is drained under it. */
bool scheduler_drain(Scheduler *scheduler, const char *name, bool drained);
