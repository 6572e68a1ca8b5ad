#include "client/farm/readiness.h"

#include "client/options.h"
#include "client/plan/engine_choice.h"
#include "client/plan/plan.h"
#include "common/base/log.h"

#define BLENDER_WAYS_ON                                                                                    \
    "Start a worker with --blender PROGRAM%s, or give --engine sheaf to render without what only Blender " \
    "can"

static bool asks_for_sheaf(const SheafPlan *plan) {
    return plan->options->plan.source.engine == ENGINE_SHEAF;
}

static bool check_blender(SheafFarm *farm, SheafPlan *plan, Error *error) {
    const Job *job = plan->job;
    const BlenderNeeds *needs = &job->settings.blender;
    Word tags[JOB_MAX_TAGS];
    for (size_t i = 0; i < job->tags.count; i++)
        tags[i] = (Word){job->tags.items[i].text};
    Message request = {MESSAGE_FIND_BLENDER, .find_blender = {job->settings.engine,
                                                              needs->version.major,
                                                              needs->version.minor,
                                                              needs->scripts,
                                                              {tags, job->tags.count}}};
    Message *answer = farm_ask(farm, &request, MESSAGE_BLENDER_FOUND, error);
    if (!answer)
        return false;
    const char *lack = answer->blender_found.lack, *scripts = needs->scripts ? " --allow-scripts" : "";
    bool refused = *lack && answer->blender_found.workers && !plan->options->job.queue;
    if (refused && asks_for_sheaf(plan))
        engine_drop_compositor(plan->job);
    else if (refused)
        error_set(error, ERROR_FAILED,
                  "the job %s. " BLENDER_WAYS_ON
                  ". --blender-version asks for another version, and with --queue the job waits",
                  lack, scripts);
    else if (*lack)
        log_warning("the job %s, so it will wait. " BLENDER_WAYS_ON, lack, scripts);
    message_free(answer);
    return !refused || asks_for_sheaf(plan);
}

static bool check_denoiser(SheafFarm *farm, SheafPlan *plan, Error *error) {
    json_t *status = farm_ask_json(farm, &(Message){.type = MESSAGE_STATUS}, error), *worker;
    if (!status)
        return false;
    bool possible = false;
    size_t workers;
    json_array_foreach(json_object_get(status, "workers"), workers, worker) {
        possible |= json_is_true(json_object_get(worker, "can_denoise"));
    }
    json_decref(status);
    const SheafOptions *options = plan->options;
    if (possible)
        return true;
    if (!workers || options->job.queue || sheaf_options_is_set(options, "denoise"))
        log_warning("no worker can denoise, so the job will wait for one that has Open Image Denoise 2. "
                    "Start a worker with --blender PROGRAM; or install it there (conda-forge has "
                    "openimagedenoise) and set SHEAF_DENOISER to its lib/libOpenImageDenoise.so.2");
    else if (asks_for_sheaf(plan))
        engine_drop_denoiser(plan->job);
    else
        return error_set(error, ERROR_FAILED,
                         "the file is set to denoise, and no worker can. Start a worker with --blender "
                         "PROGRAM, or give --engine sheaf or --denoise=false to render without that. With "
                         "--queue the job waits for such a worker");
    return true;
}

/* No worker joins a local farm, so a job that lacks anything else there fails, and says why. */
static bool check_local(const SheafFarm *farm, SheafPlan *plan, Error *error) {
    Engine engine = plan->job->settings.engine;
    if (engine != farm->local_engine)
        return error_set(error, ERROR_INPUT, "the job needs the engine %s, and this farm was started for %s",
                         engine_name(engine), engine_name(farm->local_engine));
    if (!plan->job->composited_series || farm->local_composites)
        return true;
    if (!asks_for_sheaf(plan))
        return error_set(error, ERROR_INPUT, "the job needs Blender to composite, and this farm has none");
    engine_drop_compositor(plan->job);
    return true;
}

bool readiness_check(SheafFarm *farm, SheafPlan *plan, Error *error) {
    if (farm->local)
        return check_local(farm, plan, error);
    return (!job_uses_blender(plan->job) || check_blender(farm, plan, error)) &&
           (!job_needs_denoiser(plan->job) || check_denoiser(farm, plan, error));
}
