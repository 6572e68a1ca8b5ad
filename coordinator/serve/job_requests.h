/* Serves the requests that find, describe, change and remove a job. */
#pragma once

#include "coordinator/serve/router.h"

typedef struct JobRequests JobRequests;

JobRequests *job_requests_new(Router *router, Scheduler *scheduler, Tasks *tasks, JobLoader *loader);
void job_requests_free(JobRequests *self);
