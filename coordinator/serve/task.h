/* Whatever would make the loop wait is a task: it runs on another thread, and comes back by mailbox.
 * tasks.h starts them, and task_threads.h runs them. */
#pragma once

#include "coordinator/store/database.h"

/* Each has a thread. A few are enough for one slow transfer not to hold up the others. */
enum { READ_QUEUES = 4, UPLOAD_QUEUES = 4 };

/* Each keeps its tasks in order, but for QUEUE_PIXELS, which has several threads. */
typedef enum TaskQueue {
    QUEUE_WRITE, /* to the database */
    QUEUE_QUERY, /* on the same thread as QUEUE_WRITE */
    QUEUE_PIXELS,
    QUEUE_PREVIEW,
    QUEUE_TEXT, /* encodes and decodes jobs' descriptions */
    QUEUE_READ,
    QUEUE_UPLOAD = QUEUE_READ + READ_QUEUES,
    QUEUE_COUNT = QUEUE_UPLOAD + UPLOAD_QUEUES,
} TaskQueue;

/* What is done about ERROR_DISK. */
typedef enum RetryPolicy {
    TRY_ONCE,
    TRY_BRIEFLY, /* someone waits for the answer */
    TRY_FOREVER, /* and meanwhile its job gets no lease; if it is a commit, no job does */
} RetryPolicy;

/* All that a task may touch while it runs, besides itself. */
typedef struct Storage {
    const char *folder;
    Database *database; /* only on the store's thread */
} Storage;

typedef struct Task Task;

typedef struct TaskType {
    /* On its queue's thread. It may be run again after a failure, the commit's included. */
    void (*run)(Task *task, const Storage *storage);
    /* On the loop's, once, whatever came of it. It may continue the task, and may be NULL. */
    void (*done)(Task *task);
    RetryPolicy retry;
} TaskType;

/* The first member of a larger struct. When it ends it is freed, and what it holds is let go. */
struct Task {
    const TaskType *type;
    TaskQueue queue;
    void *owner;             /* for `done` */
    struct Request *request; /* may be NULL; if the task fails, that is the answer */
    struct JobEntry *job;    /* may be NULL */
    const bool *abandoned;   /* may be NULL; once true, the task is not tried again */
    Error error;

    /* For tasks.c and task_threads.c. */
    bool posted;
    unsigned failures;
    Task *prev, *next, *next_stuck;
};
