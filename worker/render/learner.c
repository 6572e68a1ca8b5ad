#include "worker/render/learner.h"

#include <pthread.h>
#include <string.h>
#include <utlist.h>

#include "worker/render/frame.h"
#include "worker/render/guide.h"
#include "worker/render/learning_pass.h"

typedef enum TaskState { TASK_WAITING, TASK_TRACING, TASK_FITTING } TaskState;

/* A frame in line. */
typedef struct LearningTask {
    RenderFrame *frame;
    TaskState state;
    struct LearningTask *prev, *next;

    /* While it is fitting, these belong to `thread`, until that sets `fitted`. */
    pthread_t thread;
    Observations observations;
    RenderFrame *guided;
    Error error;
    atomic_bool fitted;
} LearningTask;

struct Learner {
    uint64_t id; /* marks its guided copies; unlike its address, no later learner has it again */
    Residency *residency;
    LearningPass *pass;
    LearningTask *tasks;   /* oldest first */
    LearningTask *tracing; /* the one that has the pass */
    uint64_t pass_behind;  /* the QueuePosition.sent when the pass last queued work */
    uint64_t learnt;
};

Learner *learner_new(Residency *residency, uint32_t grid) {
    static _Atomic uint64_t last_id;
    Learner *learner = NEW(Learner);
    *learner = (Learner){.id = ++last_id,
                         .residency = residency,
                         .pass = learning_pass_new(residency->device, grid ? grid : LEARNING_DEFAULT_GRID)};
    residency->room -= learning_pass_bytes(learner->pass);
    return learner;
}

static void end_tracing(Learner *learner, const LearningTask *task) {
    residency_unpin(learner->residency, task->frame);
    learner->tracing = NULL;
}

static void free_task(Learner *learner, LearningTask *task) {
    DL_DELETE(learner->tasks, task);
    observations_release(&task->observations);
    render_frame_release(task->guided);
    render_frame_release(task->frame);
    free(task);
}

static LearningTask *find_task(const Learner *learner, const RenderFrame *frame) {
    LearningTask *task;
    LL_SEARCH_SCALAR(learner->tasks, task, frame, frame);
    return task;
}

void learner_remove(Learner *learner, const RenderFrame *frame) {
    LearningTask *task = find_task(learner, frame);
    if (!task)
        return;
    if (task->state == TASK_TRACING) {
        learning_pass_abandon(learner->pass);
        end_tracing(learner, task);
    } else if (task->state == TASK_FITTING) {
        pthread_join(task->thread, NULL);
    }
    free_task(learner, task);
}

void learner_free(Learner *learner) {
    while (learner->tasks)
        learner_remove(learner, learner->tasks->frame);
    learning_pass_free(learner->pass);
    free(learner);
}

bool learner_prepare(Learner *learner, const RenderFrame *frame, Error *error) {
    return learning_pass_prepare(learner->pass, frame, error);
}

RenderFrame *learner_result(const Learner *learner, const RenderFrame *frame) {
    RenderFrame *guided = frame->guided;
    while (guided && guided->learner != learner->id)
        guided = guided->guided;
    return guided;
}

void learner_add(Learner *learner, RenderFrame *frame) {
    if (learner_result(learner, frame) || find_task(learner, frame))
        return;
    LearningTask *task = NEW(LearningTask);
    task->frame = render_frame_retain(frame);
    DL_APPEND(learner->tasks, task);
}

static void *fit(void *argument) {
    LearningTask *task = argument;
    task->guided = render_frame_copy(task->frame);
    guide_fit(task->guided, &task->observations, &task->error);
    task->fitted = true;
    return NULL;
}

static bool await_pass(Learner *learner, QueuePosition queue, Error *error) {
    LearningTask *task = learner->tracing;
    Records records;
    learner->pass_behind = queue.sent;
    if (!learning_pass_await(learner->pass, &records))
        return true;
    end_tracing(learner, task);
    task->observations = observations_from(&records, task->frame->sky_light.patch_radiance);
    task->state = TASK_FITTING;
    int failure = pthread_create(&task->thread, NULL, fit, task);
    if (!failure)
        return true;
    free_task(learner, task);
    return error_set(error, ERROR_NO_ROOM, "cannot start a thread: %s", strerror(failure));
}

/* Other devices' threads may add their copies to the frame at the same time. */
static bool await_fit(Learner *learner, LearningTask *task, Error *error) {
    pthread_join(task->thread, NULL);
    bool fitted = !task->error.kind;
    if (fitted) {
        RenderFrame *others = task->frame->guided;
        task->guided->learner = learner->id;
        do
            task->guided->guided = others;
        while (!atomic_compare_exchange_weak(&task->frame->guided, &others, task->guided));
        task->guided = NULL;
        learner->learnt++;
    } else {
        *error = task->error;
    }
    free_task(learner, task);
    return fitted;
}

/* A frame that does not fit beside those being rendered waits for them to end. */
static bool begin_next_pass(Learner *learner, QueuePosition queue, Error *error) {
    LearningTask *task;
    Buffer *pages[MAX_PAGES];
    LL_SEARCH_SCALAR(learner->tasks, task, state, TASK_WAITING);
    if (learner->tracing || !task || !residency_pin(learner->residency, task->frame, pages))
        return true;
    task->state = TASK_TRACING;
    learner->tracing = task;
    learner->pass_behind = queue.sent;
    return learning_pass_begin(learner->pass, task->frame, pages, error);
}

bool learner_poll(Learner *learner, QueuePosition queue, Error *error) {
    if (learner->tracing && queue.finished >= learner->pass_behind && !await_pass(learner, queue, error))
        return false;
    while (learner->tasks && learner->tasks->fitted)
        if (!await_fit(learner, learner->tasks, error))
            return false;
    return begin_next_pass(learner, queue, error);
}

bool learner_wait(Learner *learner, QueuePosition queue, Error *error) {
    if (learner->tasks && learner->tasks->state == TASK_FITTING)
        return await_fit(learner, learner->tasks, error);
    if (learner->tracing && !await_pass(learner, queue, error))
        return false;
    return begin_next_pass(learner, queue, error);
}

uint64_t learner_count(const Learner *learner) {
    return learner->learnt;
}
