#include "client/farm/monitor.h"

#include <sys/param.h>

#include "client/cancel.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/units.h"
#include "common/net/status_json.h"

/* A screen tells of an absent coordinator after the first. The second keeps its retries from spinning. */
#define NOTICE_SECONDS 1.0
#define RETRY_SECONDS 0.1

/* A farm of a thousand workers is asked for its status less often than one of ten. */
#define STATUS_BYTES_PER_SECOND 250e3

enum { RGBA = 4 };

SheafMonitor *sheaf_monitor_new(const SheafFarm *farm, const SheafJob *job) {
    SheafMonitor *self = NEW(SheafMonitor);
    *self = (SheafMonitor){farm, job ? job->ref : (JobRef){0}, .last_contact = clock_seconds()};
    self->connection = farm_connect(&farm->key, NOTICE_SECONDS, NOTICE_SECONDS, farm->cancel);
    return self;
}

void sheaf_monitor_free(SheafMonitor *self) {
    if (!self)
        return;
    connection_free(self->connection);
    job_free(self->own_description);
    message_free(self->progress);
    free(self->job_status);
    free(self->farm_status);
    free(self->preview.image.pixels);
    free(self);
}

void sheaf_monitor_set_patience(SheafMonitor *self, double seconds) {
    self->patience = seconds;
}

/* `*answer` is NULL where the coordinator is away. */
static bool ask(SheafMonitor *self, const Message *request, MessageType expected, Message **answer,
                Error *error) {
    *answer = client_ask(self->connection, request, expected, error);
    if (*answer) {
        self->trouble.kind = ERROR_NONE;
        self->last_contact = clock_seconds();
        return true;
    }
    if (!cancel_check(self->farm->cancel, error) || error->kind != ERROR_UNREACHABLE ||
        !connection_is_out_of_patience(self->connection) ||
        clock_seconds() - self->last_contact > self->patience)
        return false;
    if (!self->trouble.kind)
        error_set(&self->trouble, error->kind, "Waiting for the coordinator to come back (%s).",
                  error->message);
    return sheaf_cancel_sleep(self->farm->cancel, RETRY_SECONDS, error);
}

static void replace_text(char **text, Bytes bytes) {
    free(*text);
    *text = string_format("%.*s", (int)bytes.size, (const char *)bytes.data);
}

bool sheaf_monitor_refresh_job(SheafMonitor *self, double seconds, SheafError *error) {
    uint64_t revision = self->progress ? self->progress->progress.revision : 0;
    Message *answer;
    FollowMessage follow = {self->job.id, revision, seconds, self->job.token};
    if (!ask(self, &(Message){MESSAGE_FOLLOW, .follow = follow}, MESSAGE_PROGRESS, &answer, error)) {
        self->job_is_gone = error->kind == ERROR_INPUT;
        return false;
    }
    if (answer) {
        message_free(self->progress);
        self->progress = answer;
        replace_text(&self->job_status, answer->progress.status);
    }
    return true;
}

bool sheaf_monitor_refresh_farm(SheafMonitor *self, SheafError *error) {
    Message *answer;
    if (clock_seconds() < self->farm_fresh_until)
        return true;
    if (!ask(self, &(Message){.type = MESSAGE_STATUS}, MESSAGE_JSON, &answer, error))
        return false;
    if (answer) {
        replace_text(&self->farm_status, answer->json.text);
        self->farm_fresh_until = clock_seconds() + (double)answer->json.text.size / STATUS_BYTES_PER_SECOND;
    }
    message_free(answer);
    return true;
}

void monitor_set_look(SheafMonitor *monitor, const Job *job, const Look *look) {
    monitor->description = job;
    monitor->look = *look;
    monitor->preview.opaque = !job->settings.transparent;
    for (size_t i = 0; i < job->series.count; i++)
        monitor->preview.opaque &= !job->series.items[i].transparent;
}

static void ask_for_look(SheafMonitor *self) {
    Job *job = self->own_description = farm_describe_job(self->connection, &self->job, &(Error){0});
    if (job)
        monitor_set_look(self, job, &job->look);
}

static void take_picture(SheafMonitor *self, const PictureMessage *picture) {
    size_t pixel_count = (size_t)picture->width * picture->height;
    if (!pixel_count || picture->pixels.size != pixel_count * RGBA * sizeof(float))
        return;
    Look look = self->description && picture->frame < self->description->frame_count
                    ? job_look(self->description, picture->frame, &self->look)
                    : (Look){0};
    float *linear = memory_copy(picture->pixels.data, picture->pixels.size); /* which aligns them */
    float *shown = NEW_ARRAY(float, pixel_count *RGBA);
    for (size_t i = 0; i < pixel_count; i++)
        look_apply(&look, linear + i * RGBA, shown + i * RGBA);
    free(linear);
    free(self->preview.image.pixels);
    self->preview.image = (SheafImage){picture->width, picture->height, RGBA, shown};
}

bool sheaf_monitor_refresh_preview(SheafMonitor *self, uint32_t max_side, SheafError *error) {
    if (self->trouble.kind)
        return true;
    if (!self->description)
        ask_for_look(self);
    Message request = {MESSAGE_PREVIEW, .preview = {self->job.id, FRAME_CURRENT,
                                                    MIN(max_side, PREVIEW_MAX_SIDE), self->job.token}};
    Message *answer;
    /* A job that has no picture to show is no reason to stop following it. */
    if (!ask(self, &request, MESSAGE_PICTURE, &answer, error))
        return cancel_check(self->farm->cancel, error);
    if (answer)
        take_picture(self, &answer->picture);
    message_free(answer);
    return true;
}

const SheafFarm *sheaf_monitor_farm(const SheafMonitor *self) {
    return self->farm;
}

bool sheaf_monitor_job_has_ended(const SheafMonitor *self) {
    return self->progress && job_state_is_final(self->progress->progress.state);
}

const char *sheaf_monitor_job_status(const SheafMonitor *self) {
    return self->job_status;
}

const char *sheaf_monitor_farm_status(const SheafMonitor *self) {
    return self->farm_status;
}

const SheafPreview *sheaf_monitor_preview(const SheafMonitor *self) {
    return self->preview.image.pixels ? &self->preview : NULL;
}

const char *sheaf_monitor_trouble(const SheafMonitor *self) {
    return self->trouble.kind ? self->trouble.message : NULL;
}

void sheaf_monitor_log_failures(const SheafMonitor *self) {
    json_t *status = status_parse(self->job_status), *failure;
    size_t i;
    json_array_foreach(json_object_get(status, "failures"), i, failure) {
        if (count_at(failure, "frame_count"))
            log_info("failed: %s (%s): %s", text_at(failure, "scene"),
                     figure_of(count_at(failure, "frame_count"), "frame").text, text_at(failure, "reason"));
        else
            log_info("failed: %s", text_at(failure, "reason"));
    }
    json_decref(status);
}
