#include "coordinator/serve/task_threads.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <utlist.h>

/* Soon enough that work goes on as soon as there is room, and seldom enough to cost nothing. */
#define COMMIT_RETRY_SECONDS 0.2

/* They mostly wait for syncs, so that a few keep a disk busy. */
enum { PIXEL_THREADS = 4 };

typedef struct Thread {
    TaskThreads *pool;
    Mailbox *tasks;
    pthread_t id;
} Thread;

struct TaskThreads {
    const char *folder;
    Database *database;
    Mailbox *returns, *tasks[QUEUE_COUNT];
    Thread threads[QUEUE_COUNT + PIXEL_THREADS];
    size_t thread_count;
    atomic_bool giving_up;
    pthread_mutex_t lock; /* of `trouble` */
    Error trouble;
};

static Task END_OF_TASKS;

static void *serve_queue(void *argument) {
    Thread *self = argument;
    for (Task *task; (task = mailbox_take(self->tasks, MAILBOX_FOREVER)) != &END_OF_TASKS;) {
        task->type->run(task, &(Storage){self->pool->folder, NULL});
        mailbox_post(self->pool->returns, task);
    }
    return NULL;
}

/* Leaves in the list those that must be tried again. */
static void commit(TaskThreads *self, Task **writes) {
    Task *task, *next;
    Error failure = {0};
    database_begin(self->database);
    DL_FOREACH(*writes, task) {
        task->error.kind = ERROR_NONE;
        task->type->run(task, &(Storage){self->folder, self->database});
    }
    database_end(self->database, &failure);
    DL_FOREACH_SAFE(*writes, task, next) {
        if (failure.kind && task->type->retry == TRY_FOREVER && !self->giving_up)
            continue;
        if (failure.kind)
            task->error = failure;
        DL_DELETE(*writes, task);
        mailbox_post(self->returns, task);
    }
    pthread_mutex_lock(&self->lock);
    self->trouble = *writes ? failure : (Error){0};
    pthread_mutex_unlock(&self->lock);
}

static void *serve_store(void *argument) {
    Thread *thread = argument;
    TaskThreads *self = thread->pool;
    Task *writes = NULL;
    for (;;) {
        Task *queries = NULL, *next;
        Task *task = mailbox_take(thread->tasks, writes ? COMMIT_RETRY_SECONDS : MAILBOX_FOREVER);
        if (task == &END_OF_TASKS)
            return NULL;
        for (; task; task = mailbox_take(thread->tasks, 0)) {
            Task **list = task->queue == QUEUE_WRITE ? &writes : &queries;
            DL_APPEND(*list, task);
        }
        if (writes)
            commit(self, &writes);
        DL_FOREACH_SAFE(queries, task, next) {
            task->type->run(task, &(Storage){self->folder, self->database});
            database_end(self->database, &task->error);
            mailbox_post(self->returns, task);
        }
    }
}

static void start_thread(TaskThreads *self, TaskQueue queue) {
    Thread *thread = &self->threads[self->thread_count++];
    *thread = (Thread){self, .tasks = self->tasks[queue]};
    if (pthread_create(&thread->id, NULL, queue == QUEUE_WRITE ? serve_store : serve_queue, thread) != 0)
        abort();
    pthread_setname_np(thread->id, queue == QUEUE_WRITE    ? "store"
                                   : queue == QUEUE_PIXELS ? "pixels"
                                                           : "task");
}

TaskThreads *task_threads_new(const char *folder, Database *database, Mailbox *returns) {
    TaskThreads *self = NEW(TaskThreads);
    *self = (TaskThreads){folder, database, .returns = returns};
    pthread_mutex_init(&self->lock, NULL);
    /* With every signal blocked, no write is interrupted, and one past a size limit fails like any other. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    for (TaskQueue queue = 0; queue < QUEUE_COUNT; queue++) {
        self->tasks[queue] = queue == QUEUE_QUERY ? NULL : mailbox_new();
        for (int i = 0; self->tasks[queue] && i < (queue == QUEUE_PIXELS ? PIXEL_THREADS : 1); i++)
            start_thread(self, queue);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return self;
}

void task_threads_free(TaskThreads *self) {
    for (size_t i = 0; i < self->thread_count; i++)
        mailbox_post(self->threads[i].tasks, &END_OF_TASKS);
    for (size_t i = 0; i < self->thread_count; i++)
        pthread_join(self->threads[i].id, NULL);
    for (TaskQueue queue = 0; queue < QUEUE_COUNT; queue++)
        mailbox_free(self->tasks[queue]);
    pthread_mutex_destroy(&self->lock);
    database_close(self->database);
    free(self);
}

void task_threads_post(TaskThreads *self, Task *task) {
    mailbox_post(self->tasks[task->queue == QUEUE_QUERY ? QUEUE_WRITE : task->queue], task);
}

Error task_threads_trouble(TaskThreads *self) {
    pthread_mutex_lock(&self->lock);
    Error trouble = self->trouble;
    pthread_mutex_unlock(&self->lock);
    return trouble;
}

void task_threads_give_up(TaskThreads *self) {
    self->giving_up = true;
}
