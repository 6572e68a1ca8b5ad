#include "worker/device_thread.h"

#include <stdatomic.h>
#include <utlist.h>

#include "common/base/clock.h"
#include "common/base/log.h"
#include "worker/device/program_cache.h"
#include "worker/outcome.h"
#include "worker/render/known_answer.h"
#include "worker/restart.h"
#include "worker/thread.h"

enum { REMEMBERED_JOBS = 32 };

typedef enum OrderKind {
    ORDER_RENDER,
    ORDER_DROP,
    ORDER_OPEN,
    ORDER_CLOSE,
    ORDER_VACATE,
    ORDER_END
} OrderKind;

typedef struct Order {
    OrderKind kind;
    DeviceChunk chunk;
    double compile_seconds;
    struct Order *prev, *next;
} Order;

struct DeviceThread {
    const DeviceInfo *device;
    RendererOptions options;
    Mailbox *orders, *outcomes;
    pthread_t thread;
    bool is_in_use; /* since it was last told to vacate; the network thread's own */
    atomic_uint vacations_left;

    /* The thread's own. */
    bool checked;
    double check_seconds; /* mostly of compiling, and not told yet */
    Renderer *renderer;
    Order *waiting, *pushed; /* chunks, oldest first */
    uint64_t known_jobs[REMEMBERED_JOBS];
    size_t known_count;
    double compile_seconds_told;
    DeviceStatus status;

    pthread_mutex_t lock;
    DeviceStatus published;
};

static void publish(DeviceThread *self, DevicePhase phase) {
    DeviceStatus *status = &self->status;
    if (status->phase != phase)
        status->phase_began = clock_seconds();
    status->phase = phase;
    status->steps++;
    status->has_renderer = self->renderer;
    if (self->renderer)
        status->counters = renderer_counters(self->renderer);
    pthread_mutex_lock(&self->lock);
    self->published = *status;
    pthread_mutex_unlock(&self->lock);
}

static void remove_chunk(Order **list, Order *order) {
    DL_DELETE(*list, order);
    render_frame_release(order->chunk.frame);
    free(order);
}

static void fail_first(DeviceThread *self, Order **list, const Error *error) {
    mailbox_post(self->outcomes, outcome_of_failure((*list)->chunk.lease, error));
    remove_chunk(list, *list);
}

/* A wrong answer is final. Any other failure is tried again with the next chunk. */
static bool check_device(DeviceThread *self, Error *error) {
    if (self->checked)
        return true;
    double start = clock_seconds();
    Answer answer = known_answer_check(self->device, &self->options, error);
    if (answer != ANSWER_REMEMBERED)
        self->check_seconds += clock_seconds() - start;
    if (answer == ANSWER_WRONG) {
        self->status.unfit = *error;
        log_warning("%s is set aside: %s", self->device->name, error->message);
    }
    self->checked = answer != ANSWER_NONE;
    return self->checked;
}

static bool open_renderer(DeviceThread *self, Error *error) {
    if (self->renderer)
        return true;
    publish(self, PHASE_PREPARING);
    if (!check_device(self, error))
        return false;
    if (self->status.unfit.kind)
        return error_set(error, ERROR_CANCELLED, "%s", self->status.unfit.message);
    self->renderer = renderer_new(self->device, &self->options, error);
    self->compile_seconds_told = 0;
    return self->renderer;
}

static void close_renderer(DeviceThread *self) {
    if (!self->renderer)
        return;
    publish(self, PHASE_RENDERING);
    renderer_free(self->renderer);
    self->renderer = NULL;
}

static void drop(DeviceThread *self, uint64_t lease) {
    Order *order;
    LL_SEARCH_SCALAR(self->pushed, order, chunk.lease, lease);
    if (order) {
        renderer_drop(self->renderer, lease);
        remove_chunk(&self->pushed, order);
    }
    LL_SEARCH_SCALAR(self->waiting, order, chunk.lease, lease);
    if (order)
        remove_chunk(&self->waiting, order);
}

