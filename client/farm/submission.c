#include "client/farm/submission.h"

#include <inttypes.h>
#include <sodium.h>

#include "client/cancel.h"
#include "client/farm/observer.h"
#include "client/farm/readiness.h"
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

/* As client_submit. */
static bool send_plan(SheafFarm *farm, SheafPlan *plan, JobRef *job, SubmitOrder order,
                      const SheafObserver *observer, Error *error) {
    Sender sender = {plan, observer_or_default(observer), clock_seconds()};
    bool sent = client_submit(farm->connection, plan->job, &job->token, order,
                              &(AssetSource){read_asset, tell_bytes_sent, &sender}, &job->id, error);
    plan_assets_release(plan->assets);
    if (!sent)
        cancel_check(farm->cancel, error);
    return sent;
}

SheafJob *farm_submit(SheafFarm *farm, SheafPlan *plan, const Hash *token, const SheafObserver *observer,
                      Error *error) {
    JobRef job = {.token = *token};
    return send_plan(farm, plan, &job, SUBMIT_LAST, observer, error) ? job_handle_new(farm, job, plan) : NULL;
}

bool farm_resend_assets(SheafJob *job, const SheafObserver *observer, Error *error) {
    return send_plan(job->farm, job->plan, &(JobRef){.token = job->ref.token}, SUBMIT_LAST, observer, error);
}

/* Takes back a job whose upload has failed. What was sent stays for the next attempt, unless the farm's disk
 * was the cause. The connection is a new one, which neither waits for an absent farm nor ends on the caller's
 * cancellation. */
static void withdraw_job(SheafFarm *farm, const JobRef *job, ErrorKind cause) {
    Connection *connection = farm_connect(&farm->key, PATIENCE_NONE, PATIENCE_NONE, NULL);
    Message request = {
        MESSAGE_CONTROL,
        .control = {job->id, cause == ERROR_DISK ? ACTION_REMOVE : ACTION_WITHDRAW, .token = job->token}};
    Error error;
    Message *answer = client_ask(connection, &request, MESSAGE_DONE, &error);
    if (!answer && error.kind != ERROR_INPUT) /* which says that the job is gone already */
        log_warning("job %" PRIu64 " lacks some of its files, and could not be taken back: remove it (%s)",
                    job->id, error.message);
    message_free(answer);
    connection_free(connection);
}

SheafJob *sheaf_farm_submit(SheafFarm *self, SheafPlan *plan, const SheafObserver *observer,
                            SheafError *error) {
    if (!readiness_check(self, plan, error))
        return NULL;
    JobRef job = {0};
    randombytes_buf(&job.token, sizeof job.token);
    if (send_plan(self, plan, &job, SUBMIT_EARLY, observer, error))
        return job_handle_new(self, job, plan);
    if (job.id)
        withdraw_job(self, &job, error->kind);
    return NULL;
}
