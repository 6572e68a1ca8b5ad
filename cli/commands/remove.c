#include "cli/commands/commands.h"
#include "cli/commands/control.h"

static bool run(const Arguments *arguments, Error *error) {
    return control_jobs(arguments, arguments->operands.count, SHEAF_ACTION_REMOVE, 0, "is removed", error);
}

const Command REMOVE_COMMAND = {
    .name = "remove",
    .operands = "JOB...",
    .summary = "Delete a job and its frames from the farm",
    .description = "Scenes and textures that no other job uses are deleted with it.",
    .examples = {{"Free the room of a job that you have fetched", "sheaf remove 12"}},
    .groups = {FARM_GROUP},
    .run = run,
};
