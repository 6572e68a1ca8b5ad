/* sheaf_render: one job on a local farm whose folder is named after that job, so that it can be resumed. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client/cancel.h"
#include "client/farm/follow.h"
#include "client/farm/profile.h"
#include "client/farm/submission.h"
#include "client/options.h"
#include "client/plan/engine_choice.h"
#include "client/plan/plan_export.h"
#include "client/plan/planner.h"
#include "common/base/log.h"
#include "common/blender/launch.h"
#include "common/net/status_json.h"
#include "worker/denoiser.h"

/* Takes the text. */
static Hash hash_of_text(char *text) {
    Hash hash = hash_of(text, strlen(text));
    free(text);
    return hash;
}

/* All that decides a frame's pixels, besides its description, which has the version of a Blender. */
static Hash renderer_of(const DeviceOptions *devices) {
    return hash_of_text(string_format("%s %d %s", renderer_version(), devices->renderer.megakernel,
                                      devices->selection ? devices->selection : ""));
}

/* The same scenes, settings, renderer and devices give the same token, and so the same folder and job. Of a
 * scene whose export goes on, only the first frame counts. */
static Hash token_of(const Job *job, const Hash *renderer) {
    size_t size;
    uint8_t *description = job_encode(job, &size);
    Hash parts[] = {hash_of(description, size), *renderer};
    free(description);
    return hash_of(parts, sizeof parts);
}

/* The same for the same options in the same folder, whatever the scenes hold by now. */
static Hash command_of(const SheafOptions *options) {
    char *text, *folder = getcwd(NULL, 0);
    size_t size;
    FILE *words = open_memstream(&text, &size);
    fprintf(words, "%s\n", folder ? folder : "");
    for (size_t i = 0; i < options->scenes.count; i++)
        fprintf(words, "%s\n", options->scenes.items[i]);
    for (size_t i = 0; i < options->assignments.count; i++)
        fprintf(words, "--%s %s\n", options->assignments.items[i].name, options->assignments.items[i].value);
    fclose(words);
    free(folder);
    return hash_of_text(text);
}

static bool retry_if_failed(SheafJob *job, Error *error) {
    json_t *status = job_status_json(job, error);
    bool has_failed =
        state_is(status, "failed") || (job->precedes_export && count_at(status, "frames_failed"));
    bool going = status && (!has_failed || sheaf_job_steer(job, SHEAF_ACTION_RETRY, 0, error));
    json_decref(status);
    return going;
}

/* After a failure: keeps the folder if the same command can go on from it. `job` may be NULL. */
static void keep_work(SheafFarm *farm, SheafJob *job) {
    json_t *status = job && job->ended ? status_parse(job->last_status) : NULL;
    /* Only scenes that were left out are to come, and the files show the rest, so the copies of the scenes
     * go. */
    if (status && count_at(status, "frames_done") == count_at(status, "frames"))
        sheaf_job_steer(job, SHEAF_ACTION_REMOVE, 0, &(Error){0});
    if (!status || number_at(status, "progress") > 0) {
        local_farm_keep_folder(farm->local);
        if (job)
            log_info("What has been rendered is kept for a week: the same command goes on from there.");
    }
    json_decref(status);
}

/* Once the farm has stopped. */
static char *final_status(const SheafJob *job, bool with_profile) {
    json_t *status = status_parse(job->last_status);
    if (status && with_profile)
        json_object_set_new(status, "profile", profile_of(local_farm_worker(job->farm->local)));
    char *text = json_dumps(status, JSON_COMPACT);
    json_decref(status);
    return text;
}

static bool render_job(SheafJob *job, const Hash *renderer, bool resumes, const SheafObserver *observer,
                       Error *error) {
    const SheafPlan *plan = job->plan;
    DeliveryOrder order = delivery_order_of(job, plan->job, &plan->options->output);
    order.overwrite = !resumes;
    order.local_renderer = renderer;
    job->has_own_farm = true;
    bool done = retry_if_failed(job, error) && job_follow(job, &order, observer, error);
    if (!done && job->bad_input && plan->scene_count == 1)
        error->kind = ERROR_INPUT;
    return done;
}

/* Takes the job that an earlier run has left, and gives the one to go on with. Only a frame's root tells
 * whether its file is there already, and whether that job is still of this scene, so the export comes first.
 */
