#include "client/deliver/delivery.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>

#include "client/cancel.h"
#include "client/deliver/pattern.h"
#include "client/deliver/tag.h"
#include "client/farm/farm.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/mailbox.h"
#include "common/base/units.h"
#include "common/job/film_layout.h"

/* Each has a connection, and the coordinator reads frames for all of them with a few threads of its own. */
enum { MAX_THREADS = 16 };

/* Blender's frames come with layers, which may be many times their size, and which the job does not tell. */
enum { MAX_THREADS_WITH_LAYERS = 4 };

/* For the frames that the threads hold at one time. */
#define MEMORY_BUDGET (1ULL << 30)

/* Before asking again for a frame that the farm turned out not to have, so that the two do not spin. */
#define ABSENT_PAUSE_SECONDS 0.1

typedef enum FrameState {
    STATE_WANTED,
    STATE_OFFERED,
    STATE_DELIVERED,
    STATE_IN_MOVIE, /* that an earlier run has made */
} FrameState;

/* It goes to a thread, and comes back with its outcome. */
typedef struct FrameTask {
    uint32_t index;
    bool partial;
    FrameOutcome outcome;
    Error *error; /* for FRAME_NOT_WRITTEN */
} FrameTask;

struct Delivery {
    FrameWriter writer;
    SheafObserver observer;
    Mailbox *tasks, *outcomes;
    pthread_t threads[MAX_THREADS];
    size_t thread_count;
    uint8_t *states; /* a FrameState for each frame */
    uint32_t under_way, written, kept;
    bool found_absent; /* since the last offer */
    bool keeps_movie_frames;
};

static bool tell_delivered(const DeliveryOrder *order, Connection *connection, const FrameRun *runs,
                           size_t count, Error *error) {
    Message request = {MESSAGE_DELIVERED, .delivered = {order->id, order->token, {runs, count}}};
    Message *answer = client_ask(connection, &request, MESSAGE_DONE, error);
    bool told = answer;
    message_free(answer);
    return told;
}

static FrameOutcome deliver(FrameWriter *writer, Connection *connection, const FrameTask *task,
                            Error *error) {
    FrameOutcome outcome = frame_files_write(writer, connection, task->index, task->partial, error);
    if (outcome == FRAME_WRITTEN && writer->order.local_renderer &&
        !tell_delivered(&writer->order, connection, &(FrameRun){task->index, 1}, 1, error))
        return FRAME_NOT_WRITTEN;
    return outcome;
}

/* A thread ends when it is sent the delivery itself. */
static void *run_tasks(void *context) {
    Delivery *delivery = context;
    FrameWriter *writer = &delivery->writer;
    Connection *connection =
        farm_connect(writer->order.key, PATIENCE_LATER, PATIENCE_LATER, writer->order.cancel);
    for (FrameTask *task; (task = mailbox_take(delivery->tasks, MAILBOX_FOREVER)) != context;) {
        Error error;
        task->outcome = writer->stopping ? FRAME_ABSENT : deliver(writer, connection, task, &error);
        if (task->outcome == FRAME_NOT_WRITTEN)
            task->error = memory_copy(&error, sizeof error);
        mailbox_post(delivery->outcomes, task);
    }
    connection_free(connection);
    return NULL;
}

/* One more than the processors, as a thread spends part of its time waiting for the farm and the disk. */
static size_t count_threads(const Job *job) {
    cpu_set_t processors;
    sched_getaffinity(0, sizeof processors, &processors);
    FilmLayout layout = film_layout(&job->settings);
    uint64_t frame_size = sizeof(float) * layout.channels * layout.region.width * layout.region.height;
    uint64_t count = MIN(CPU_COUNT(&processors) + 1,
                         engine_is_blender(job->settings.engine) ? MAX_THREADS_WITH_LAYERS : MAX_THREADS);
    return MIN(MIN(count, job->frame_count), MAX(1, MEMORY_BUDGET / frame_size));
}

