#include <inttypes.h>

#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/json_output.h"
#include "cli/screen/progress.h"
#include "common/base/log.h"

typedef struct SubmitOptions {
    bool wait, json;
} SubmitOptions;

static const Field OPTIONS[] = {
    {"wait", NULL, &VALUE_FLAG, offsetof(SubmitOptions, wait),
     .help = "Follow the job to its end, as -o does"},
    JSON_OPTION(SubmitOptions),
    {0},
};

static bool writes_frames(const Arguments *arguments) {
    return arguments_given(arguments, "output");
}

static void say_how_to_get_back(const Arguments *arguments, uint64_t job) {
    bool writes = writes_frames(arguments);
    char *output = arguments_quote(arguments, SHEAF_OPTIONS_OUTPUT),
         *farm = arguments_quote(arguments, SHEAF_OPTIONS_FARM);
    log_info("Job %" PRIu64 " stays on the farm. To get back to it:", job);
    log_info("  sheaf %s %" PRIu64 "%s%s", writes ? "fetch" : "wait", job, writes ? output : "", farm);
    free(output);
    free(farm);
}

typedef struct Submission {
    Progress progress; /* first, since it is the observer's context */
    const SubmitOptions *options;
    bool is_stored;
} Submission;

/* An id is a promise that the job needs this command no more. */
static void announce_job(void *context, uint64_t id) {
    Submission *submission = context;
    submission->is_stored = true;
    progress_end(&submission->progress);
    if (!submission->options->json) {
        printf("%" PRIu64 "\n", id);
        fflush(stdout);
    }
}

static bool follow(const Arguments *arguments, Submission *submission, SheafJob *job, Error *error) {
    const SheafObserver *observer = &submission->progress.observer;
    bool done = writes_frames(arguments) ? sheaf_job_deliver(job, NULL, observer, error)
                                         : sheaf_job_wait(job, observer, error);
    progress_end(&submission->progress);
    if (submission->is_stored && !sheaf_job_has_ended(job))
        say_how_to_get_back(arguments, sheaf_job_id(job));
    if (submission->options->json && sheaf_job_last_status(job))
        json_print_text(sheaf_job_last_status(job));
    return done;
}

static bool leave_running(const SubmitOptions *options, const SheafPlan *plan, SheafJob *job, Error *error) {
    if (options->json) {
        char *status = sheaf_job_status(job, error);
        if (!status)
            return false;
        json_print_text(status);
        sheaf_free(status);
    }
    return !sheaf_plan_left_out_count(plan) ||
           error_set(error, ERROR_FAILED, "job %" PRIu64 " goes on without %zu of its %zu scenes",
                     sheaf_job_id(job), sheaf_plan_left_out_count(plan), sheaf_plan_scene_count(plan));
}

static bool submit(const Arguments *arguments, SheafFarm *farm, SheafPlan *plan, Error *error) {
    const SubmitOptions *options = arguments->options;
    Submission submission = {.options = options};
    progress_begin(&submission.progress);
    submission.progress.observer.stored = announce_job;
    const SheafObserver *observer = &submission.progress.observer;
    bool follows = options->wait || writes_frames(arguments);
    SheafJob *job = follows ? sheaf_farm_begin_submit(farm, plan, observer, error)
                            : sheaf_farm_submit(farm, plan, observer, error);
    progress_end(&submission.progress);
    if (!job)
        return false;
    if (!follows)
        announce_job(&submission, sheaf_job_id(job));
    bool done =
        follows ? follow(arguments, &submission, job, error) : leave_running(options, plan, job, error);
    sheaf_job_free(job);
    return done;
}

static void warn_of_unused_options(const Arguments *arguments) {
    SheafOptionInfo option;
    for (size_t i = 0; sheaf_option_info(SHEAF_OPTIONS_OUTPUT, i, &option); i++)
        if (arguments_given(arguments, option.name))
            log_warning("--%s does nothing without -o: give it to 'sheaf fetch'", option.name);
}

static bool run(const Arguments *arguments, Error *error) {
    SheafOptions *options = arguments->library;
    if (!writes_frames(arguments))
        warn_of_unused_options(arguments);
    for (size_t i = 0; i < arguments->operands.count; i++)
        sheaf_options_add_scene(options, arguments->operands.items[i]);
    SheafPlan *plan = sheaf_plan_new(options, interrupt_flag(), error);
    SheafFarm *farm = plan ? sheaf_farm_open(options, SHEAF_PATIENCE_LONG, interrupt_flag(), error) : NULL;
    bool done = farm && submit(arguments, farm, plan, error);
    sheaf_farm_close(farm);
    sheaf_plan_free(plan);
    return done;
}

const Command SUBMIT_COMMAND = {
    .name = "submit",
    .operands = "SCENE...",
    .summary = "Send a job to the farm",
    .description =
        "It prints the job's id once all of it is stored. Scenes and settings are as for 'sheaf render'; only files that the farm "
        "lacks are sent. With -o it waits, and writes frames as they finish. Ctrl-C leaves the job running.",
    .examples =
        {
            {"Render on the farm and wait for the picture",
             "sheaf submit room.glb --samples 1024 -o room.png"},
            {"Queue an animation for the night", "sheaf submit walk.blend --frames all --priority 20"},
            {"Views of many models, with their cameras",
             "sheaf submit @models.txt --views views.json --metadata -o '{scene}/{camera}.png'"},
        },
    .groups =
        {{"Options", .library = SHEAF_OPTIONS_JOB}, {.own = OPTIONS}, OUTPUT_GROUPS, PLAN_GROUPS, FARM_GROUP},
    .options_size = sizeof(SubmitOptions),
    .run = run,
};
