/* What the commands that only tell the coordinator to do something have in common. Their options are a
 * FarmOptions, or begin with one. */
#pragma once

#include "client/farm/farm.h"

#define CONTROL_OPTIONS .groups = {FARM_GROUP(0)}, .options_size = sizeof(FarmOptions)

bool control_job(Farm *farm, const JobRef *job, Action action, uint32_t value, Error *error);

/* For each of the first `count` operands, which are jobs. `result` completes "Job 7 ...". */
bool control_jobs(const Arguments *arguments, size_t count, Action action, uint32_t value, const char *result,
                  Error *error);

/* For each operand, which is a worker. */
bool control_workers(const Arguments *arguments, bool drained, const char *result, Error *error);
