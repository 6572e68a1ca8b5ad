#include "cli/commands/commands.h"
#include "client/import/python.h"

static bool run(const Arguments *arguments, Error *error) {
    (void)arguments;
    return python_install_libraries(error);
}

const Command SETUP_COMMAND = {
    .name = "setup",
    .summary = "Install the libraries that read FBX, USD and the like",
    .description = "It fetches them with pip, unless they are there: for all users if it may write to "
                   "/usr/local/lib, and else for you. Only a machine that opens such files needs them, so no "
                   "worker does.",
    .examples = {{"After unpacking the archive or installing the package", "sheaf setup"}},
    .run = run,
};
