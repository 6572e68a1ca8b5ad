/* What render and submit do alike, from their options to a job on a farm. */
#pragma once

#include "client/deliver/output.h"
#include "client/farm/farm.h"
#include "client/plan/plan.h"

typedef struct JobOptions {
    PlanOptions plan;
    OutputOptions output;
} JobOptions;

/* Refuses all that can be refused before anything renders. The output counts only if the command `writes`. */
Plan *job_prepare(const Arguments *arguments, JobOptions *options, bool writes, Error *error);

/* Sends the plan's assets and its job, showing how far that is. Gives the job's id, or 0. */
uint64_t job_submit(Farm *farm, Plan *plan, const Hash *token, Error *error);
