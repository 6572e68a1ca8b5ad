/* Runs leases to denoise, one at a time, since each uses every core. */
#include "common/job/film_layout.h"
#include "worker/denoise_task.h"
#include "worker/denoiser.h"
#include "worker/kinds/runner.h"

typedef struct DenoiseRunner {
    const RunnerContext *context;
    DenoiseTask *task; /* the latest, or NULL; it may outlast its lease */
} DenoiseRunner;

static bool is_available(const RunnerContext *context) {
    (void)context;
    return denoiser_available(&(Error){0});
}

static void *open_runner(const RunnerContext *context) {
    DenoiseRunner *self = NEW(DenoiseRunner);
    self->context = context;
    return self;
}

static bool close_runner(void *runner, double deadline) {
    DenoiseRunner *self = runner;
    bool ended = !self->task || denoise_task_free(self->task, deadline);
    free(self);
    return ended;
}

static bool accept_lease(void *runner, RunnerLease *lease, const Frame *frame) {
    (void)runner, (void)frame;
    FilmLayout layout = film_layout(&lease->settings);
    return layout.aovs[AOV_ALBEDO] && layout.aovs[AOV_NORMAL];
}

static StartResult start_lease(void *runner, RunnerLease *lease, Error *error) {
    (void)error;
    DenoiseRunner *self = runner;
    const RunnerContext *context = self->context;
    if (self->task && !denoise_task_has_ended(self->task))
        return START_LATER;
    if (self->task)
        denoise_task_free(self->task, INFINITY);
    self->task =
        denoise_task_start(context->key, context->run, lease->terms, &lease->settings, context->outcomes);
    return START_DONE;
}

static void forget_lease(void *runner, RunnerLease *lease, bool working) {
    DenoiseRunner *self = runner;
    if (working && denoise_task_lease(self->task) == lease->terms->lease)
        denoise_task_cancel(self->task);
}

const LeaseRunner DENOISE_RUNNER = {
    .is_available = is_available,
    .open = open_runner,
    .close = close_runner,
    .accept = accept_lease,
    .start = start_lease,
    .forget = forget_lease,
};
