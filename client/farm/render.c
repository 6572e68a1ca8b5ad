/* sheaf_render: one job on a local farm whose folder is named after that job, so that it can be resumed. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client/cancel.h"
#include "client/farm/follow.h"
#include "client/farm/profile.h"
#include "client/farm/submission.h"
#include "client/options.h"
#include "client/plan/planner.h"
#include "common/base/log.h"
#include "common/net/status_json.h"
#include "worker/denoiser.h"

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
    bool going =
        status && (!state_is(status, "failed") || sheaf_job_steer(job, SHEAF_ACTION_RETRY, 0, error));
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
    bool done = retry_if_failed(job, error) && job_follow(job, &order, observer, error);
    if (!done && job->bad_input && plan->scene_count == 1)
        error->kind = ERROR_INPUT;
    return done;
}

static bool render_plan(SheafPlan *plan, const SheafCancel *cancel, const SheafObserver *observer,
                        char **status, Error *error) {
    const DeviceOptions *devices = &plan->options->devices;
    Hash renderer = renderer_of(devices), command = command_of(plan->options);
    Hash token = token_of(plan->job, &renderer);
    SheafFarm *farm = farm_start_local(&token, devices, cancel, error);
    if (!farm)
        return false;
    bool resumes = local_farm_set_command(farm->local, &command) || local_farm_is_resumed(farm->local);
    if (resumes)
        log_info("Resuming an unfinished render.");
    SheafJob *job = farm_submit(farm, plan, &token, observer, error);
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

bool sheaf_render(const SheafOptions *options, const SheafCancel *cancel, const SheafObserver *observer,
                  char **status, SheafError *error) {
    if (status)
        *status = NULL;
    if (options->plan.settings.denoise && !denoiser_available(error)) {
        error->kind = ERROR_INPUT;
        return error_prefix(error, "--denoise");
    }
    SheafPlan *plan = sheaf_options_check_output(options, error) ? plan_new(options, cancel, error) : NULL;
    bool done = plan && render_plan(plan, cancel, observer, status, error);
    sheaf_plan_free(plan);
    return done;
}
