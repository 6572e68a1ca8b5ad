#include <stdio.h>

#include "cli/commands/commands.h"
#include "cli/commands/control.h"
#include "common/job/job.h"

static bool run(const Arguments *arguments, Error *error) {
    const char *text = arguments->operands.items[1];
    uint32_t priority;
    if (!VALUE_COUNT.parse(&(Field){.most = PRIORITY_MAX}, text, &priority, error))
        return error_prefix(error, "the priority '%.60s'", text);
    char result[32];
    snprintf(result, sizeof result, "has priority %u", priority);
    return control_jobs(arguments, 1, SHEAF_ACTION_PRIORITY, priority, result, error);
}

const Command PRIORITY_COMMAND = {
    .name = "priority",
    .operands = "JOB N",
    .summary = "Change a job's priority",
    .description =
        "N is from 0 to 100, and higher goes first. Jobs of one priority share the farm fairly between "
        "their submitters.",
    .examples = {{"Put your latest job ahead of ordinary ones", "sheaf priority last 80"}},
    .groups = {FARM_GROUP},
    .run = run,
};
