/* The inside of a SheafJob: a client's handle on a job that is on a farm. */
#pragma once

#include "client/farm/farm.h"

struct SheafJob {
    SheafFarm *farm;
    JobRef ref;
    SheafPlan *plan;   /* for sending an asset that the farm has lost; NULL unless it was submitted here */
    bool has_own_farm; /* a local one, which takes no other job */

    /* How far submission.h has come with it. While a feeder is at work, other threads read only the first
     * two. */
    bool precedes_export;          /* it was submitted with snapshots to come */
    _Atomic uint32_t known_frames; /* so many of the plan's first frames have their roots */
    bool has_more_to_send;
    bool is_cut_short; /* the farm knows that the rest will not come, so the job will end without it */
    Milestone sent;    /* of the plan's roots and assets, those that the farm has been told of */
    uint64_t bytes_sent;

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
