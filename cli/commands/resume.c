#include "cli/commands/commands.h"
#include "cli/commands/control.h"

static bool run(const Arguments *arguments, Error *error) {
    return control_jobs(arguments, arguments->operands.count, SHEAF_ACTION_RESUME, 0, "goes on", error);
}

const Command RESUME_COMMAND = {
    .name = "resume",
    .operands = "JOB...",
    .summary = "Go on with a paused job",
    .examples = {{"Go on with your latest job", "sheaf resume last"}},
    .groups = {FARM_GROUP},
    .run = run,
};
