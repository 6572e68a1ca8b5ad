/* The subcommands. Each is described and carried out in the file of its name, and listed in cli/main.c. */
#pragma once

#include "cli/options/command.h"

extern const Command RENDER_COMMAND, INFO_COMMAND, DEVICES_COMMAND, BENCHMARK_COMMAND, DOCTOR_COMMAND,
    SETUP_COMMAND;
extern const Command COORDINATOR_COMMAND, WORKER_COMMAND, DASHBOARD_COMMAND, DRAIN_COMMAND, ENABLE_COMMAND,
    REKEY_COMMAND;
extern const Command SUBMIT_COMMAND, STATUS_COMMAND, WAIT_COMMAND, FETCH_COMMAND, LOGS_COMMAND, PAUSE_COMMAND,
    RESUME_COMMAND, CANCEL_COMMAND, RETRY_COMMAND, REMOVE_COMMAND, PRIORITY_COMMAND, REFINE_COMMAND;
extern const Command HELP_COMMAND, MANUAL_COMMAND, COMPLETION_COMMAND;

/* The library's groups of options, under their headings in the help. */
/* clang-format off */
#define OWN_GROUP(table) {"Options", .own = (table)}
#define OUTPUT_GROUPS {"Output", .library = SHEAF_OPTIONS_OUTPUT}, {.library = SHEAF_OPTIONS_LOOK}
#define PLAN_GROUPS {"What to render", .library = SHEAF_OPTIONS_SHOTS}, {.library = SHEAF_OPTIONS_IMPORT}, \
                    {"Settings", .library = SHEAF_OPTIONS_SETTINGS}
#define DEVICE_GROUP {"Devices", .library = SHEAF_OPTIONS_DEVICES}
#define FARM_GROUP {"Which farm", .library = SHEAF_OPTIONS_FARM}
/* clang-format on */

/* The row for a `bool json` of a command's options. */
#define JSON_OPTION(Options)                                      \
    {                                                             \
        "json", NULL, &VALUE_FLAG, offsetof(Options, json),       \
            .help = "Print the result as JSON on standard output" \
    }
