/* Serves offers and submissions: it says which assets are wanted, and makes a job once none is. */
#pragma once

#include "coordinator/serve/router.h"

typedef struct Submissions Submissions;

/* `asset_limit` is as in CoordinatorOptions. */
Submissions *submissions_new(Router *router, Scheduler *scheduler, JobTable *jobs, Tasks *tasks,
                             Records *records, JobLoader *loader, uint64_t asset_limit);
void submissions_free(Submissions *self);
