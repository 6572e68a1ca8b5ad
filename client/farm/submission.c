#include "client/farm/submission.h"

#include <sodium.h>

#include "client/cancel.h"
#include "client/farm/observer.h"
#include "client/plan/plan.h"
#include "common/base/clock.h"
#include "common/base/log.h"

typedef struct Sender {
    SheafPlan *plan;
    SheafObserver observer;
    double last_told;
} Sender;

static bool read_asset(void *sender, const Hash *hash, Bytes *bytes, Error *error) {
    return plan_assets_read(((Sender *)sender)->plan->assets, hash, bytes, error);
}

static void tell_bytes_sent(void *context, uint64_t bytes) {
    Sender *sender = context;
    if (sender->observer.sent && clock_seconds() - sender->last_told >= sender->observer.interval) {
        sender->last_told = clock_seconds();
        sender->observer.sent(sender->observer.context, bytes);
    }
}

/* Gives the job's id, or 0. */
static uint64_t send_plan(SheafFarm *farm, SheafPlan *plan, const Hash *token, const SheafObserver *observer,
                          Error *error) {
    Sender sender = {plan, observer_or_default(observer), clock_seconds()};
    uint64_t id = client_submit(farm->connection, plan->job, token,
                                &(AssetSource){read_asset, tell_bytes_sent, &sender}, error);
    plan_assets_release(plan->assets);
    if (!id)
        cancel_check(farm->cancel, error);
    return id;
}

SheafJob *farm_submit(SheafFarm *farm, SheafPlan *plan, const Hash *token, const SheafObserver *observer,
                      Error *error) {
    uint64_t id = send_plan(farm, plan, token, observer, error);
    return id ? job_handle_new(farm, (JobRef){id, *token}, plan) : NULL;
}

bool farm_resend_assets(SheafJob *job, const SheafObserver *observer, Error *error) {
    return send_plan(job->farm, job->plan, &job->ref.token, observer, error);
}

/* Only a warning, as a worker that can may yet join. */
static bool check_denoising(SheafFarm *farm, Error *error) {
    json_t *status = farm_ask_json(farm, &(Message){.type = MESSAGE_STATUS}, error), *worker;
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

SheafJob *sheaf_farm_submit(SheafFarm *self, SheafPlan *plan, const SheafObserver *observer,
                            SheafError *error) {
    /* No worker joins a local farm, so there the job fails, and says why. */
    if (plan->job->settings.denoise && !self->local && !check_denoising(self, error))
        return NULL;
    Hash token;
    randombytes_buf(&token, sizeof token);
    return farm_submit(self, plan, &token, observer, error);
}
