#include "cli/commands/commands.h"
#include "cli/commands/control.h"

static bool run(const Arguments *arguments, Error *error) {
    return control_workers(arguments, true, "finishes what it holds and takes no more", error);
}

const Command DRAIN_COMMAND = {
    .name = "drain",
    .operands = "WORKER...",
    .summary = "Give a worker no more work",
    .description = "It finishes the chunks that it holds, and then shows as drained until 'sheaf enable'.",
    .examples = {{"Before updating a machine's driver", "sheaf drain gpu-03"}},
    .groups = {FARM_GROUP},
    .run = run,
};
