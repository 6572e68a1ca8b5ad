#include "worker/blender/blender_thread.h"

#include <utlist.h>

#include "common/base/cancel_point.h"
#include "common/base/clock.h"
#include "worker/blender/session.h"
#include "worker/thread.h"

/* In seconds. */
static const double KEPT_IDLE = 60; /* outlasts a pause between leases, or a coordinator's restart */
static const double IDLE_TICK = 1;  /* between looks at an idle Blender */
/* For a task that was called off. When another device was faster, the next lease comes sooner than this. */
static const double UNWANTED_PATIENCE = 1;

/* Of a render. Its first samples are slow, so less says little of the pace. */
static const double MIN_MEASURED_FRACTION = 0.25;

typedef enum OrderKind { ORDER_TASK, ORDER_VACATE, ORDER_END } OrderKind;

typedef struct Order {
    OrderKind kind;
    BlenderTask *task;
    double sent; /* when its request went to the present session; else 0 */
    struct Order *prev, *next;
} Order;

/* A time at which Blender said how far it was. */
typedef struct Mark {
    double time, fraction;
} Mark;

struct BlenderThread {
    BlenderThreadContext context;
    SessionHost host;
    Mailbox *inbox;
    pthread_t thread;
    atomic_uint orders_left;

    /* The network thread's own. */
    bool has_tasks;    /* since it was last told to vacate */
    Hash last_session; /* of those */

    /* The thread's own. */
    Order *orders; /* oldest first, which is the one in hand */
    Session *session;
    double load_seconds, last_wanted;
    bool load_is_told;
    Mark first_mark, last_mark; /* of the task in hand, since it began to sample */
    BlenderStatus status;

    pthread_mutex_t lock;
    BlenderStatus published;
};

static void publish(BlenderThread *self, Activity activity, double fraction) {
    self->status.activity = activity;
    self->status.progress = activity == ACTIVITY_RENDERING ? fraction : 0;
    self->status.lease = activity == ACTIVITY_IDLE ? 0 : self->orders->task->lease;
    pthread_mutex_lock(&self->lock);
    self->published = self->status;
    pthread_mutex_unlock(&self->lock);
}

static void hear_progress(void *context, Activity activity, double fraction) {
    BlenderThread *self = context;
    if (fraction > self->last_mark.fraction && activity == ACTIVITY_RENDERING) {
        self->last_mark = (Mark){clock_seconds(), fraction};
        if (!self->first_mark.time)
            self->first_mark = self->last_mark;
    }
    publish(self, activity, fraction);
}

/* How long Blender took before its first sample, by the pace of the later ones; 0 where it told too little.
 */
static double seconds_before_sampling(const BlenderThread *self, double sent) {
    Mark first = self->first_mark, last = self->last_mark;
    if (last.fraction - first.fraction < MIN_MEASURED_FRACTION)
        return 0;
    double pace = (last.time - first.time) / (last.fraction - first.fraction);
    return fmax(first.time - first.fraction * pace - sent, 0);
}

static void take_orders(BlenderThread *self, double seconds) {
    for (Order *order = mailbox_take(self->inbox, seconds); order; order = mailbox_take(self->inbox, 0))
        DL_APPEND(self->orders, order);
}

static bool is_called_off(const Order *order) {
    return order->task && order->task->cancellation.requested;
}

/* After the one in hand. */
static Order *next_wanted_order(BlenderThread *self) {
    take_orders(self, 0);
    Order *order = self->orders->next;
    while (order && is_called_off(order))
        order = order->next;
    return order;
}

/* Only killing Blender stops a render, and then the scene must be loaded again. So where the next task has
 * the same scene, a load goes on, and a render gets as long to end as another load would take. */
static bool may_go_on(void *context, Error *error) {
    BlenderThread *self = context;
    const Order *order = self->orders, *next = next_wanted_order(self);
    bool shares_scene = next && next->task && hash_equal(&next->task->session, &order->task->session);
    double now = clock_seconds();
    if (!is_called_off(order) || (shares_scene && !self->session))
        self->last_wanted = now;
    double patience = shares_scene ? fmax(self->load_seconds, UNWANTED_PATIENCE)
                      : next       ? 0
                                   : UNWANTED_PATIENCE;
    return now - self->last_wanted <= patience ||
           error_set(error, ERROR_CANCELLED, "the task was called off");
}

static void close_session(BlenderThread *self) {
    session_close(self->session);
    self->session = NULL;
    for (Order *order = self->orders; order; order = order->next)
        order->sent = 0;
}

static bool open_session(BlenderThread *self, BlenderTask *task, Fetcher *fetcher, Error *error) {
    if (self->session && session_fits(self->session, task) && !session_is_lost(self->session))
        return true;
    close_session(self);
    double began = clock_seconds();
    self->status.starts++;
    cancel_flag_set(&task->cancellation.requested);
    self->session = session_open(&self->host, task, fetcher, error);
    cancel_flag_set(NULL);
    self->status.bytes_downloaded += fetcher->bytes_downloaded;
    self->load_seconds = clock_seconds() - began;
    self->load_is_told = false;
    return self->session;
}

static bool send_order(BlenderThread *self, Order *order, Error *error) {
    order->sent = clock_seconds();
    return session_send(self->session, order->task, error);
}

/* Blender renders the next task while this one's answer is checked and packed. Where the request cannot be
 * sent, the wait for its answer fails in the same way. */
