/* Follows a job to its end: shows its progress on standard error, writes its frames as they finish, and sums
 * up. It serves render, submit, wait and fetch alike. */
#pragma once

#include "client/deliver/delivery.h"
#include "client/farm/farm.h"
#include "client/plan/plan.h"

typedef struct Following {
    uint64_t job;
    const DeliveryOrder *order; /* NULL to write nothing */
    Plan *plan;                 /* for sending an asset that the farm has lost; may be NULL */
    Hash token;                 /* the job's */
    bool quiet;                 /* show no result */

    /* What came of it. */
    json_t *status; /* the job's last object, or NULL; the caller releases it */
    bool ended;     /* the job has, and what there was to write is written; or the job is gone */
    bool bad_input; /* it failed as it would anywhere */
} Following;

/* A job that fails or is gone is ERROR_FAILED, and one that is cancelled ERROR_CANCELLED. */
bool job_follow(Farm *farm, Following *following, Error *error);

/* A line for each scene, or run of frames, that failed. */
void job_log_failures(const json_t *status);
