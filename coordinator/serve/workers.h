/* Serves workers as they come, report, give leases back and go, and the request that drains them. */
#pragma once

#include "coordinator/serve/assets.h"
#include "coordinator/serve/grants.h"

typedef struct Workers Workers;

Workers *workers_new(Router *router, Scheduler *scheduler, Sessions *sessions, JobTable *jobs, Tasks *tasks,
                     Records *records, Grants *grants, Assets *assets);
void workers_free(Workers *self);

/* Takes the workers of sessions that have ended out of the scheduler. */
void workers_reap(Workers *self);
