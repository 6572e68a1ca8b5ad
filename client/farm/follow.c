#include "client/farm/follow.h"

#include <inttypes.h>
#include <sys/param.h>

#include "client/cancel.h"
#include "client/deliver/delivery.h"
#include "client/farm/feeder.h"
#include "client/farm/monitor.h"
#include "client/farm/observer.h"
#include "client/farm/submission.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/units.h"
#include "common/net/status_json.h"

typedef struct Follower {
    SheafJob *job;
    SheafObserver observer;
    SheafMonitor *monitor;
    Delivery *delivery; /* NULL where nothing is written */
    Feeder *feeder;     /* NULL unless the rest of the job is being sent */
    Error feed_failure; /* of no kind unless that has failed */
    bool has_waited;    /* the job was seen before it ended */
    double last_told;
} Follower;

DeliveryOrder delivery_order_of(const SheafJob *job, const Job *description, const OutputOptions *output) {
    return (DeliveryOrder){.key = &job->farm->key,
                           .cancel = job->farm->cancel,
                           .id = job->ref.id,
                           .job = description,
                           .token = job->ref.token,
                           .output = output};
}

static void tell_progress(Follower *self) {
    const SheafObserver *observer = &self->observer;
    if (clock_seconds() - self->last_told < observer->interval)
        return;
    self->last_told = clock_seconds();
    bool is_uploading = self->feeder && !self->job->precedes_export;
    if (is_uploading && observer->sent)
        observer->sent(observer->context, feeder_bytes_sent(self->feeder));
    else if (!is_uploading && observer->progress)
        observer->progress(observer->context, self->monitor);
}

static void tell_stored(const Follower *self) {
    if (self->observer.stored)
        self->observer.stored(self->observer.context, self->job->ref.id);
}

/* An upload is seen to its end, so that the job is whole whatever becomes of this call. An export may take
 * hours, and the same command can take it up again. */
static void end_feeder(Follower *self) {
    if (self->job->precedes_export)
        feeder_interrupt(self->feeder);
    Error failure;
    bool is_stored = feeder_end(self->feeder, &failure);
    self->feeder = NULL;
    if (is_stored)
        tell_stored(self);
    else
        self->feed_failure = failure;
}

/* Fails if the feeder has, unless the job will come to an end without the rest. */
static bool tend_feeder(Follower *self, bool job_has_ended, Error *error) {
    bool is_in_vain =
        job_has_ended && self->job->precedes_export && self->monitor->progress->progress.state != JOB_DONE;
    if (!is_in_vain && !feeder_wait(self->feeder, job_has_ended ? self->observer.interval : 0))
        return true;
    end_feeder(self);
    if (is_in_vain || !self->feed_failure.kind || self->job->is_cut_short)
        return true;
    *error = self->feed_failure;
    return false;
}

/* A job that is resumed has finished frames which its plan has not come to yet. */
static void offer_frames(Follower *self, const ProgressMessage *progress) {
    uint32_t known = self->job->precedes_export ? self->job->known_frames : UINT32_MAX;
    size_t count = 0;
    FrameRun *runs = NEW_ARRAY(FrameRun, progress->done.count);
    for (; count < progress->done.count && progress->done.items[count].first < known; count++) {
        FrameRun run = progress->done.items[count];
        runs[count] = (FrameRun){run.first, MIN(run.count, known - run.first)};
    }
    delivery_offer(self->delivery, runs, count, false);
    free(runs);
}

static bool begin_delivery(Follower *self, const DeliveryOrder *order, Error *error) {
    monitor_set_look(self->monitor, order->job, &order->output->encoding.look);
    self->delivery = delivery_new(order, &self->observer, error);
    return self->delivery && delivery_skip_existing(self->delivery, self->job->farm->connection, error);
}

/* In a farm that was made for one render, the scene is freed before the last frames are encoded, so that the
 * two never need memory at one time. A job that was done runs again if a frame then turns out to be lost. */
static bool tend_local_worker(const Follower *self, JobState state, Error *error) {
    LocalFarm *local = self->job->has_own_farm ? self->job->farm->local : NULL;
    if (local && state == JOB_DONE)
        local_farm_release_worker(local);
    return !local || job_state_is_final(state) || local_farm_ensure_worker(local, error);
}

