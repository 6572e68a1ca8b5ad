/* Whatever would make the loop wait is a task: it runs on another thread, and comes back by mailbox.
 *
 * The store's thread takes all the writes that wait as one transaction, so the slower the disk, the more each
 * commit carries. Writes take effect in the order posted; a query sees those before it, unless they are
 * stuck. */
#pragma once

#include "common/base/mailbox.h"
#include "coordinator/coordinator.h"
#include "coordinator/store/database.h"

enum { READ_LANES = 4, UPLOAD_LANES = 4 };

/* Each keeps its tasks in order, but for LANE_PIXELS, which has several threads. */
typedef enum Lane {
    LANE_WRITE,
    LANE_QUERY, /* on the same thread as LANE_WRITE */
    LANE_PIXELS,
    LANE_PREVIEW,
    LANE_TEXT,
    LANE_READ,
    LANE_UPLOAD = LANE_READ + READ_LANES,
    LANE_COUNT = LANE_UPLOAD + UPLOAD_LANES,
} Lane;

/* What is done about ERROR_DISK. */
typedef enum Persistence {
    TRY_ONCE,
    TRY_BRIEFLY, /* someone waits for the answer */
    TRY_FOREVER, /* and meanwhile its job gets no lease; if it is a commit, no job does */
} Persistence;

/* All that a task may touch, besides itself. */
typedef struct Workplace {
    const char *folder;
    Database *database; /* on the store's thread */
} Workplace;

typedef struct Task Task;

typedef struct TaskType {
    /* On the lane's thread. It may be run again after a failure, the commit's included. */
    void (*run)(Task *task, const Workplace *place);
    /* On the loop's, once, whatever came of it. It may post the task again, and may be NULL. */
    void (*done)(Coordinator *coordinator, Task *task);
    Persistence persistence;
} TaskType;

/* The first member of a larger struct. When it ends it is freed, and what it holds is let go. */
struct Task {
    const TaskType *type;
    struct Request *request; /* may be NULL; if the task fails, that is the answer */
    struct JobEntry *job;    /* may be NULL */
    const bool *abandoned;   /* may be NULL; once true, the task is not tried again */
    Error error;

    Lane lane;
    bool posted;
    unsigned failures;
    Task *prev, *next;
};

typedef struct Lanes Lanes;

/* Takes the database. */
Lanes *lanes_new(const char *folder, Database *database, Mailbox *returns);

/* Every task must have come back. */
void lanes_free(Lanes *lanes);

void lanes_post(Lanes *lanes, Task *task);

/* Why writes of TRY_FOREVER are stuck. They wait on the store's thread, so as to keep their order. */
Error lanes_trouble(Lanes *lanes);

/* From now on such writes come back as failed instead. */
void lanes_give_up(Lanes *lanes);
