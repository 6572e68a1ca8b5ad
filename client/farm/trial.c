#include "client/farm/trial.h"

#include <math.h>
#include <sodium.h>

#include "client/cancel.h"
#include "client/farm/farm.h"
#include "client/farm/profile.h"
#include "client/plan/planner.h"
#include "common/base/embedded.h"
#include "common/base/file.h"
#include "common/net/status_json.h"

#define SCENE_FILE "harvest.glb"

/* The next render aims this far past the time wanted, so that it seldom falls just short. Its samples grow by
 * a limited factor, since the time of a very short render says little. */
#define OVERSHOOT 1.3
#define MAX_GROWTH 32.0

static SheafPlan *plan_scene(const char *folder, const Trial *trial, Error *error) {
    Bytes scene = embedded_file("examples/" SCENE_FILE);
    char *path = string_format("%s/" SCENE_FILE, folder);
    char *size = string_format("%ux%u", trial->width, trial->height);
    SheafOptions *options = sheaf_options_new();
    sheaf_options_add_scene(options, path);
    bool ready = sheaf_options_set(options, "size", size, error) &&
                 sheaf_options_set(options, "samples", "1", error) &&
                 file_replace(path, scene.data, scene.size, 0600, error);
    SheafPlan *plan = ready ? plan_new(options, trial->cancel, error) : NULL;
    sheaf_options_free(options);
    free(size);
    free(path);
    return plan;
}

static bool check_picture(SheafJob *job, Error *error) {
    SheafImage image;
    if (!sheaf_job_read_frame(job, 0, &image, error))
        return false;
    double green = 0;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        green += image.pixels[i * image.channels + 1];
    free(image.pixels);
    return green > 0 || error_set(error, ERROR_DEVICE, "the picture came out black");
}

static json_t *render_once(SheafFarm *farm, SheafPlan *plan, const Trial *trial, Error *error) {
    SheafJob *job = sheaf_farm_submit(farm, plan, trial->observer, error);
    bool done = job && sheaf_job_wait(job, trial->observer, error) && check_picture(job, error);
    json_t *status = done ? status_parse(sheaf_job_last_status(job)) : NULL;
    sheaf_job_free(job);
    return status;
}

/* A driver may compile again at the first launch, so the first render is never the one that is measured. */
static json_t *render_until_long_enough(SheafFarm *farm, SheafPlan *plan, const Trial *trial, Error *error) {
    uint32_t *samples = &plan->job->settings.samples;
    for (bool warm = trial->seconds == 0;; warm = true) {
        json_t *status = render_once(farm, plan, trial, error);
        double taken = number_at(status, "sampling_s");
        if (!status || (warm && taken >= trial->seconds) || *samples == FRAME_MAX_SAMPLES)
            return status;
        json_decref(status);
        *samples = (uint32_t)fmin(ceil(*samples * fmin(OVERSHOOT * trial->seconds / taken, MAX_GROWTH)),
                                  FRAME_MAX_SAMPLES);
    }
}

json_t *trial_render(const DeviceInfo *device, const DeviceOptions *options, const Trial *trial,
                     Error *error) {
    ValueText index = numbers_format(&(double){device->index}, 1, ',');
    DeviceOptions one = *options;
    one.selection = index.text;
    Hash identity;
    randombytes_buf(&identity, sizeof identity);
    SheafFarm *farm = farm_start_local(&identity, &one, trial->cancel, error);
    if (!farm)
        return NULL;
    SheafPlan *plan = plan_scene(local_farm_folder(farm->local), trial, error);
    json_t *status = plan ? render_until_long_enough(farm, plan, trial, error) : NULL;
    farm_stop_local(farm);
    if (!status)
        cancel_check(farm->cancel, error); /* a worker's own error says more than its job's */
    else if (options->renderer.profile)
        json_object_set_new(status, "profile", profile_of(local_farm_worker(farm->local)));
    sheaf_farm_close(farm);
    sheaf_plan_free(plan);
    return status;
}