static void feed_blender(BlenderThread *self) {
    Order *next = next_wanted_order(self);
    if (next && next->task && !next->task->composites && session_fits(self->session, next->task))
        send_order(self, next, &(Error){0});
}

/* Cycles builds the scene before its first render, and that is part of the load. */
static void tell_times(BlenderThread *self, const Order *order, Outcome *outcome) {
    double preparing = seconds_before_sampling(self, order->sent);
    outcome->started = order->sent;
    if (self->load_is_told) {
        outcome->result.call_seconds = preparing;
        return;
    }
    outcome->started += preparing;
    outcome->result.seconds -= preparing;
    outcome->result.load_seconds = self->load_seconds += preparing;
    self->load_is_told = true;
}

static Outcome *finish_task(BlenderThread *self, const Order *order, Error *error) {
    Answer done = {0};
    Outcome *outcome = NULL;
    self->first_mark = self->last_mark = (Mark){0};
    if (session_wait(self->session, order->task, &done, error)) {
        double seconds = clock_seconds() - order->sent;
        feed_blender(self);
        if ((outcome = blender_task_outcome(order->task, &done, error)))
            outcome->result.seconds = seconds;
    }
    answer_clear(&done);
    if (!outcome || is_called_off(order))
        return outcome;
    tell_times(self, order, outcome);
    session_pass_on_warnings(self->session, outcome);
    if (order->task->composites)
        return outcome;
    self->status.chunks++;
    self->status.blocks += order->task->block_count;
    self->status.busy_seconds += outcome->result.seconds;
    return outcome;
}

static Outcome *fail_task(BlenderThread *self, const BlenderTask *task, const Fetcher *fetcher,
                          const Error *error) {
    close_session(self);
    Outcome *outcome = outcome_of_failure(task->lease, error);
    outcome->lacks_asset = fetcher->lacking;
    outcome->asset = fetcher->wanted;
    outcome->crashed = error->kind == ERROR_FAILED && !fetcher->lacking;
    return outcome;
}

/* A request that has been sent must be answered, wanted or not. */
static void do_task(BlenderThread *self, Order *order) {
    BlenderTask *task = order->task;
    Fetcher fetcher = {self->context.cache, self->context.key, .cancellation = &task->cancellation};
    Error error;
    if (!order->sent && is_called_off(order))
        return;
    self->last_wanted = clock_seconds();
    bool ready = order->sent || open_session(self, task, &fetcher, &error);
    if (ready && !order->sent && is_called_off(order))
        return;
    Outcome *outcome =
        ready && (order->sent || send_order(self, order, &error)) ? finish_task(self, order, &error) : NULL;
    mailbox_post(self->context.outcomes, outcome ? outcome : fail_task(self, task, &fetcher, &error));
}

static void wait_for_order(BlenderThread *self) {
    take_orders(self, 0);
    if (!self->orders)
        publish(self, ACTIVITY_IDLE, 0);
    for (double since = clock_seconds(); !self->orders;) {
        if (self->session && (clock_seconds() - since > KEPT_IDLE || session_is_lost(self->session)))
            close_session(self);
        take_orders(self, self->session ? IDLE_TICK : MAILBOX_FOREVER);
    }
}

static void *run(void *argument) {
    BlenderThread *self = argument;
    for (OrderKind kind = ORDER_TASK; kind != ORDER_END;) {
        wait_for_order(self);
        Order *order = self->orders;
        kind = order->kind;
        if (order->task) {
            do_task(self, order);
            blender_task_release(order->task);
        } else {
            close_session(self);
        }
        DL_DELETE(self->orders, order);
        free(order);
        self->orders_left--;
    }
    return NULL;
}

BlenderThread *blender_thread_new(const DeviceInfo *device, const BlenderThreadContext *context) {
    BlenderThread *self = NEW(BlenderThread);
    self->context = *context;
    self->host = (SessionHost){device, context->cache_folder, context->key, {may_go_on, self}, hear_progress};
    self->inbox = mailbox_new();
    pthread_mutex_init(&self->lock, NULL);
    self->thread = thread_start("blender", run, self);
    return self;
}

static void post(BlenderThread *self, Order order) {
    self->orders_left++;
    self->has_tasks = order.task;
    mailbox_post(self->inbox, memory_copy(&order, sizeof order));
}

bool blender_thread_free(BlenderThread *thread, double deadline) {
    if (!thread)
        return true;
    post(thread, (Order){.kind = ORDER_END});
    if (!thread_finish(thread->thread, deadline))
        return false;
    mailbox_free(thread->inbox);
    pthread_mutex_destroy(&thread->lock);
    free(thread);
    return true;
}

void blender_thread_add(BlenderThread *thread, BlenderTask *task) {
    thread->last_session = task->session;
    post(thread, (Order){ORDER_TASK, .task = blender_task_retain(task)});
}

bool blender_thread_is_idle_in(const BlenderThread *thread, const Hash *session) {
    return thread && thread->has_tasks && !thread->orders_left && hash_equal(&thread->last_session, session);
}

bool blender_thread_vacate(BlenderThread *thread) {
    if (thread && thread->has_tasks)
        post(thread, (Order){.kind = ORDER_VACATE});
    return !thread || !thread->orders_left;
}

BlenderStatus blender_thread_status(BlenderThread *thread) {
    if (!thread)
        return (BlenderStatus){0};
    pthread_mutex_lock(&thread->lock);
    BlenderStatus status = thread->published;
    pthread_mutex_unlock(&thread->lock);
    return status;
}