Delivery *delivery_new(const DeliveryOrder *order, const SheafObserver *observer, Error *error) {
    Movies *movies = NULL;
    if (order->output->movie &&
        !(movies = movies_open(order->output->pattern, order->job, order->cancel, error)))
        return NULL;
    Delivery *delivery = NEW(Delivery);
    delivery->observer = *observer;
    delivery->keeps_movie_frames = true;
    delivery->writer.movies = movies;
    delivery->writer.order = *order;
    delivery->writer.cache = scene_cache_new();
    delivery->tasks = mailbox_new();
    delivery->outcomes = mailbox_new();
    delivery->states = NEW_ARRAY(uint8_t, order->job->frame_count);
    delivery->thread_count = count_threads(order->job);
    for (size_t i = 0; i < delivery->thread_count; i++)
        if (pthread_create(&delivery->threads[i], NULL, run_tasks, delivery) != 0)
            abort();
    return delivery;
}

void delivery_free(Delivery *delivery) {
    if (!delivery)
        return;
    delivery->writer.stopping = true;
    for (size_t i = 0; i < delivery->thread_count; i++)
        mailbox_post(delivery->tasks, delivery);
    for (size_t i = 0; i < delivery->thread_count; i++)
        pthread_join(delivery->threads[i], NULL);
    for (FrameTask *task; (task = mailbox_take(delivery->outcomes, 0)); free(task))
        free(task->error);
    mailbox_free(delivery->tasks);
    mailbox_free(delivery->outcomes);
    movies_close(delivery->writer.movies, delivery->keeps_movie_frames);
    scene_cache_free(delivery->writer.cache);
    free(delivery->states);
    free(delivery);
}

static void find_movies(Delivery *delivery) {
    const DeliveryOrder *order = &delivery->writer.order;
    for (uint32_t first = 0, count; first < order->job->frame_count; first += count) {
        count = job_series(order->job, first)->frames.count;
        char *path = pattern_path(order->output->pattern, order->job, first);
        if (file_is_movie(path, order, first)) {
            memset(delivery->states + first, STATE_IN_MOVIE, count);
            delivery->kept += count;
        }
        free(path);
    }
}

bool delivery_skip_existing(Delivery *delivery, Connection *connection, Error *error) {
    const DeliveryOrder *order = &delivery->writer.order;
    if (!order->local_renderer || order->overwrite)
        return true;
    if (order->output->movie)
        find_movies(delivery);
    ARRAY(FrameRun) runs = {0};
    for (uint32_t index = 0; index < order->job->frame_count && cancel_check(order->cancel, error); index++) {
        if (delivery->states[index] != STATE_IN_MOVIE && !frame_files_exist(&delivery->writer, index))
            continue;
        FrameRun *last = runs.count ? &runs.items[runs.count - 1] : NULL;
        if (last && last->first + last->count == index)
            last->count++;
        else
            ARRAY_PUSH(&runs, (FrameRun){index, 1});
    }
    bool told = tell_delivered(order, connection, runs.items, runs.count, error);
    free(runs.items);
    return told;
}

void delivery_offer(Delivery *delivery, const FrameRun *runs, size_t count, bool partial) {
    uint64_t frames = delivery->writer.order.job->frame_count;
    delivery->found_absent = false;
    for (const FrameRun *run = runs; run < runs + count; run++) {
        uint8_t *state = delivery->states + MIN(run->first, frames);
        const uint8_t *end = delivery->states + MIN((uint64_t)run->first + run->count, frames);
        while ((state = memchr(state, STATE_WANTED, end - state))) {
            *state = STATE_OFFERED;
            delivery->under_way++;
            FrameTask task = {(uint32_t)(state - delivery->states), .partial = partial};
            mailbox_post(delivery->tasks, memory_copy(&task, sizeof task));
        }
    }
}

