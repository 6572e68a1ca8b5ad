#include <stdio.h>

#include "cli/commands/commands.h"
#include "cli/commands/control.h"
#include "common/job/settings.h"

typedef struct RefineOptions {
    uint32_t samples;
} RefineOptions;

static const Field OPTIONS[] = {
    {"samples", "N", &VALUE_COUNT, offsetof(RefineOptions, samples),
     .help = "The samples that it is to have in all", 1, FRAME_MAX_SAMPLES},
    {0},
};

static bool run(const Arguments *arguments, Error *error) {
    const RefineOptions *options = arguments->options;
    if (!options->samples)
        return error_set(error, ERROR_INPUT, "say how many samples it is to have in all, with --samples");
    char result[48];
    snprintf(result, sizeof result, "goes on to %u samples", options->samples);
    return control_jobs(arguments, 1, SHEAF_ACTION_REFINE, options->samples, result, error);
}

const Command REFINE_COMMAND = {
    .name = "refine",
    .operands = "JOB",
    .summary = "Add samples to a finished job",
    .description =
        "None is rendered again, and the result agrees with a direct render to rounding. If that is cancelled or "
        "fails, the earlier frames can still be fetched, and the job can be refined to another total.",
    .examples = {{"Turn a draft into the final picture", "sheaf refine last --samples 4096"},
                 {"Then fetch it again", "sheaf fetch last -o room.png"}},
    .groups = {OWN_GROUP(OPTIONS), FARM_GROUP},
    .options_size = sizeof(RefineOptions),
    .run = run,
};