static bool follow_to_end(Follower *self, Error *error) {
    SheafMonitor *monitor = self->monitor;
    double interval = self->observer.interval;
    for (bool ended = false;;) {
        if (!sheaf_monitor_refresh_job(monitor, ended ? 0 : interval, error))
            return false;
        if (!monitor->progress)
            continue;
        const ProgressMessage *progress = &monitor->progress->progress;
        ended = sheaf_monitor_job_has_ended(monitor);
        self->has_waited |= !ended;
        if (self->feeder && !tend_feeder(self, ended, error))
            return false;
        if (progress->wants_assets && self->job->plan && !self->feeder &&
            !farm_resend_assets(self->job, &self->observer, error))
            return false;
        if (self->delivery) {
            if (!tend_local_worker(self, progress->state, error))
                return false;
            offer_frames(self, progress);
            if (!delivery_collect(self->delivery, ended ? interval : 0, error))
                return false;
        }
        if (ended && !self->feeder && (!self->delivery || delivery_is_complete(self->delivery)))
            return true;
        tell_progress(self);
    }
}

/* Whoever fetches a job after cancelling its refinement gets what they ask for. Whoever was waiting for the
 * refinement does not. */
static bool check_outcome(const Follower *self, JobState state, const json_t *status, Error *error) {
    uint64_t id = self->job->ref.id, delivered = self->delivery ? delivery_count(self->delivery) : 0,
             done = count_at(status, "frames_done");
    if (delivered > done)
        log_info("Job %" PRIu64 " was not refined to the end: %s with the earlier samples.", id,
                 figure_of(delivered - done, "frame").text);
    if (state == JOB_CANCELLED && !self->has_waited && delivered == count_at(status, "frames"))
        return true;
    if (state == JOB_CANCELLED)
        return error_set(error, ERROR_CANCELLED, "job %" PRIu64 " was cancelled", id);
    if (state == JOB_DONE)
        return true;
    if (done || json_array_size(json_object_get(status, "failures")) > 1)
        sheaf_monitor_log_failures(self->monitor);
    error_set(error, ERROR_FAILED, "%s", text_at(status, "reason"));
    /* The ids of a local farm mean nothing to its user. */
    return !self->job->farm->local && error_prefix(error, "job %" PRIu64 " failed", id);
}

/* Once the job has ended and its frames have been fetched. */
static bool finish(Follower *self, Error *error) {
    SheafJob *job = self->job;
    JobState state = self->monitor->progress->progress.state;
    job->bad_input = self->monitor->progress->progress.bad_input;
    if (self->observer.ended)
        self->observer.ended(self->observer.context, self->monitor);
    job->ended = !self->delivery || delivery_finish(self->delivery, error);
    json_t *status = status_parse(job->last_status);
    bool done = job->ended && check_outcome(self, state, status, error);
    json_decref(status);
    return done;
}

/* A thread of the delivery may meet a job's removal before the monitor does. */
static void explain_failure(Follower *self, Error *error) {
    SheafJob *job = self->job;
    if (cancel_check(job->farm->cancel, error) && error->kind == ERROR_INPUT && !self->monitor->job_is_gone)
        sheaf_monitor_refresh_job(self->monitor, 0, &(Error){0});
    if (!self->monitor->job_is_gone)
        return;
    error->kind = ERROR_FAILED;
    job->ended = true;
    free(job->last_status);
    job->last_status = NULL;
}

bool job_follow(SheafJob *job, const DeliveryOrder *order, const SheafObserver *observer, Error *error) {
    Follower self = {job, observer_or_default(observer), sheaf_monitor_new(job->farm, job),
                     .last_told = clock_seconds()};
    sheaf_monitor_set_patience(self.monitor, PATIENCE_LATER);
    job->ended = job->bad_input = false;
    if (!job->has_more_to_send)
        tell_stored(&self);
    bool is_ready = !order || begin_delivery(&self, order, error);
    if (job->has_more_to_send)
        self.feeder = feeder_start(job);
    bool followed = is_ready && follow_to_end(&self, error);
    if (self.feeder)
        end_feeder(&self);
    free(job->last_status);
    job->last_status = self.monitor->job_status ? string_copy(self.monitor->job_status) : NULL;
    bool done = followed && finish(&self, error);
    if (!followed)
        explain_failure(&self, error);
    /* Whatever else has gone wrong follows from it, unless the feeder was only interrupted. */
    if (self.feed_failure.kind && (done || self.feed_failure.kind != ERROR_CANCELLED)) {
        *error = self.feed_failure;
        done = false;
    }
    delivery_free(self.delivery);
    sheaf_monitor_free(self.monitor);
    return done;
}

bool sheaf_job_wait(SheafJob *self, const SheafObserver *observer, SheafError *error) {
    return job_follow(self, NULL, observer, error);
}
