#include "worker/denoise_task.h"

#include <string.h>

#include "common/base/clock.h"
#include "common/job/film_layout.h"
#include "worker/cancellation.h"
#include "worker/denoiser.h"
#include "worker/outcome.h"
#include "worker/raw_frame.h"
#include "worker/restart.h"
#include "worker/thread.h"

struct DenoiseTask {
    FarmKey key;
    uint64_t lease;
    OpenFrameMessage source; /* owns its ticket */
    Settings settings;
    Mailbox *outcomes;
    Cancellation cancellation;
    pthread_t thread;
    atomic_bool ended;
};

static Outcome *outcome_of_colour(const DenoiseTask *self, const FloatImage *image) {
    size_t count = (size_t)image->width * image->height, unit = DENOISED_PIXEL_SIZE;
    float *colour = memory_new(count, unit);
    for (size_t index = 0; index < count; index++)
        memcpy(colour + index * 4, image->pixels + index * image->channels, unit);
    return outcome_of_pixels(self->lease, colour, count * unit, 0);
}

static void *run_task(void *argument) {
    DenoiseTask *self = argument;
    double started = clock_seconds();
    FloatImage image = {0};
    Error error;
    restart_suspect(self->source.job, self->source.frame);
    bool done =
        raw_frame_fetch(&self->key, &self->source, &self->settings, &self->cancellation, &image, &error) &&
        denoise(&image, &self->settings, &self->cancellation.requested, &error);
    restart_suspect(0, 0);
    Outcome *outcome = done ? outcome_of_colour(self, &image) : outcome_of_failure(self->lease, &error);
    outcome->started = started;
    outcome->result.seconds = clock_seconds() - started;
    free(image.pixels);
    self->ended = true;
    mailbox_post(self->outcomes, outcome);
    return NULL;
}

DenoiseTask *denoise_task_start(const FarmKey *key, uint64_t run, const LeaseMessage *lease,
                                const Settings *settings, Mailbox *outcomes) {
    DenoiseTask *self = NEW(DenoiseTask);
    Bytes ticket = {memory_copy(lease->ticket.data, lease->ticket.size), lease->ticket.size};
    *self = (DenoiseTask){
        .key = *key,
        .lease = lease->lease,
        .source = {.job = lease->job, .frame = lease->frame, .form = FRAME_RAW, .run = run, .ticket = ticket},
        .settings = *settings,
        .outcomes = outcomes,
    };
    cancellation_open(&self->cancellation);
    self->thread = thread_start("denoiser", run_task, self);
    return self;
}

void denoise_task_cancel(DenoiseTask *task) {
    cancellation_request(&task->cancellation);
}

bool denoise_task_has_ended(const DenoiseTask *task) {
    return task->ended;
}

bool denoise_task_free(DenoiseTask *task, double deadline) {
    if (!thread_finish(task->thread, deadline))
        return false;
    cancellation_close(&task->cancellation);
    free((void *)task->source.ticket.data);
    free(task);
    return true;
}

uint64_t denoise_task_lease(const DenoiseTask *task) {
    return task->lease;
}
