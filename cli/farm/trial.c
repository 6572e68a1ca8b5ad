#include "cli/farm/trial.h"

#include <math.h>
#include <sodium.h>

#include "cli/screen/profile.h"
#include "cli/screen/status_json.h"
#include "client/farm/follow.h"
#include "client/farm/submission.h"
#include "common/base/embedded.h"
#include "common/base/file.h"

#define SCENE_FILE "harvest.glb"

/* The next render aims this far past the time wanted, and takes at most so many times the samples. */
#define OVERSHOOT 1.3
#define MOST_GROWTH 32.0

static Plan *plan_scene(const char *folder, const Trial *trial, Error *error) {
    Bytes scene = embedded_file("examples/" SCENE_FILE);
    char *path = string_format("%s/" SCENE_FILE, folder);
    Arguments arguments = {.operands = {(const char *[]){path}, 1, 1},
                           .given = {&(GivenOption){.name = "size"}, 1, 1}};
    PlanOptions options = {.settings = settings_default()};
    options.settings.width = trial->width;
    options.settings.height = trial->height;
    options.settings.samples = 1;
    Plan *plan = file_replace(path, scene.data, scene.size, 0600, error)
                     ? plan_new(&arguments, &options, error)
                     : NULL;
    free(path);
    return plan;
}

static bool check_picture(Farm *farm, uint64_t job, Error *error) {
    FetchedFrame frame;
    if (!client_fetch_frame(farm->connection, &(OpenFrameMessage){.job = job}, &frame, error))
        return false;
    const FloatImage *image = &frame.image;
    double green = 0;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        green += image->pixels[i * image->channels + 1];
    free(image->pixels);
    return green > 0 || error_set(error, ERROR_DEVICE, "the picture came out black");
}

static json_t *render_once(Farm *farm, Plan *plan, Error *error) {
    Following following = {.plan = plan, .quiet = true};
    randombytes_buf(&following.token, sizeof following.token);
    following.job = job_submit(farm, plan, &following.token, error);
    if (following.job && job_follow(farm, &following, error) && check_picture(farm, following.job, error))
        return following.status;
    json_decref(following.status);
    return NULL;
}

/* A driver may compile again at the first launch, so the first render is never the one that is measured. */
static json_t *render_until_long_enough(Farm *farm, Plan *plan, double seconds, Error *error) {
    uint32_t *samples = &plan->job->settings.samples;
    for (bool warm = seconds == 0;; warm = true) {
        json_t *job = render_once(farm, plan, error);
        double taken = number_at(job, "sampling_s");
        if (!job || (warm && taken >= seconds) || *samples == FRAME_MAX_SAMPLES)
            return job;
        json_decref(job);
        *samples = (uint32_t)fmin(ceil(*samples * fmin(OVERSHOOT * seconds / taken, MOST_GROWTH)),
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
    LocalFarm *local = local_farm_start(&identity, &one, error);
    if (!local)
        return NULL;
    Plan *plan = plan_scene(local_farm_folder(local), trial, error);
    json_t *job =
        plan ? render_until_long_enough(local_farm_client(local), plan, trial->seconds, error) : NULL;
    local_farm_stop(local, error);
    if (job && options->renderer.profile)
        json_decref(profile_report(local_farm_worker(local)));
    local_farm_free(local, false);
    plan_free(plan);
    return job;
}