/* False once the thread is to end. */
static bool obey(DeviceThread *self, Order *order) {
    OrderKind kind = order->kind;
    switch (kind) {
    case ORDER_RENDER:
        DL_APPEND(self->waiting, order);
        return true;
    case ORDER_DROP:
        drop(self, order->chunk.lease);
        break;
    case ORDER_OPEN:
        open_renderer(self, &(Error){0}); /* the first chunk meets a failure again, and reports it */
        break;
    case ORDER_CLOSE:
    case ORDER_VACATE:
    case ORDER_END:
        close_renderer(self);
        while (self->pushed)
            remove_chunk(&self->pushed, self->pushed);
        while (self->waiting)
            remove_chunk(&self->waiting, self->waiting);
        break;
    }
    if (kind == ORDER_VACATE && self->device->type == DEVICE_GPU)
        program_cache_release(self->device);
    self->vacations_left -= kind == ORDER_VACATE;
    free(order);
    return kind != ORDER_END;
}

static bool knows_job(const DeviceThread *self, uint64_t job) {
    for (size_t index = 0; index < REMEMBERED_JOBS; index++)
        if (self->known_jobs[index] == job)
            return true;
    return false;
}

/* The renderer gets the chunk that follows the oldest, and beyond that enough to refill its pool, so a frame
 * is learnt a whole chunk before its turn. A new job may need a compile, so it waits for the chunks before it
 * rather than hold them up. */
static bool wants_next_chunk(const DeviceThread *self) {
    if (!self->waiting || !self->pushed)
        return self->waiting;
    const Order *second = self->pushed->next;
    uint64_t spare_paths = 0;
    for (const Order *order = second ? second->next : NULL; order; order = order->next)
        spare_paths +=
            (uint64_t)order->chunk.range.block_count * BLOCK_PIXELS * order->chunk.range.sample_count;
    return spare_paths <= self->status.counters.pool_size && knows_job(self, self->waiting->chunk.job);
}

static uint32_t programs_made(void) {
    CacheCounters counters = program_cache_counters();
    return counters.compiled + counters.from_disk;
}

/* Publishes the end of a call that may have compiled, and charges that to a chunk. Finding kernels that are
 * ready is no compile. */
static void end_preparing(DeviceThread *self, Order *order, uint32_t programs_before) {
    publish(self, PHASE_RENDERING);
    if (programs_made() != programs_before)
        order->compile_seconds += self->status.counters.compile_seconds - self->compile_seconds_told;
    self->compile_seconds_told = self->status.counters.compile_seconds;
}

static void push_next_chunk(DeviceThread *self) {
    Order *order = self->waiting;
    const DeviceChunk *chunk = &order->chunk;
    Error error;
    uint32_t programs_before = programs_made();
    restart_suspect(chunk->job, chunk->frame_index);
    publish(self, PHASE_PREPARING);
    if (!open_renderer(self, &error) || !renderer_prepare(self->renderer, chunk->frame, &error)) {
        fail_first(self, &self->waiting, &error);
        return;
    }
    end_preparing(self, order, programs_before);
    order->compile_seconds += self->check_seconds;
    self->check_seconds = 0;
    if (!knows_job(self, chunk->job))
        self->known_jobs[self->known_count++ % REMEMBERED_JOBS] = chunk->job;
    renderer_push(self->renderer, chunk->lease, chunk->frame, chunk->range);
    DL_DELETE(self->waiting, order);
    DL_APPEND(self->pushed, order);
}

static void deliver(DeviceThread *self, const ChunkResult *result) {
    const DeviceChunk *chunk = &self->pushed->chunk;
    size_t blocks = chunk->range.block_count, size = blocks * block_size(chunk->channels);
    Outcome *outcome =
        outcome_of_pixels(chunk->lease, memory_copy(result->pixels, size), size, chunk->channels);
    outcome->started = result->started;
    outcome->result.paths = result->paths;
    outcome->result.rays = result->rays;
    outcome->result.seconds = result->seconds;
    outcome->result.compile_seconds = self->pushed->compile_seconds;
    self->status.chunks++;
    self->status.blocks += blocks;
    self->status.busy_seconds += result->seconds;
    publish(self, PHASE_RENDERING);
    mailbox_post(self->outcomes, outcome);
    remove_chunk(&self->pushed, self->pushed);
}

