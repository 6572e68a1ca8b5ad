#include "coordinator/serve/tasks.h"

#include <unistd.h>
#include <utlist.h>

#include "coordinator/schedule/scheduler.h"
#include "coordinator/serve/task_threads.h"

/* Soon enough that a job goes on as soon as there is room, and seldom enough to cost nothing. */
#define RETRY_SECONDS 0.2

/* Long enough for cancelled jobs to give up their room, and far within the time that a client waits. */
enum { BRIEF_ATTEMPTS = 4 };

struct Tasks {
    const char *folder;
    Scheduler *scheduler;
    TaskThreads *threads;
    Mailbox *returns;
    unsigned out;
    Task *retries; /* those that wait for `next_retry` */
    Task *stuck;   /* those of TRY_FOREVER that have failed, whether they wait or run just now */
    double next_retry, next_call_for_room;
    Error trouble; /* why the store cannot commit */
    bool stopping;
};

Tasks *tasks_new(const char *folder, Database *database, Scheduler *scheduler) {
    Tasks *self = NEW(Tasks);
    *self = (Tasks){folder, scheduler, .returns = mailbox_new()};
    self->threads = task_threads_new(folder, database, self->returns);
    return self;
}

void tasks_free(Tasks *self) {
    task_threads_free(self->threads);
    mailbox_free(self->returns);
    free(self);
}

static void post(Tasks *self, Task *task) {
    task->error.kind = ERROR_NONE;
    task->posted = true;
    task_threads_post(self->threads, task);
}

void tasks_continue(Tasks *self, Task *task, TaskQueue queue, const TaskType *type) {
    task->queue = queue;
    task->type = type;
    task->failures = 0;
    post(self, task);
}

void tasks_start(Tasks *self, Task *task, Task plan) {
    *task = plan;
    if (task->request)
        request_retain(task->request);
    if (task->request && !task->job)
        task->job = task->request->job;
    if (task->job)
        job_entry_retain(task->job);
    self->out++;
    post(self, task);
}

static bool will_be_retried(const Tasks *self, const Task *task) {
    if (task->error.kind != ERROR_DISK || self->stopping || (task->abandoned && *task->abandoned))
        return false;
    return task->type->retry == TRY_FOREVER ||
           (task->type->retry == TRY_BRIEFLY && task->failures + 1 < BRIEF_ATTEMPTS);
}

static bool has_stuck_task(const Tasks *self, const JobEntry *entry) {
    const Task *task;
    LL_SEARCH_SCALAR2(self->stuck, task, job, entry, next_stuck);
    return task;
}

/* Only writes of pixels come back to be tried for ever, and each belongs to a job. */
static void note_stuck(Tasks *self, Task *task) {
    FarmJob *job = task->job->job;
    bool is_first = !has_stuck_task(self, task->job);
    LL_PREPEND2(self->stuck, task, next_stuck);
    if (!is_first)
        return;
    farm_job_log(self->scheduler, job, LOG_LEVEL_WARNING, NULL, "cannot write, so it waits: %s",
                 task->error.message);
    scheduler_halt_job(self->scheduler, job, task->error.message);
}

static void note_unstuck(Tasks *self, Task *task) {
    LL_DELETE2(self->stuck, task, next_stuck);
    if (!has_stuck_task(self, task->job))
        scheduler_halt_job(self->scheduler, task->job->job, NULL);
}

static void retry_later(Tasks *self, Task *task) {
    if (!task->failures++ && task->type->retry == TRY_FOREVER)
        note_stuck(self, task);
    if (!self->retries)
        self->next_retry = self->scheduler->now + RETRY_SECONDS;
    DL_APPEND(self->retries, task);
}

void tasks_retry_as(Tasks *self, Task *task, const TaskType *type) {
    task->type = type;
    task->failures = 0;
    task->posted = true;
    retry_later(self, task);
}

static void take_back(Tasks *self, Task *task) {
    if (will_be_retried(self, task)) {
        retry_later(self, task);
        return;
    }
    if (task->failures && task->type->retry == TRY_FOREVER)
        note_unstuck(self, task);
    task->posted = false;
    if (task->type->done)
        task->type->done(task);
    if (task->posted)
        return;
    if (task->request && task->error.kind)
        request_fail(task->request, task->error.kind, "%s%s",
                     task->error.kind == ERROR_DISK ? "on the coordinator: " : "", task->error.message);
    if (task->request)
        request_release(task->request);
    if (task->job)
        job_entry_release(task->job);
    free(task);
    self->out--;
}

int tasks_descriptor(const Tasks *self) {
    return mailbox_descriptor(self->returns);
}

void tasks_take_back(Tasks *self, double seconds) {
    for (Task *task = mailbox_take(self->returns, seconds); task; task = mailbox_take(self->returns, 0))
        take_back(self, task);
}

static void halt_while_store_is_stuck(Tasks *self) {
    self->trouble = task_threads_trouble(self->threads);
    if (self->trouble.kind && !self->scheduler->halted)
        log_warning("cannot write, so work is paused: %s", self->trouble.message);
    if (!self->trouble.kind && self->scheduler->halted)
        log_info("writing works again");
    self->scheduler->halted = self->trouble.kind ? self->trouble.message : NULL;
}

bool tasks_tend(Tasks *self) {
    double now = self->scheduler->now;
    while (self->retries && (self->stopping || now >= self->next_retry)) {
        Task *task = self->retries;
        DL_DELETE(self->retries, task);
        post(self, task);
    }
    halt_while_store_is_stuck(self);
    bool wants_room = (self->retries || self->trouble.kind) && now >= self->next_call_for_room;
    if (wants_room)
        self->next_call_for_room = now + RETRY_SECONDS;
    return wants_room;
}

bool tasks_are_out(const Tasks *self) {
    return self->out;
}

void tasks_stop(Tasks *self) {
    self->stopping = true;
    task_threads_give_up(self->threads);
}

bool tasks_are_stopping(const Tasks *self) {
    return self->stopping;
}

TaskQueue tasks_read_queue(const Request *request) {
    return QUEUE_READ + request->session->serial % READ_QUEUES;
}

static void write_nothing(Task *task, const Storage *storage) {
    (void)task, (void)storage;
}

static void tell_stored(Task *task) {
    if (task->error.kind)
        error_prefix(&task->error, "the change holds, but is not on disk yet");
    else
        request_answer(task->request, &(Message){.type = MESSAGE_DONE});
}

void tasks_answer_when_stored(Tasks *self, Request *request) {
    static const TaskType TYPE = {write_nothing, tell_stored, TRY_BRIEFLY};
    tasks_start(self, NEW(Task), (Task){&TYPE, QUEUE_WRITE, .request = request});
}

typedef struct Removal {
    Task task;
    char *path;
} Removal;

static void remove_file(Task *task, const Storage *storage) {
    (void)storage;
    Removal *removal = (Removal *)task;
    unlink(removal->path);
    free(removal->path);
}

void tasks_remove_file(Tasks *self, char *path) {
    static const TaskType TYPE = {remove_file, NULL, TRY_ONCE};
    Removal *removal = NEW(Removal);
    removal->path = path;
    tasks_start(self, &removal->task, (Task){&TYPE, .queue = QUEUE_PIXELS});
}

void tasks_remove_attachment(Tasks *self, const Attachment *attachment) {
    if (attachment->stored.size)
        tasks_remove_file(self, attachment_path(self->folder, attachment));
}