static SheafJob *resume_after_export(SheafJob *job, const SheafObserver *observer, Error *error) {
    SheafFarm *farm = job->farm;
    SheafPlan *plan = job->plan;
    /* A failed export is met again when the frames before it have been sent. */
    while (plan->job->snapshots_to_come && plan_take_exported(plan, farm->cancel, error))
        continue;
    Job *earlier =
        cancel_check(farm->cancel, error) ? farm_describe_job(farm->connection, &job->ref, error) : NULL;
    Extension exported = job_extension_between(plan->job, (Milestone){0}, job_extent(plan->job));
    bool is_same = earlier && job_check_extension(earlier, &exported, &(Error){0});
    bool is_removed = earlier && !is_same && sheaf_job_steer(job, SHEAF_ACTION_REMOVE, 0, error);
    job_free(earlier);
    job->known_frames = job_frames_supplied(plan->job, plan->job->assets.count);
    if (is_same)
        return job;
    Hash token = job->ref.token;
    sheaf_job_free(job);
    return is_removed ? farm_submit(farm, plan, &token, observer, error) : NULL;
}

static bool render_plan(SheafPlan *plan, const SheafCancel *cancel, const SheafObserver *observer,
                        char **status, Error *error) {
    DeviceOptions *devices = &plan->options->devices;
    devices->engine = plan->job->settings.engine;
    devices->composites = plan->job->composited_series;
    devices->allow_scripts = plan->job->settings.blender.scripts;
    Hash renderer = renderer_of(devices), command = command_of(plan->options);
    Hash token = token_of(plan->job, &renderer);
    SheafFarm *farm = farm_start_local(&token, devices, cancel, error);
    if (!farm)
        return false;
    bool resumes = local_farm_set_command(farm->local, &command) || local_farm_is_resumed(farm->local);
    if (resumes)
        log_info("Resuming an unfinished render.");
    SheafJob *job = farm_submit(farm, plan, &token, observer, error);
    if (job && job->precedes_export && resumes)
        job = resume_after_export(job, observer, error);
    bool done = job && render_job(job, &renderer, resumes, observer, error);
    if (!done)
        keep_work(farm, job);

    farm_stop_local(farm);
    if (done)
        local_farm_forget_earlier_runs(farm->local);
    else
        cancel_check(farm->cancel, error); /* a worker's own error says more than its job's */
    if (status && job && job->ended)
        *status = final_status(job, devices->renderer.profile);
    sheaf_job_free(job);
    sheaf_farm_close(farm);
    return done;
}

static bool check_blender_version(const SheafPlan *plan, Error *error) {
    BlenderVersion wanted = plan->job->settings.blender.version;
    ValueText here = blender_version_text(plan->local_blender);
    return !wanted.major ||
           (wanted.major == plan->local_blender.major && wanted.minor == plan->local_blender.minor) ||
           error_set(error, ERROR_INPUT,
                     "--blender-version is %s, but the Blender here is %s: set SHEAF_BLENDER to the other",
                     blender_version_text(wanted).text, here.text);
}

static SheafPlan *plan_for_cycles(const SheafOptions *options, const SheafCancel *cancel, Error *error) {
    log_info("The file is set to denoise, and only Blender can do that here.");
    SheafOptions *for_cycles = options_copy(options);
    SheafPlan *plan =
        sheaf_options_set(for_cycles, "engine", "cycles", error) ? plan_new(for_cycles, cancel, error) : NULL;
    sheaf_options_free(for_cycles);
    return plan;
}

static bool can_denoise_here(Error *error) {
    denoiser_borrow_from(blender_local_program());
    return denoiser_available(error);
}

/* A plan that this machine can render. */
static SheafPlan *plan_here(const SheafOptions *options, const SheafCancel *cancel, Error *error) {
    SheafPlan *plan = plan_new(options, cancel, error);
    if (!plan)
        return NULL;
    if (job_uses_blender(plan->job) && !check_blender_version(plan, error)) {
        sheaf_plan_free(plan);
        return NULL;
    }
    if (!job_needs_denoiser(plan->job) || can_denoise_here(error))
        return plan;
    bool file_denoises = !sheaf_options_is_set(options, "denoise");
    if (file_denoises && options->plan.source.engine == ENGINE_SHEAF) {
        engine_drop_denoiser(plan->job);
        return plan;
    }
    error->kind = ERROR_INPUT;
    error_prefix(error, "--denoise");
    sheaf_plan_free(plan);
    return file_denoises ? plan_for_cycles(options, cancel, error) : NULL;
}

bool sheaf_render(const SheafOptions *options, const SheafCancel *cancel, const SheafObserver *observer,
                  char **status, SheafError *error) {
    if (status)
        *status = NULL;
    SheafPlan *plan = sheaf_options_check_output(options, error) ? plan_here(options, cancel, error) : NULL;
    bool done = plan && render_plan(plan, cancel, observer, status, error);
    sheaf_plan_free(plan);
    return done;
}
