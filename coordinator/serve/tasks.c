/* The loop's side of lanes.h: what a task holds, and what becomes of one that fails. */
#include <unistd.h>

#include "coordinator/serve/server.h"

#define RETRY_SECONDS 0.2

enum { BRIEF_ATTEMPTS = 4 };

static void post(Coordinator *self, Task *task) {
    task->error.kind = ERROR_NONE;
    task->posted = true;
    lanes_post(self->lanes, task);
}

void task_continue(Coordinator *self, Task *task, Lane lane, const TaskType *type) {
    task->lane = lane;
    task->type = type;
    task->failures = 0;
    post(self, task);
}

void task_start(Coordinator *self, Task *task, Lane lane, const TaskType *type, Request *request,
                JobEntry *job) {
    task->request = request ? request_retain(request) : NULL;
    task->job = job ? job : request ? request->job : NULL;
    if (task->job)
        job_retain(task->job);
    self->tasks_out++;
    task_continue(self, task, lane, type);
}

static bool will_be_retried(const Coordinator *self, const Task *task) {
    if (task->error.kind != ERROR_DISK || self->stopping || (task->abandoned && *task->abandoned))
        return false;
    return task->type->persistence == TRY_FOREVER ||
           (task->type->persistence == TRY_BRIEFLY && task->failures + 1 < BRIEF_ATTEMPTS);
}

/* Only writes of pixels come back to be tried for ever, and each belongs to a job. */
static void note_stuck(Coordinator *self, Task *task) {
    if (task->job->tasks_stuck++)
        return;
    char *text = string_format("cannot write, so it waits: %s", task->error.message);
    records_note(self, task->job->job, LOG_LEVEL_WARNING, NULL, text);
    free(text);
    scheduler_halt_job(&self->scheduler, task->job->job, task->error.message);
}

static void note_unstuck(Coordinator *self, Task *task) {
    if (!--task->job->tasks_stuck)
        scheduler_halt_job(&self->scheduler, task->job->job, NULL);
}

static void retry_later(Coordinator *self, Task *task) {
    if (!task->failures++ && task->type->persistence == TRY_FOREVER)
        note_stuck(self, task);
    if (!self->retries)
        self->next_retry = self->scheduler.now + RETRY_SECONDS;
    DL_APPEND(self->retries, task);
}

void task_retry_as(Coordinator *self, Task *task, const TaskType *type) {
    task->type = type;
    task->failures = 0;
    task->posted = true;
    retry_later(self, task);
}

static void take_back(Coordinator *self, Task *task) {
    if (will_be_retried(self, task)) {
        retry_later(self, task);
        return;
    }
    if (task->failures && task->type->persistence == TRY_FOREVER)
        note_unstuck(self, task);
    task->posted = false;
    if (task->type->done)
        task->type->done(self, task);
    if (task->posted)
        return;
    if (task->request && task->error.kind)
        answer_failure(self, task->request, task->error.kind, "%s%s",
                       task->error.kind == ERROR_DISK ? "on the coordinator: " : "", task->error.message);
    if (task->request)
        request_release(self, task->request);
    if (task->job)
        job_release(self, task->job);
    free(task);
    self->tasks_out--;
}

void tasks_take_back(Coordinator *self, double seconds) {
    for (Task *task = mailbox_take(self->returns, seconds); task; task = mailbox_take(self->returns, 0))
        take_back(self, task);
}

void tasks_tend(Coordinator *self) {
    while (self->retries && (self->stopping || self->scheduler.now >= self->next_retry)) {
        Task *task = self->retries;
        DL_DELETE(self->retries, task);
        post(self, task);
    }
    self->trouble = lanes_trouble(self->lanes);
    if ((self->retries || self->trouble.kind) && self->scheduler.now >= self->next_reclaim) {
        self->next_reclaim = self->scheduler.now + RETRY_SECONDS;
        room_reclaim(self);
    }
    if (self->trouble.kind && !self->scheduler.halted)
        log_warning("cannot write, so work is paused: %s", self->trouble.message);
    if (!self->trouble.kind && self->scheduler.halted)
        log_info("writing works again");
    self->scheduler.halted = self->trouble.kind ? self->trouble.message : NULL;
}

typedef struct Removal {
    Task task;
    char *path;
} Removal;

static void remove_file(Task *task, const Workplace *place) {
    (void)place;
    Removal *removal = (Removal *)task;
    unlink(removal->path);
    free(removal->path);
}

void remove_file_later(Coordinator *self, char *path) {
    static const TaskType TYPE = {remove_file, NULL, TRY_ONCE};
    Removal *removal = NEW(Removal);
    removal->path = path;
    task_start(self, &removal->task, LANE_PIXELS, &TYPE, NULL, NULL);
}