static void announce(const Delivery *delivery, uint32_t index) {
    const DeliveryOrder *order = &delivery->writer.order;
    if (!delivery->observer.delivered)
        return;
    char *path = pattern_path(order->output->pattern, order->job, index);
    delivery->observer.delivered(delivery->observer.context, index, path);
    free(path);
}

static bool take_outcome(Delivery *delivery, FrameTask *task, Error *error) {
    FrameOutcome outcome = task->outcome;
    delivery->under_way--;
    delivery->written += outcome == FRAME_WRITTEN;
    delivery->kept += outcome == FRAME_KEPT;
    delivery->found_absent |= outcome == FRAME_ABSENT && !task->partial;
    delivery->states[task->index] = outcome == FRAME_ABSENT ? STATE_WANTED : STATE_DELIVERED;
    if ((outcome == FRAME_WRITTEN || outcome == FRAME_KEPT) && !delivery->writer.movies)
        announce(delivery, task->index);
    if (task->error)
        *error = *task->error;
    free(task->error);
    free(task);
    return outcome != FRAME_NOT_WRITTEN;
}

bool delivery_collect(Delivery *delivery, double seconds, Error *error) {
    double deadline = clock_seconds() + seconds;
    FrameTask *task;
    while (delivery->under_way &&
           (task = mailbox_take(delivery->outcomes, fmax(0, deadline - clock_seconds()))))
        if (!take_outcome(delivery, task, error))
            return false;
    return sheaf_cancel_sleep(delivery->writer.order.cancel,
                              delivery->found_absent ? ABSENT_PAUSE_SECONDS : 0, error);
}

bool delivery_is_complete(const Delivery *delivery) {
    return !delivery->under_way && !delivery->found_absent;
}

uint32_t delivery_count(const Delivery *delivery) {
    return delivery->written + delivery->kept;
}

static bool make_movie(Delivery *delivery, uint32_t first, uint32_t count, Error *error) {
    const DeliveryOrder *order = &delivery->writer.order;
    char *path = pattern_path(order->output->pattern, order->job, first);
    char *comment = order->local_renderer ? movie_tag(order, first) : string_copy("");
    bool was_there = delivery->states[first] == STATE_IN_MOVIE;
    bool made = was_there || movies_make(delivery->writer.movies, first, comment, error);
    if (made) {
        log_info(was_there ? "%s (%s) was there already" : "Wrote %s (%s)", path,
                 figure_of(count, "frame").text);
        announce(delivery, first);
    }
    free(comment);
    free(path);
    return made;
}

/* A shot that lacks a frame gets no movie. Its other frames stay where they are the only copy. */
static bool make_movies(Delivery *delivery, Error *error) {
    const DeliveryOrder *order = &delivery->writer.order;
    bool lacks_any = false;
    for (uint32_t first = 0, count; first < order->job->frame_count; first += count) {
        count = job_series(order->job, first)->frames.count;
        if (memchr(delivery->states + first, STATE_WANTED, count))
            lacks_any = true;
        else if (!make_movie(delivery, first, count, error))
            return false;
    }
    delivery->keeps_movie_frames = lacks_any && order->local_renderer;
    return true;
}

bool delivery_finish(Delivery *delivery, Error *error) {
    const DeliveryOrder *order = &delivery->writer.order;
    if (delivery->writer.node_outputs)
        log_info("Wrote %s of File Output nodes", figure_of(delivery->writer.node_outputs, "file").text);
    if (order->output->movie)
        return make_movies(delivery, error);
    if (order->job->frame_count == 1 && delivery_count(delivery)) {
        char *path = pattern_path(order->output->pattern, order->job, 0);
        log_info(delivery->written ? "Wrote %s" : "%s was there already", path);
        free(path);
    } else if (delivery->kept) {
        log_info("Wrote %s to %s; %s there already", figure_of(delivery->written, "frame").text,
                 order->output->pattern, figure_count(delivery->kept).text);
    } else if (delivery->written) {
        log_info("Wrote %s to %s", figure_of(delivery->written, "frame").text, order->output->pattern);
    }
    return true;
}
