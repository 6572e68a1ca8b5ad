#include <inttypes.h>
#include <sodium.h>

#include "cli/commands/commands.h"
#include "client/farm/follow.h"
#include "client/farm/submission.h"
#include "common/base/log.h"

typedef struct SubmitOptions {
    JobOptions job;
    FarmOptions farm;
    Name name;
    uint32_t priority;
    Strings tags;
    bool wait, json;
} SubmitOptions;

#define AT(member) offsetof(SubmitOptions, member)

static const Field OPTIONS[] = {
    {"name", "NAME", &VALUE_NAME, AT(name),
     .help = "What the job is called. Left out, it is the scene's name"},
    {"priority", "N", &VALUE_COUNT, AT(priority), "50", .help = "From 0 to 100; higher goes first", 0,
     PRIORITY_MAX},
    {"tag", "TAG", &VALUE_TEXTS, AT(tags), .help = "Only workers with this tag may take it. May be repeated"},
    {"wait", NULL, &VALUE_FLAG, AT(wait), .help = "Follow the job to its end, as -o does"},
    JSON_OPTION(SubmitOptions),
    {0},
};

static bool label_job(Job *job, const SubmitOptions *options, Error *error) {
    if (options->name.text[0])
        job->name = options->name;
    job->submitter = submitter_name();
    job->priority = options->priority;
    job->look = options->job.output.encoding.look;
    for (size_t i = 0; i < options->tags.count; i++) {
        ARRAY_PUSH(&job->tags, (Name){0});
        if (!name_set(&job->tags.items[i], options->tags.items[i], "--tag", error))
            return false;
    }
    return job_seal(job, error);
}

/* Only a warning, as a worker that can may yet join. */
static bool check_denoising(Farm *farm, Error *error) {
    json_t *status = farm_status(farm, 0, error), *worker;
    if (!status)
        return false;
    bool possible = false;
    size_t i;
    json_array_foreach(json_object_get(status, "workers"), i, worker) {
        possible |= json_is_true(json_object_get(worker, "can_denoise"));
    }
    if (!possible)
        log_warning(
            "no worker can denoise, so the job will wait for one that has Open Image Denoise 2. "
            "On a worker, install it (conda-forge has openimagedenoise) and set SHEAF_DENOISER to its lib/libOpenImageDenoise.so.2");
    json_decref(status);
    return true;
}

static void say_how_to_get_back(const Arguments *arguments, uint64_t job, bool writes) {
    char *output = arguments_quote(arguments, OUTPUT_OPTIONS),
         *farm = arguments_quote(arguments, FARM_OPTIONS);
    log_info("Job %" PRIu64 " stays on the farm. To get back to it:", job);
    log_info("  sheaf %s %" PRIu64 "%s%s", writes ? "fetch" : "wait", job, writes ? output : "", farm);
    free(output);
    free(farm);
}

static bool wait_for(Farm *farm, const Arguments *arguments, Following *following, Error *error) {
    const SubmitOptions *options = arguments->options;
    const OutputOptions *output = &options->job.output;
    DeliveryOrder order = {&farm->key, following->job, following->plan->job, following->token,
                           .output = output};
    following->order = output->pattern ? &order : NULL;
    bool done = job_follow(farm, following, error);
    following->order = NULL;
    if (!following->ended)
        say_how_to_get_back(arguments, following->job, output->pattern);
    return done;
}

static bool submit(Farm *farm, const Arguments *arguments, Plan *plan, Error *error) {
    const SubmitOptions *options = arguments->options;
    Following following = {.plan = plan};
    randombytes_buf(&following.token, sizeof following.token);
    following.job = job_submit(farm, plan, &following.token, error);
    if (!following.job)
        return false;
    if (!options->json) {
        printf("%" PRIu64 "\n", following.job);
        fflush(stdout);
    }
    bool done = true;
    if (options->wait || options->job.output.pattern)
        done = wait_for(farm, arguments, &following, error);
    else if (options->json && !(following.status = farm_status(farm, following.job, error)))
        done = false;
    else if (plan->job->left_out.count)
        done = error_set(error, ERROR_FAILED, "job %" PRIu64 " goes on without %zu of its %zu scenes",
                         following.job, plan->job->left_out.count, plan->scene_count);
    if (options->json && following.status)
        json_print(following.status);
    json_decref(following.status);
    return done;
}

static void warn_of_unused_options(const Arguments *arguments) {
    for (const Field *field = OUTPUT_OPTIONS; field->name; field++)
        if (arguments_given(arguments, field->name))
            log_warning("--%s does nothing without -o: give it to 'sheaf fetch'", field->name);
}

static bool run(const Arguments *arguments, Error *error) {
    SubmitOptions *options = arguments->options;
    if (!options->job.output.pattern)
        warn_of_unused_options(arguments);
    Plan *plan = job_prepare(arguments, &options->job, options->job.output.pattern, error);
    Farm farm = {0};
    bool done = plan && label_job(plan->job, options, error) &&
                farm_open(&options->farm, PATIENCE_AT_FIRST, &farm, error) &&
                (!plan->job->settings.denoise || check_denoising(&farm, error)) &&
                submit(&farm, arguments, plan, error);
    farm_close(&farm);
    plan_free(plan);
    return done;
}

const Command SUBMIT_COMMAND = {
    .name = "submit",
    .operands = "SCENE...",
    .summary = "Send a job to the farm",
    .description =
        "It prints the job's id. Scenes and settings are as for 'sheaf render'; only files that the farm "
        "lacks are sent. With -o it waits, and writes frames as they finish. Ctrl-C leaves the job running.",
    .examples =
        {
            {"Render on the farm and wait for the picture",
             "sheaf submit room.glb --samples 1024 -o room.png"},
            {"Queue an animation for the night", "sheaf submit walk.blend --frames all --priority 20"},
            {"Views of many models, with their cameras",
             "sheaf submit @models.txt --views views.json --metadata -o '{scene}/{camera}.png'"},
        },
    .groups = {{"Options", OPTIONS, 0},
               OUTPUT_GROUPS(AT(job.output)),
               PLAN_GROUPS(AT(job.plan)),
               FARM_GROUP(AT(farm))},
    .options_size = sizeof(SubmitOptions),
    .run = run,
};
