/* The inside of a SheafJob: a client's handle on a job that is on a farm. */
#pragma once

#include "client/farm/farm.h"

/* Names a job. Its id alone would not do for a client that waits out a restart: a farm that is restored from
 * a backup gives the later ids out again. */
typedef struct JobRef {
    uint64_t id;
    Hash token; /* that it was submitted with */
} JobRef;

struct SheafJob {
    SheafFarm *farm;
    JobRef ref;
    SheafPlan *plan; /* for sending an asset that the farm has lost; NULL unless it was submitted here */

    /* What came of following it. */
    char *last_status;
    bool ended;     /* the job has, and what there was to write is written; or the job is gone */
    bool bad_input; /* it failed as it would anywhere */
};

SheafJob *job_handle_new(SheafFarm *farm, JobRef ref, SheafPlan *plan);

/* What a job renders. */
Job *farm_describe_job(Connection *connection, const JobRef *job, Error *error);

/* sheaf_job_status, parsed. */
json_t *job_status_json(SheafJob *job, Error *error);
