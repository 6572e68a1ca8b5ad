/* Serves assets on their way in and out, and checks the copy of one that a worker could not get. */
#pragma once

#include "coordinator/serve/job_uploads.h"

typedef struct AssetCounters {
    uint64_t bytes_received, bytes_sent;
} AssetCounters;

typedef struct Assets Assets;

Assets *assets_new(Router *router, Scheduler *scheduler, JobTable *jobs, Tasks *tasks, JobUploads *uploads);
void assets_free(Assets *self);

/* A worker could not get this asset for the lease, which is freed. */
void assets_doubt(Assets *self, Lease *lease, const ReleaseMessage *release);

/* Now and then, drops the uploads that no job has come to use. */
void assets_tend(Assets *self);

AssetCounters assets_counters(const Assets *self);
