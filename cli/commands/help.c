#include "cli/options/help.h"
#include "cli/commands/commands.h"

static bool run(const Arguments *arguments, Error *error) {
    if (!arguments->operands.count) {
        help_print_overview(arguments->sections);
        return true;
    }
    const Command *command = command_find(arguments->sections, arguments->operands.items[0], error);
    if (command)
        help_print_command(command);
    return command;
}

const Command HELP_COMMAND = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "List the commands, or describe one",
    .examples = {{"The same as 'sheaf render --help'", "sheaf help render"}},
    .run = run,
};
