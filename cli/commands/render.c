#include <string.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/farm/control.h"
#include "cli/screen/profile.h"
#include "cli/screen/status_json.h"
#include "client/farm/follow.h"
#include "client/farm/local_farm.h"
#include "client/farm/submission.h"
#include "common/base/log.h"
#include "worker/denoiser.h"
#include "worker/device/drivers.h"

typedef struct RenderOptions {
    JobOptions job;
    DeviceOptions devices;
    bool json;
} RenderOptions;

static const Field OPTIONS[] = {JSON_OPTION(RenderOptions), {0}};

/* Takes the text. */
static Hash hash_of_text(char *text) {
    Hash hash = hash_of(text, strlen(text));
    free(text);
    return hash;
}

/* All that decides a frame's pixels, besides its description. */
static Hash renderer_of(const DeviceOptions *devices) {
    return hash_of_text(string_format("%s %d %s", renderer_version(), devices->renderer.megakernel,
                                      devices->selection ? devices->selection : ""));
}

/* The same scenes, settings, renderer and devices give the same token, and so the same folder and job. */
static Hash token_of(const Job *job, const Hash *renderer) {
    size_t size;
    uint8_t *description = job_encode(job, &size);
    Hash parts[] = {hash_of(description, size), *renderer};
    free(description);
    return hash_of(parts, sizeof parts);
}

/* The same for the same words in the same folder, whatever the scenes hold by now. */
static Hash command_of(const Arguments *arguments) {
    char *text, *folder = getcwd(NULL, 0);
    size_t size;
    FILE *words = open_memstream(&text, &size);
    fprintf(words, "%s\n", folder ? folder : "");
    for (size_t i = 0; i < arguments->operands.count; i++)
        fprintf(words, "%s\n", arguments->operands.items[i]);
    for (const GivenOption *each = arguments->given.items;
         each < arguments->given.items + arguments->given.count; each++)
        fprintf(words, "--%s %s\n", each->name, each->value ? each->value : "");
    fclose(words);
    free(folder);
    return hash_of_text(text);
}

static bool retry_if_failed(Farm *farm, const JobRef *job, Error *error) {
    json_t *status = farm_status(farm, job->id, error);
    bool going = status && (!state_is(status, "failed") || control_job(farm, job, ACTION_RETRY, 0, error));
    json_decref(status);
    return going;
}

/* Whether the folder must stay, for the same command to go on. */
static bool keep_work(Farm *farm, const Following *following) {
    const json_t *status = following->status;
    if (!following->ended || !status)
        return true;
    /* Only scenes that were left out are to come, and the files show the rest, so the copies of the scenes
     * go. */
    if (count_at(status, "frames_done") == count_at(status, "frames"))
        control_job(farm, &(JobRef){following->job, following->token}, ACTION_REMOVE, 0, &(Error){0});
    return number_at(status, "progress") > 0;
}

static void report(const RenderOptions *options, const LocalFarm *local, json_t *status) {
    if (options->devices.renderer.profile)
        json_object_set_new(status, "profile", profile_report(local_farm_worker(local)));
    if (options->json)
        json_print(status);
}

static bool render(const Arguments *arguments, Plan *plan, Error *error) {
    const RenderOptions *options = arguments->options;
    Hash renderer = renderer_of(&options->devices), command = command_of(arguments);
    Following following = {.plan = plan, .token = token_of(plan->job, &renderer)};
    LocalFarm *local = local_farm_start(&following.token, &options->devices, error);
    if (!local)
        return false;
    bool resumes = local_farm_set_command(local, &command) || local_farm_is_resumed(local);
    if (resumes)
        log_info("Resuming an unfinished render.");
    Farm *farm = local_farm_client(local);
    following.job = job_submit(farm, plan, &following.token, error);
    following.order = &(DeliveryOrder){&farm->key,
                                       following.job,
                                       plan->job,
                                       following.token,
                                       &options->job.output,
                                       .overwrite = !resumes,
                                       .local_renderer = &renderer};
    bool done = following.job && retry_if_failed(farm, &(JobRef){following.job, following.token}, error) &&
                job_follow(farm, &following, error);
    if (!done && following.bad_input && plan->scene_count == 1)
        error->kind = ERROR_INPUT;
    bool keeps = !done && keep_work(farm, &following);
    if (keeps && following.job)
        log_info("What has been rendered is kept for a week: the same command goes on from there.");

    local_farm_stop(local, error);
    if (following.ended)
        report(options, local, following.status);
    json_decref(following.status);
    if (done)
        local_farm_forget_earlier_runs(local);
    local_farm_free(local, keeps);
    return done;
}

static bool run(const Arguments *arguments, Error *error) {
    drivers_make_loadable(arguments->process);
    RenderOptions *options = arguments->options;
    if (options->job.plan.settings.denoise && !denoiser_available(error)) {
        error->kind = ERROR_INPUT;
        return error_prefix(error, "--denoise");
    }
    Plan *plan = job_prepare(arguments, &options->job, true, error);
    bool done = plan && render(arguments, plan, error);
    plan_free(plan);
    return done;
}

const Command RENDER_COMMAND = {
    .name = "render",
    .operands = "SCENE...",
    .summary = "Render on this machine, with no set-up",
    .description =
        "A scene is a glTF, GLB, OBJ, FBX, PLY, STL or Blender file, and @FILE names a list of them. A "
        "render that was interrupted or has failed goes on from where it was when it is run again.",
    .examples =
        {
            {"A still", "sheaf render room.glb -o room.png"},
            {"Linear, large and clean", "sheaf render room.glb --size 3840x2160 --samples 4096 -o room.exr"},
            {"A product shot on white", "sheaf render chair.glb --ground --background white -o chair.jpg"},
            {"One turn, as a movie", "sheaf render chair.glb --turntable 120 -o chair.mp4"},
            {"A catalogue",
             "sheaf render @products.txt --camera all --variant all -o 'out/{scene}-{camera}-{variant}.png'"},
        },
    .groups = {OUTPUT_GROUPS(offsetof(RenderOptions, job.output)),
               {NULL, OPTIONS, 0},
               PLAN_GROUPS(offsetof(RenderOptions, job.plan)),
               DEVICE_GROUP(offsetof(RenderOptions, devices))},
    .options_size = sizeof(RenderOptions),
    .run = run,
};
