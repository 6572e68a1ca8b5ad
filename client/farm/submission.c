#include "client/farm/submission.h"

#include <inttypes.h>
#include <sodium.h>

#include "client/cancel.h"
#include "client/farm/observer.h"
#include "client/farm/readiness.h"
#include "client/plan/plan_export.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/units.h"

typedef struct Sender {
    SheafJob *job;
    SheafObserver observer;
    double last_told;
} Sender;

static bool read_asset(void *sender, const Hash *hash, Bytes *bytes, Error *error) {
    return plan_assets_read(((Sender *)sender)->job->plan->assets, hash, bytes, error);
}

static void count_bytes_sent(void *context, size_t bytes) {
    Sender *sender = context;
    sender->job->bytes_sent += bytes;
    if (sender->observer.sent && clock_seconds() - sender->last_told >= sender->observer.interval) {
        sender->last_told = clock_seconds();
        sender->observer.sent(sender->observer.context, sender->job->bytes_sent);
    }
}

/* As client_submit. */
static bool send_plan(SheafJob *job, JobRef *ref, SubmitOrder order, const SheafObserver *observer,
                      Error *error) {
    Sender sender = {job, observer_or_default(observer), clock_seconds()};
    bool sent = client_submit(job->farm->connection, job->plan->job, order,
                              &(AssetSource){read_asset, count_bytes_sent, &sender}, ref, error);
    plan_assets_release(job->plan->assets);
    if (!sent)
        cancel_check(job->farm->cancel, error);
    return sent;
}

static SheafJob *begin_job(SheafFarm *farm, SheafPlan *plan, const Hash *token, SubmitOrder order,
                           const SheafObserver *observer, Error *error) {
    SheafJob *job = job_handle_new(farm, (JobRef){.token = *token}, plan);
    job->precedes_export = plan->job->snapshots_to_come;
    job->has_more_to_send = job->precedes_export || (order == SUBMIT_EARLY && plan->job->milestones.count);
    job->sent = job_extent(plan->job);
    job->known_frames = job_frames_supplied(plan->job, job->sent.assets);
    if (send_plan(job, &job->ref, order, observer, error))
        return job;
    sheaf_job_free(job);
    return NULL;
}

SheafJob *farm_submit(SheafFarm *farm, SheafPlan *plan, const Hash *token, const SheafObserver *observer,
                      Error *error) {
    return begin_job(farm, plan, token, SUBMIT_LAST, observer, error);
}

bool farm_resend_assets(SheafJob *job, const SheafObserver *observer, Error *error) {
    return send_plan(job, &(JobRef){.token = job->ref.token}, SUBMIT_LAST, observer, error);
}

/* Sends one extension from each of the plan's milestones to the next. */
static bool send_snapshots(SheafJob *job, Connection *connection, const SheafCancel *cancel,
                           const AssetSource *assets, Error *error) {
    const Job *description = job->plan->job;
    for (size_t passed = 0; job->sent.frames < description->snapshots.count;) {
        if (job->sent.frames == job_extent(description).frames &&
            !plan_take_exported(job->plan, cancel, error))
            return false;
        job->known_frames = job_frames_supplied(description, description->assets.count);
        const Milestone *milestones = description->milestones.items;
        while (passed < description->milestones.count && milestones[passed].frames <= job->sent.frames)
            passed++;
        Milestone end = passed < description->milestones.count ? milestones[passed] : job_extent(description);
        Extension extension = job_extension_between(description, job->sent, end);
        if (!client_extend(connection, &job->ref, &extension, assets, error))
            return false;
        job->sent = end;
    }
    return true;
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

/* The job keeps the frames that it has. After an interruption it waits for the others, and else they fail. */
static void leave_export(SheafJob *job, Connection *connection, Error *error) {
    bool has_id = !job->farm->local; /* those of a local farm mean nothing to its user */
    if (error->kind == ERROR_UNREACHABLE || !cancel_check(job->farm->cancel, error)) {
        if (has_id)
            log_info("Job %" PRIu64
                     " stays on the farm without its later frames: the same command sends them.",
                     job->ref.id);
    } else if (error->kind != ERROR_CANCELLED) {
        Message request = {MESSAGE_FAIL_EXPORT, .fail_export = {job->ref.id, job->ref.token, error->message}};
        Message *answer = client_ask(connection, &request, MESSAGE_DONE, &(Error){0});
        job->is_cut_short = answer;
        message_free(answer);
        if (has_id)
            error_prefix(error, "job %" PRIu64 " stops after %s", job->ref.id,
                         figure_of(job->sent.frames, "frame").text);
    }
}

bool farm_send_rest(SheafJob *job, Connection *connection, const SheafCancel *cancel,
                    const SheafObserver *observer, Error *error) {
    Sender sender = {job, observer_or_default(observer), clock_seconds()};
    AssetSource assets = {read_asset, count_bytes_sent, &sender};
    job->is_cut_short = false;
    job->has_more_to_send = !send_snapshots(job, connection, cancel, &assets, error) ||
                            !client_upload_rest(connection, &job->ref, &assets, error);
    plan_assets_release(job->plan->assets);
    if (!job->has_more_to_send)
        return true;
    cancel_check(cancel, error);
    if (job->precedes_export)
        leave_export(job, connection, error);
    else
        withdraw_job(job->farm, &job->ref, error->kind);
    return false;
}

/* The same options and files give the same origin, by which the farm finds the job that they have begun. */
static void set_origin(SheafPlan *plan) {
    size_t size;
    plan->job->origin = plan->files_stamp;
    uint8_t *description = job_encode(plan->job, &size);
    plan->job->origin = hash_of(description, size);
    free(description);
}

SheafJob *sheaf_farm_begin_submit(SheafFarm *self, SheafPlan *plan, const SheafObserver *observer,
                                  SheafError *error) {
    if (!readiness_check(self, plan, error))
        return NULL;
    if (plan->job->snapshots_to_come)
        set_origin(plan);
    Hash token;
    randombytes_buf(&token, sizeof token);
    SheafJob *job = begin_job(self, plan, &token, SUBMIT_EARLY, observer, error);
    plan->job->origin = (Hash){0};
    if (job && !hash_equal(&job->ref.token, &token))
        log_info("Resuming the job that this command has begun before.");
    return job;
}

SheafJob *sheaf_farm_submit(SheafFarm *self, SheafPlan *plan, const SheafObserver *observer,
                            SheafError *error) {
    SheafJob *job = sheaf_farm_begin_submit(self, plan, observer, error);
    if (!job || !job->has_more_to_send ||
        farm_send_rest(job, self->connection, self->cancel, observer, error))
        return job;
    sheaf_job_free(job);
    return NULL;
}