static void step(DeviceThread *self) {
    ChunkResult result;
    Error error;
    restart_suspect(self->pushed->chunk.job, self->pushed->chunk.frame_index);
    bool may_compile = renderer_may_compile(self->renderer);
    uint32_t programs_before = may_compile ? programs_made() : 0;
    publish(self, may_compile ? PHASE_PREPARING : PHASE_RENDERING);
    RenderStep progress = renderer_step(self->renderer, &result, &error);
    if (may_compile)
        end_preparing(self, self->pushed, programs_before);
    if (progress == RENDER_FINISHED)
        deliver(self, &result);
    if (progress != RENDER_FAILED)
        return;
    /* One fault counts once: the chunks behind it are only handed back. */
    fail_first(self, &self->pushed, &error);
    while (self->pushed)
        fail_first(self, &self->pushed, &(Error){.kind = ERROR_CANCELLED});
    close_renderer(self);
}

static void *run(void *argument) {
    DeviceThread *self = argument;
    for (bool going = true; going;) {
        bool idle = !self->waiting && !self->pushed;
        if (idle) {
            restart_suspect(0, 0);
            publish(self, PHASE_IDLE);
        }
        Order *order = mailbox_take(self->orders, idle ? MAILBOX_FOREVER : 0);
        if (order)
            going = obey(self, order);
        else if (wants_next_chunk(self))
            push_next_chunk(self);
        else if (self->pushed)
            step(self);
    }
    restart_suspect(0, 0);
    return NULL;
}

DeviceThread *device_thread_new(const DeviceInfo *device, const RendererOptions *options, Mailbox *outcomes) {
    DeviceThread *self = NEW(DeviceThread);
    *self =
        (DeviceThread){.device = device, .options = *options, .orders = mailbox_new(), .outcomes = outcomes};
    pthread_mutex_init(&self->lock, NULL);
    self->thread = thread_start("device", run, self);
    return self;
}

static void post(DeviceThread *self, Order order) {
    mailbox_post(self->orders, memory_copy(&order, sizeof order));
}

bool device_thread_free(DeviceThread *thread, double deadline) {
    post(thread, (Order){.kind = ORDER_END});
    if (!thread_finish(thread->thread, deadline))
        return false;
    mailbox_free(thread->orders);
    pthread_mutex_destroy(&thread->lock);
    free(thread);
    return true;
}

void device_thread_render(DeviceThread *thread, const DeviceChunk *chunk) {
    render_frame_retain(chunk->frame);
    thread->is_in_use = true;
    post(thread, (Order){.kind = ORDER_RENDER, .chunk = *chunk});
}

void device_thread_drop(DeviceThread *thread, uint64_t lease) {
    post(thread, (Order){.kind = ORDER_DROP, .chunk.lease = lease});
}

void device_thread_open(DeviceThread *thread) {
    thread->is_in_use = true;
    post(thread, (Order){.kind = ORDER_OPEN});
}

void device_thread_close(DeviceThread *thread) {
    post(thread, (Order){.kind = ORDER_CLOSE});
}

bool device_thread_vacate(DeviceThread *thread) {
    if (thread->is_in_use) {
        thread->is_in_use = false;
        thread->vacations_left++;
        post(thread, (Order){.kind = ORDER_VACATE});
    }
    return !thread->vacations_left;
}

DeviceStatus device_thread_status(DeviceThread *thread) {
    pthread_mutex_lock(&thread->lock);
    DeviceStatus status = thread->published;
    pthread_mutex_unlock(&thread->lock);
    return status;
}
