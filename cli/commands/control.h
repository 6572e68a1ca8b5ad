/* What the commands that only tell the coordinator to do something have in common. */
#pragma once

#include "cli/options/command.h"

/* For each of the first `count` operands, which are jobs. `result` completes "Job 7 ...". */
bool control_jobs(const Arguments *arguments, size_t count, SheafAction action, uint32_t value,
                  const char *result, Error *error);

/* For each operand, which is a worker. */
bool control_workers(const Arguments *arguments, bool drained, const char *result, Error *error);
