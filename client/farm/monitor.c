#include "client/farm/monitor.h"

#include <string.h>
#include <sys/param.h>

#include "cli/interrupt.h"
#include "common/base/clock.h"

#define NOTICE_SECONDS 1.0
#define RETRY_SECONDS 0.1

/* A farm of a thousand workers is asked for its status less often than one of ten. */
#define STATUS_BYTES_PER_SECOND 250e3

void monitor_open(Monitor *monitor, const Farm *farm, JobRef job, double patience) {
    *monitor = (Monitor){.job = job, .patience = patience, .last_contact = clock_seconds()};
    monitor->screen.address = farm->key.in_process ? NULL : farm->key.address;
    monitor->connection = farm_connect(&farm->key, NOTICE_SECONDS, NOTICE_SECONDS);
}

void monitor_close(Monitor *monitor) {
    connection_free(monitor->connection);
    job_free(monitor->own_description);
    message_free(monitor->progress);
    json_decref(monitor->screen.job);
    json_decref(monitor->screen.farm);
    free(monitor->screen.picture.pixels);
}

/* `*answer` is NULL where the coordinator is away. */
static bool ask(Monitor *monitor, const Message *request, MessageType expected, Message **answer,
                Error *error) {
    *answer = client_ask(monitor->connection, request, expected, error);
    if (*answer) {
        monitor->screen.trouble = NULL;
        monitor->last_contact = clock_seconds();
        return true;
    }
    if (error->kind != ERROR_UNREACHABLE || !connection_is_out_of_patience(monitor->connection) ||
        clock_seconds() - monitor->last_contact > monitor->patience)
        return false;
    if (!monitor->screen.trouble)
        error_set(&monitor->trouble, error->kind, "Waiting for the coordinator to come back (%s).",
                  error->message);
    monitor->screen.trouble = monitor->trouble.message;
    return interrupt_sleep(RETRY_SECONDS, error);
}

static void replace_json(json_t **value, Bytes text) {
    json_decref(*value);
    *value = json_loadb((const char *)text.data, text.size, 0, NULL);
}

bool monitor_follow_job(Monitor *monitor, double seconds, Error *error) {
    uint64_t revision = monitor->progress ? monitor->progress->progress.revision : 0;
    Message *answer;
    FollowMessage follow = {monitor->job.id, revision, seconds, monitor->job.token};
    if (!ask(monitor, &(Message){MESSAGE_FOLLOW, .follow = follow}, MESSAGE_PROGRESS, &answer, error)) {
        monitor->job_is_gone = error->kind == ERROR_INPUT;
        return false;
    }
    if (answer) {
        message_free(monitor->progress);
        monitor->progress = answer;
        replace_json(&monitor->screen.job, answer->progress.status);
    }
    return true;
}

bool monitor_job_has_ended(const Monitor *monitor) {
    return monitor->progress && job_state_is_final(monitor->progress->progress.state);
}

bool monitor_refresh_farm(Monitor *monitor, Error *error) {
    Message *answer;
    if (clock_seconds() < monitor->farm_fresh_until)
        return true;
    if (!ask(monitor, &(Message){.type = MESSAGE_STATUS}, MESSAGE_JSON, &answer, error))
        return false;
    if (answer) {
        replace_json(&monitor->screen.farm, answer->json.text);
        monitor->farm_fresh_until =
            clock_seconds() + (double)answer->json.text.size / STATUS_BYTES_PER_SECOND;
    }
    message_free(answer);
    return true;
}

void monitor_set_look(Monitor *monitor, const Job *job, const Look *look) {
    monitor->description = job;
    monitor->look = *look;
    monitor->screen.opaque = !job->settings.transparent;
    for (size_t i = 0; i < job->series.count; i++)
        monitor->screen.opaque &= !job->series.items[i].transparent;
}

static void ask_for_look(Monitor *monitor) {
    Job *job = monitor->own_description = farm_describe_job(monitor->connection, &monitor->job, &(Error){0});
    if (job)
        monitor_set_look(monitor, job, &job->look);
}

bool monitor_refresh_picture(Monitor *monitor, const Terminal *terminal, Error *error) {
    if (!terminal->coloured || monitor->screen.trouble)
        return true;
    if (!monitor->description)
        ask_for_look(monitor);
    uint32_t side = MIN(2 * terminal->columns, PREVIEW_MAX_SIDE);
    Message *answer;
    /* A job that has no picture to show is no reason to stop following it. */
    if (!ask(monitor,
             &(Message){MESSAGE_PREVIEW,
                        .preview = {monitor->job.id, FRAME_CURRENT, side, monitor->job.token}},
             MESSAGE_PICTURE, &answer, error))
        return interrupt_check(error);
    const PictureMessage *picture = answer ? &answer->picture : NULL;
    if (picture && picture->pixels.size &&
        picture->pixels.size == (uint64_t)picture->width * picture->height * 4 * sizeof(float)) {
        if (monitor->description && picture->frame < monitor->description->frame_count)
            monitor->screen.look = job_look(monitor->description, picture->frame, &monitor->look);
        free(monitor->screen.picture.pixels);
        monitor->screen.picture = (FloatImage){picture->width, picture->height, 4,
                                               memory_copy(picture->pixels.data, picture->pixels.size)};
    }
    message_free(answer);
    return true;
}
