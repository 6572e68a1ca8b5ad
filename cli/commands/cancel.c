#include "cli/commands/commands.h"
#include "cli/commands/control.h"

static bool run(const Arguments *arguments, Error *error) {
    return control_jobs(arguments, arguments->operands.count, SHEAF_ACTION_CANCEL, 0, "is cancelled", error);
}

const Command CANCEL_COMMAND = {
    .name = "cancel",
    .operands = "JOB...",
    .summary = "End a job now",
    .description = "Its finished frames can still be fetched, and 'sheaf retry' takes it up again.",
    .examples = {{"End your latest job", "sheaf cancel last"}, {"End several", "sheaf cancel 12 13"}},
    .groups = {FARM_GROUP},
    .run = run,
};
