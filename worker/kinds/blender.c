/* Runs the two kinds of lease that Blender does. Each becomes a task for a Blender's thread: its device's
 * where it renders, and the host's where it composites a frame, unless an idle device has that scene open. */
#include <string.h>

#include "worker/kinds/runner.h"

typedef struct BlenderWork {
    BlenderTask *task;
    BlenderThread *thread;
} BlenderWork;

static bool is_available(const RunnerContext *context) {
    return context->devices->blenders.count;
}

/* The threads are the worker's, so a runner needs nothing but its context. */
static void *open_runner(const RunnerContext *context) {
    return (void *)context;
}

static bool close_runner(void *runner, double deadline) {
    (void)runner, (void)deadline;
    return true;
}

/* Whatever the coordinator asks, a file's scripts run only with the owner's leave. */
static bool accept_for(const RunnerContext *context, RunnerLease *lease, const Frame *frame, BlenderUse use,
                       BlenderThread *thread, bool composites) {
    const Settings *settings = &frame->settings;
    if (!(engine_is_blender(settings->engine) || (composites && compositing_is_on(&settings->compositing))) ||
        (settings->blender.scripts && !context->allow_scripts))
        return false;
    const CyclesDevice *device = use.cycles ? use.cycles : use.blender->devices.items;
    BlenderTask *task = blender_task_new(lease->terms, frame, use.blender, device, composites, context->run);
    if (task)
        lease->work = memory_copy(&(BlenderWork){task, thread}, sizeof(BlenderWork));
    return task;
}

static bool accept_render(void *runner, RunnerLease *lease, const Frame *frame) {
    const RunnerContext *context = runner;
    uint32_t device = lease->terms->device;
    const BlenderUse *use = device < context->devices->count
                                ? worker_device_use(&context->devices->items[device], lease->terms->blender)
                                : NULL;
    return use && (frame->settings.engine == ENGINE_EEVEE ? use->eevee : use->cycles != NULL) &&
           accept_for(context, lease, frame, *use, context->blender_threads[device], false);
}

static bool accept_composite(void *runner, RunnerLease *lease, const Frame *frame) {
    const RunnerContext *context = runner;
    /* The whole farm waits for a still's composite, so a Blender that has just rendered its bands is spared
     * a start and a load. */
    for (size_t i = 0; i < context->devices->count; i++) {
        const BlenderUse *use = worker_device_use(&context->devices->items[i], lease->terms->blender);
        Hash session = use ? blender_session_of(frame, use->blender) : (Hash){0};
        if (use && blender_thread_is_idle_in(context->blender_threads[i], &session))
            return accept_for(context, lease, frame, *use, context->blender_threads[i], true);
    }
    const Blenders *blenders = &context->devices->blenders;
    for (size_t i = 0; i < blenders->count; i++)
        if (strcmp(blenders->items[i]->version, lease->terms->blender) == 0)
            return accept_for(context, lease, frame, (BlenderUse){.blender = blenders->items[i]},
                              context->compositor, true);
    return false;
}

static StartResult start_lease(void *runner, RunnerLease *lease, Error *error) {
    (void)runner, (void)error;
    const BlenderWork *work = lease->work;
    blender_thread_add(work->thread, work->task);
    return START_DONE;
}

static void forget_lease(void *runner, RunnerLease *lease, bool working) {
    (void)runner, (void)working;
    BlenderWork *work = lease->work;
    cancellation_request(&work->task->cancellation);
    blender_task_release(work->task);
    free(work);
}

static Activity waiting_activity(const RunnerLease *lease) {
    (void)lease;
    return ACTIVITY_LOADING;
}

static bool vacate(void *runner, uint32_t device) {
    return blender_thread_vacate(((const RunnerContext *)runner)->blender_threads[device]);
}

const LeaseRunner BLENDER_RUNNER = {
    .is_available = is_available,
    .open = open_runner,
    .close = close_runner,
    .accept = accept_render,
    .start = start_lease,
    .forget = forget_lease,
    .waiting_activity = waiting_activity,
    .vacate = vacate,
};

const LeaseRunner COMPOSITE_RUNNER = {
    .is_available = is_available,
    .open = open_runner,
    .close = close_runner,
    .accept = accept_composite,
    .start = start_lease,
    .forget = forget_lease,
};
