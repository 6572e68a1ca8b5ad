#include <string.h>

#include "cli/commands/commands.h"
#include "cli/farm/follow.h"
#include "cli/farm/local_farm.h"
#include "cli/farm/submission.h"
#include "cli/screen/profile.h"
#include "common/base/log.h"
#include "worker/denoiser.h"

typedef struct RenderOptions {
    JobOptions job;
    DeviceOptions devices;
    bool json;
} RenderOptions;

static const Field OPTIONS[] = {JSON_OPTION(RenderOptions), {0}};

/* The same scenes, settings, renderer and devices give the same token, and so the same folder and job. */
static Hash token_of(const Job *job, const DeviceOptions *devices) {
    size_t size;
    uint8_t *description = job_encode(job, &size);
    Hash described = hash_of(description, size);
    char *text = string_format("%s %s %d %s", hash_text(&described).text, renderer_version(),
                               devices->renderer.megakernel, devices->selection ? devices->selection : "");
    Hash token = hash_of(text, strlen(text));
    free(text);
    free(description);
    return token;
}

static void report(const RenderOptions *options, const LocalFarm *local, json_t *status) {
    if (options->devices.renderer.profile)
        json_object_set_new(status, "profile", profile_report(local_farm_worker(local)));
    if (options->json)
        json_print(status);
}

static bool render(const RenderOptions *options, Plan *plan, Error *error) {
    Following following = {.plan = plan, .token = token_of(plan->job, &options->devices)};
    LocalFarm *local = local_farm_start(&following.token, &options->devices, error);
    if (!local)
        return false;
    if (local_farm_is_resumed(local))
        log_info("Resuming an interrupted render.");
    Farm *farm = local_farm_client(local);
    following.job = job_submit(farm, plan, &following.token, error);
    following.order =
        &(DeliveryOrder){&farm->key,      following.job,        plan->job,
                         following.token, &options->job.output, .overwrite = !local_farm_is_resumed(local)};
    bool done = following.job && job_follow(farm, &following, error);
    if (!done && following.bad_input && plan->scene_count == 1)
        error->kind = ERROR_INPUT;
    if (!done && following.job && !following.ended)
        log_info("What has been rendered is kept for a week: the same command goes on from there.");

    local_farm_stop(local, error);
    if (following.ended)
        report(options, local, following.status);
    json_decref(following.status);
    local_farm_free(local, !following.ended);
    return done;
}

static bool run(const Arguments *arguments, Error *error) {
    RenderOptions *options = arguments->options;
    if (options->job.plan.settings.denoise && !denoiser_available(error)) {
        error->kind = ERROR_INPUT;
        return error_prefix(error, "--denoise");
    }
    Plan *plan = job_prepare(arguments, &options->job, true, error);
    bool done = plan && render(options, plan, error);
    plan_free(plan);
    return done;
}

const Command RENDER_COMMAND = {
    .name = "render",
    .operands = "SCENE...",
    .summary = "Render on this machine, with no set-up",
    .description =
        "A scene is a glTF, GLB, OBJ, FBX, PLY, STL or Blender file, and @FILE names a list of them. An "
        "interrupted render goes on from where it was when it is run again.",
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
