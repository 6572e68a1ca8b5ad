/* The threads that run tasks, and post each to `returns` when it has run.
 *
 * The store's thread takes all the writes that wait as one transaction, so the slower the disk, the more each
 * commit carries. Writes take effect in the order posted; a query sees those before it, unless they are
 * stuck. */
#pragma once

#include "common/base/mailbox.h"
#include "coordinator/serve/task.h"

typedef struct TaskThreads TaskThreads;

/* Takes the database. */
TaskThreads *task_threads_new(const char *folder, Database *database, Mailbox *returns);

/* Every task must have come back. */
void task_threads_free(TaskThreads *self);

void task_threads_post(TaskThreads *self, Task *task);

/* Why writes of TRY_FOREVER are stuck. They wait on the store's thread, so as to keep their order. */
Error task_threads_trouble(TaskThreads *self);

/* From now on such writes come back as failed instead. */
void task_threads_give_up(TaskThreads *self);
