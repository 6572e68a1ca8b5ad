#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/progress.h"

static bool fetch(SheafJob *job, const SheafOptions *options, Error *error) {
    Progress progress;
    progress_begin(&progress);
    bool done = sheaf_job_deliver(job, options, &progress.observer, error);
    progress_end(&progress);
    return done;
}

static bool run(const Arguments *arguments, Error *error) {
    const SheafOptions *options = arguments->library;
    if (!sheaf_options_check_output(options, error))
        return false;
    SheafFarm *farm = sheaf_farm_open(options, SHEAF_PATIENCE_LONG, interrupt_flag(), error);
    SheafJob *job = farm ? sheaf_farm_find_job(farm, arguments->operands.items[0], error) : NULL;
    bool done = job && fetch(job, options, error);
    sheaf_job_free(job);
    sheaf_farm_close(farm);
    return done;
}

const Command FETCH_COMMAND = {
    .name = "fetch",
    .operands = "JOB",
    .summary = "Write a job's frames as they finish",
    .description =
        "The farm keeps linear frames, so a job can be fetched again in another format or look. Left out, "
        "--tonemap, --exposure and --background are as submitted. A file is skipped only where it is this very frame, written in this very way.",
    .examples = {{"An animation", "sheaf fetch 12 -o 'walk/####.exr'"},
                 {"The same frames as a movie", "sheaf fetch 12 --tonemap agx -o walk.mp4"},
                 {"A look at how it is coming along", "sheaf fetch last --partial -o so-far.png"}},
    .groups = {OUTPUT_GROUPS, {.library = SHEAF_OPTIONS_FETCH}, FARM_GROUP},
    .run = run,
};
