/* The loop's side of task.h: what a task holds while it is out, and what becomes of one that fails. While a
 * write is stuck, this halts its job in the scheduler, or the whole scheduler if the write is a commit. */
#pragma once

#include "coordinator/pixels/attachment_file.h"
#include "coordinator/serve/request.h"
#include "coordinator/serve/task.h"

typedef struct Tasks Tasks;

/* Takes the database. */
Tasks *tasks_new(const char *folder, Database *database, Scheduler *scheduler);

/* No task may be out. */
void tasks_free(Tasks *self);

/* Sets `*task` to `plan`, and posts it. It takes a reference to the plan's request, and to its job or else
 * the request's. */
void tasks_start(Tasks *self, Task *task, Task plan);

/* From its `done`: the task goes on, elsewhere. */
void tasks_continue(Tasks *self, Task *task, TaskQueue queue, const TaskType *type);

/* From its `done`: the task goes on as if it were of this type, and had failed once with its error. */
void tasks_retry_as(Tasks *self, Task *task, const TaskType *type);

/* Readable when a task has come back. */
int tasks_descriptor(const Tasks *self);

/* Calls `done` for those that have come back. It waits so many seconds for the first. */
void tasks_take_back(Tasks *self, double seconds);

/* Tries again what has failed. True, now and then, while writes fail and more room on the disk might help. */
bool tasks_tend(Tasks *self);

bool tasks_are_out(const Tasks *self);

/* From now on, nothing is tried again. */
void tasks_stop(Tasks *self);
bool tasks_are_stopping(const Tasks *self);

/* Always the same for one session, so that its reads are answered in order. */
TaskQueue tasks_read_queue(const Request *request);

/* Answers DONE once all that has been posted to the store is on disk. */
void tasks_answer_when_stored(Tasks *self, Request *request);

/* Takes the path. */
void tasks_remove_file(Tasks *self, char *path);

/* Removes its file, unless it is of size 0 and so has none. */
void tasks_remove_attachment(Tasks *self, const Attachment *attachment);
