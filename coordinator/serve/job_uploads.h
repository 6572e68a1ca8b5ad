/* Follows the jobs whose assets are still being sent. As assets arrive it commits that the job uses them, and
 * only then tells the scheduler, so no frame is begun whose files a crash or a sweep could take away. */
#pragma once

#include "coordinator/serve/router.h"

typedef struct JobUploads JobUploads;

/* It watches the jobs that are in the table already. `asset_limit` is as in CoordinatorOptions. */
JobUploads *job_uploads_new(Router *router, Scheduler *scheduler, JobTable *jobs, Tasks *tasks,
                            uint64_t asset_limit);
void job_uploads_free(JobUploads *self);

/* For a job that is new or has been extended. It does nothing for one that has all its assets. */
void job_uploads_watch(JobUploads *self, JobEntry *entry);

/* An upload has ended, and the asset is whole. */
void job_uploads_asset_arrived(JobUploads *self, const Hash *asset);
