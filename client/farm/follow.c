#include "client/farm/follow.h"

#include <inttypes.h>

#include "cli/screen/live.h"
#include "cli/screen/status_json.h"
#include "cli/screen/units.h"
#include "client/farm/monitor.h"
#include "client/farm/submission.h"
#include "common/base/clock.h"
#include "common/base/log.h"

/* Where there is no terminal: between looks at the farm, and between plain progress lines. */
#define LOOK_SECONDS 1.0
#define LINE_SECONDS 5.0

typedef struct Follower {
    Monitor monitor;
    Delivery *delivery;
    bool interactive;
    bool has_waited; /* the job was seen before it ended */
    double interval, last_shown, last_line;
    double line_progress;
    Error note; /* the last one that was logged */
} Follower;

/* A log gets each new reason once, and a line of progress now and then. */
static void log_progress(Follower *self) {
    const StatusScreen *screen = &self->monitor.screen;
    const char *note = job_note(screen);
    if (*note && strncmp(note, self->note.message, sizeof self->note.message - 1) != 0) {
        log_info("%s: %s", text_at(screen->job, "name"), note);
        error_set(&self->note, ERROR_NONE, "%s", note);
    }

    double progress = number_at(screen->job, "progress");
    if (self->last_shown - self->last_line >= LINE_SECONDS && progress - self->line_progress >= 0.01) {
        screen_print(stderr, 1, job_line_draw, screen);
        self->last_line = self->last_shown;
        self->line_progress = progress;
    }
}

static bool show_progress(Follower *self, Error *error) {
    Monitor *monitor = &self->monitor;
    if (clock_seconds() - self->last_shown < self->interval || !monitor->screen.job)
        return true;
    self->last_shown = clock_seconds();
    if (!self->interactive) {
        if (!monitor_job_has_ended(monitor))
            log_progress(self);
        return true;
    }
    Terminal terminal = terminal_of(stderr);
    if (!monitor_refresh_farm(monitor, error) || !monitor_refresh_picture(monitor, &terminal, error))
        return false;
    live_draw(job_screen_draw, &monitor->screen);
    return true;
}

static bool begin_delivery(Follower *self, Farm *farm, const DeliveryOrder *order, Error *error) {
    monitor_set_look(&self->monitor, order->job, &order->output->encoding.look);
    self->delivery = delivery_new(order, error);
    return self->delivery && delivery_take_stock(self->delivery, farm->connection, error);
}

static bool follow_to_end(Follower *self, Farm *farm, const Following *following, Error *error) {
    Monitor *monitor = &self->monitor;
    for (bool ended = false;;) {
        if (!monitor_follow_job(monitor, ended ? 0 : self->interval, error))
            return false;
        if (!monitor->progress)
            continue;
        const ProgressMessage *progress = &monitor->progress->progress;
        ended = monitor_job_has_ended(monitor);
        self->has_waited |= !ended;
        if (progress->wants_assets && following->plan &&
            !job_submit(farm, following->plan, &following->token, error))
            return false;
        if (self->delivery) {
            delivery_offer(self->delivery, progress->done.items, progress->done.count, false);
            if (!delivery_collect(self->delivery, ended ? self->interval : 0, error))
                return false;
        }
        if (ended && (!self->delivery || delivery_is_complete(self->delivery)))
            return true;
        if (!show_progress(self, error))
            return false;
    }
}

void job_log_failures(const json_t *status) {
    size_t i;
    json_t *failure;
    json_array_foreach(json_object_get(status, "failures"), i, failure) {
        if (count_at(failure, "frame_count"))
            log_info("failed: %s (%s): %s", text_at(failure, "scene"),
                     figure_of(count_at(failure, "frame_count"), "frame").text, text_at(failure, "reason"));
        else
            log_info("failed: %s", text_at(failure, "reason"));
    }
}

/* Whoever fetches a job after cancelling its refinement gets what they ask for. Whoever was waiting for the
 * refinement does not. */
static bool judge(const Follower *self, Error *error) {
    const Monitor *monitor = &self->monitor;
    const json_t *status = monitor->screen.job;
    JobState state = monitor->progress->progress.state;
    uint64_t delivered = self->delivery ? delivery_count(self->delivery) : 0,
             done = count_at(status, "frames_done");
    if (delivered > done)
        log_info("Job %" PRIu64 " was not refined to the end: %s with the earlier samples.", monitor->job.id,
                 figure_of(delivered - done, "frame").text);
    if (state == JOB_CANCELLED && !self->has_waited && delivered == count_at(status, "frames"))
        return true;
    if (state == JOB_CANCELLED)
        return error_set(error, ERROR_CANCELLED, "job %" PRIu64 " was cancelled", monitor->job.id);
    if (state == JOB_DONE)
        return true;
    if (count_at(status, "frames_done") || json_array_size(json_object_get(status, "failures")) > 1)
        job_log_failures(status);
    error_set(error, ERROR_FAILED, "%s", text_at(status, "reason"));
    return monitor->screen.address && error_prefix(error, "job %" PRIu64 " failed", monitor->job.id);
}

/* What stays on the screen afterwards. */
static void show_result(Follower *self) {
    Monitor *monitor = &self->monitor;
    Terminal terminal = terminal_of(stderr);
    if (monitor->progress->progress.state != JOB_DONE)
        return;
    monitor_refresh_picture(monitor, &terminal, &(Error){0});
    json_decref(monitor->screen.farm);
    monitor->screen.farm = NULL;
    screen_print(stderr, terminal.rows - 1, self->interactive ? job_screen_draw : job_line_draw,
                 &monitor->screen);
}

/* After a failure, which a thread of the delivery may have met before the monitor. */
static bool is_gone(Monitor *monitor, Error *error) {
    if (error->kind == ERROR_INPUT && !monitor->job_is_gone)
        monitor_follow_job(monitor, 0, &(Error){0});
    if (monitor->job_is_gone)
        error->kind = ERROR_FAILED;
    return monitor->job_is_gone;
}

bool job_follow(Farm *farm, Following *following, Error *error) {
    Follower self = {.interactive = live_begin(LIVE_BELOW_MESSAGES)};
    self.interval = self.interactive ? LIVE_INTERVAL : LOOK_SECONDS;
    self.last_shown = self.last_line = clock_seconds();
    monitor_open(&self.monitor, farm, (JobRef){following->job, following->token}, PATIENCE_LATER);
    bool followed = (!following->order || begin_delivery(&self, farm, following->order, error)) &&
                    follow_to_end(&self, farm, following, error);
    live_end();
    if (followed && !following->quiet)
        show_result(&self);
    following->ended = followed && (!self.delivery || delivery_finish(self.delivery, error));
    following->bad_input = followed && self.monitor.progress->progress.bad_input;
    following->status = json_incref(self.monitor.screen.job);
    bool done = following->ended && judge(&self, error);
    if (!followed && is_gone(&self.monitor, error)) {
        following->ended = true;
        json_decref(following->status);
        following->status = NULL;
    }

    delivery_free(self.delivery);
    monitor_close(&self.monitor);
    return done;
}
