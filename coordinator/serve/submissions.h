/* Serves offers and submissions: it says which assets are wanted, and makes a job once its first frame has
 * all of its own. job_uploads.h sees to the rest. */
#pragma once

#include "coordinator/serve/job_uploads.h"

typedef struct Submissions Submissions;

/* `asset_limit` is as in CoordinatorOptions. */
Submissions *submissions_new(Router *router, Scheduler *scheduler, JobTable *jobs, Tasks *tasks,
                             Records *records, JobLoader *loader, JobUploads *uploads, uint64_t asset_limit);
void submissions_free(Submissions *self);
