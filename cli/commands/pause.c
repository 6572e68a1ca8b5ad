#include "cli/commands/commands.h"
#include "cli/commands/control.h"

static bool run(const Arguments *arguments, Error *error) {
    return control_jobs(arguments, arguments->operands.count, SHEAF_ACTION_PAUSE, 0, "is paused", error);
}

const Command PAUSE_COMMAND = {
    .name = "pause",
    .operands = "JOB...",
    .summary = "Stop handing out a job's work",
    .description = "What has been rendered is kept, and 'sheaf resume' goes on from there.",
    .examples = {{"Make way for a while", "sheaf pause 12"}},
    .groups = {FARM_GROUP},
    .run = run,
};
