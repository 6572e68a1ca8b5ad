/* Runs a lease to render: the loader makes its frame ready, and then its device's thread takes it. A lease
 * may name the frame that comes next, which is then built while this one renders. */
#include <utlist.h>

#include "worker/kinds/runner.h"

typedef struct RenderWork {
    const LeaseMessage *terms;
    LoadedFrame *frame; /* until the lease is finished */
    LoadedFrame *ahead; /* the job's next frame, held by the newest lease that names it */
    struct RenderWork *prev, *next;
} RenderWork;

typedef struct RenderRunner {
    const RunnerContext *context;
    RenderWork *works; /* oldest first */
} RenderRunner;

static bool is_available(const RunnerContext *context) {
    for (size_t i = 0; i < context->devices->count; i++)
        if (context->devices->items[i].kernels)
            return true;
    return false;
}

static void *open_runner(const RunnerContext *context) {
    RenderRunner *self = NEW(RenderRunner);
    self->context = context;
    return self;
}

static bool close_runner(void *runner, double deadline) {
    (void)deadline;
    free(runner);
    return true;
}

static bool is_possible(const RenderRunner *self, const RunnerLease *lease) {
    const LeaseMessage *terms = lease->terms;
    const DeviceSet *devices = self->context->devices;
    FilmLayout layout = film_layout(&lease->settings);
    return terms->device < devices->count && devices->items[terms->device].kernels && terms->block_count &&
           terms->block_count <= CHUNK_MAX_BLOCKS &&
           (uint64_t)terms->first_block + terms->block_count <= (uint64_t)layout.columns * layout.rows &&
           terms->sample_count && terms->sample_count <= PASS_MAX_SAMPLES &&
           terms->first_sample <= FRAME_MAX_SAMPLES - terms->sample_count;
}

/* The frame is handed from lease to lease, so that one which fails to load is tried only once. Its fault is
 * told when a lease of its own comes. */
static LoadedFrame *load_ahead(RenderRunner *self, const LeaseMessage *terms) {
    for (RenderWork *older = self->works; older; older = older->next) {
        LoadedFrame *ahead = older->ahead;
        if (ahead && older->terms->job == terms->job && older->terms->next_frame == terms->next_frame) {
            older->ahead = NULL;
            return ahead;
        }
    }
    Frame frame;
    if (!frame_decode(terms->next_description, &frame, &(Error){0}))
        return NULL;
    return loader_acquire(self->context->loader, terms->next_description, &frame, terms->job,
                          terms->next_frame);
}

static bool accept_lease(void *runner, RunnerLease *lease, const Frame *frame) {
    RenderRunner *self = runner;
    const LeaseMessage *terms = lease->terms;
    if (!is_possible(self, lease))
        return false;
    RenderWork *work = lease->work = NEW(RenderWork);
    work->terms = terms;
    work->frame = loader_acquire(self->context->loader, terms->description, frame, terms->job, terms->frame);
    if (terms->next_description.size)
        work->ahead = load_ahead(self, terms);
    DL_APPEND(self->works, work);
    return true;
}

static StartResult start_lease(void *runner, RunnerLease *lease, Error *error) {
    const RenderRunner *self = runner;
    const LeaseMessage *terms = lease->terms;
    LoadedFrame *frame = ((RenderWork *)lease->work)->frame;
    if (frame->state == LOAD_WAITING)
        return START_LATER;
    if (frame->state == LOAD_FAILED) {
        *error = frame->error;
        lease->lacks_asset = frame->lacks_asset;
        lease->asset = frame->asset;
        return START_FAILED;
    }
    lease->warning = frame->error;
    frame->error.kind = ERROR_NONE;
    DeviceChunk chunk = {
        .lease = terms->lease,
        .job = terms->job,
        .frame_index = terms->frame,
        .channels = film_layout(&lease->settings).channels,
        .frame = frame->frame,
        .range = {terms->first_block, terms->block_count, terms->first_sample, terms->sample_count},
    };
    device_thread_render(self->context->device_threads[terms->device], &chunk);
    return START_DONE;
}

static void finish_lease(void *runner, RunnerLease *lease, Outcome *outcome) {
    (void)runner;
    RenderWork *work = lease->work;
    outcome->result.load_seconds = work->frame->load_seconds;
    work->frame->load_seconds = 0;
    outcome->camera = render_frame_camera(work->frame->frame);
    outcome->result.camera = (Bytes){(const uint8_t *)&outcome->camera, sizeof outcome->camera};
    loader_release(work->frame);
    work->frame = NULL;
}

static void forget_lease(void *runner, RunnerLease *lease, bool working) {
    RenderRunner *self = runner;
    RenderWork *work = lease->work;
    if (working)
        device_thread_drop(self->context->device_threads[lease->terms->device], lease->terms->lease);
    if (work->frame)
        loader_release(work->frame);
    if (work->ahead)
        loader_release(work->ahead);
    DL_DELETE(self->works, work);
    free(work);
}

static Activity waiting_activity(const RunnerLease *lease) {
    return loader_is_fetching(((const RenderWork *)lease->work)->frame) ? ACTIVITY_FETCHING
                                                                        : ACTIVITY_LOADING;
}

static bool vacate(void *runner, uint32_t device) {
    return device_thread_vacate(((const RenderRunner *)runner)->context->device_threads[device]);
}

const LeaseRunner RENDER_RUNNER = {
    .is_available = is_available,
    .open = open_runner,
    .close = close_runner,
    .accept = accept_lease,
    .start = start_lease,
    .finish = finish_lease,
    .forget = forget_lease,
    .waiting_activity = waiting_activity,
    .vacate = vacate,
};
