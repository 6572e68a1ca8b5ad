#include "cli/commands/commands.h"
#include "cli/commands/control.h"

static bool run(const Arguments *arguments, Error *error) {
    return control_workers(arguments, false, "takes work", error);
}

const Command ENABLE_COMMAND = {
    .name = "enable",
    .operands = "WORKER...",
    .summary = "Give a drained or set-aside worker work again",
    .examples = {{"Once the machine is ready", "sheaf enable gpu-03"}},
    .groups = {FARM_GROUP},
    .run = run,
};
