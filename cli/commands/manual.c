#include "cli/commands/commands.h"
#include "cli/options/help.h"

static bool run(const Arguments *arguments, Error *error) {
    (void)error;
    manual_print(arguments->sections);
    return true;
}

const Command MANUAL_COMMAND = {
    .name = "manual",
    .summary = "Print the man page",
    .examples = {{"Read it without installing it", "sheaf manual | man -l -"}},
    .run = run,
};
