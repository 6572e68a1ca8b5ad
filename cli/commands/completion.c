#include <string.h>

#include "cli/commands/commands.h"
#include "cli/options/help.h"

static bool run(const Arguments *arguments, Error *error) {
    const char *shell = arguments->operands.items[0];
    if (strcmp(shell, "bash") == 0)
        completion_print_bash(arguments->sections);
    else if (strcmp(shell, "zsh") == 0)
        completion_print_zsh(arguments->sections);
    else
        return error_set(error, ERROR_INPUT, "there is no completion for '%.60s': expected bash or zsh",
                         shell);
    return true;
}

const Command COMPLETION_COMMAND = {
    .name = "completion",
    .operands = "bash|zsh",
    .summary = "Print a shell's completion script",
    .examples = {{"For this bash", "source <(sheaf completion bash)"},
                 {"For zsh, into a folder of its fpath", "sheaf completion zsh > _sheaf"}},
    .run = run,
};
