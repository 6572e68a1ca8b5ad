#include "cli/commands/commands.h"
#include "cli/commands/control.h"

static bool run(const Arguments *arguments, Error *error) {
    return control_jobs(arguments, arguments->operands.count, SHEAF_ACTION_RETRY, 0,
                        "will render the frames that it lacks", error);
}

const Command RETRY_COMMAND = {
    .name = "retry",
    .operands = "JOB...",
    .summary = "Take up a failed or cancelled job again",
    .description = "Frames that have finished are not rendered again.",
    .examples = {{"After mending what 'sheaf logs 12' shows", "sheaf retry 12"}},
    .groups = {FARM_GROUP},
    .run = run,
};
