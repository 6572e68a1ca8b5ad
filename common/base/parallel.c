#include "common/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "common/base/cancel_point.h"

enum { MAX_THREADS = 32 };

typedef struct Loop {
    ParallelTask *task;
    void *context;
    size_t count;
    const atomic_bool *cancel_flag;
    atomic_size_t next;
} Loop;

static void *run(void *argument) {
    Loop *loop = argument;
    cancel_flag_set(loop->cancel_flag);
    for (size_t index; (index = loop->next++) < loop->count;)
        loop->task(loop->context, index);
    return NULL;
}

void parallel_for(size_t count, ParallelTask *task, void *context) {
    if (count <= 1) { /* callers with many small loops are spared a system call for each */
        if (count)
            task(context, 0);
        return;
    }
    cpu_set_t allowed;
    size_t processors =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MAX_THREADS;
    Loop loop = {task, context, count, cancel_flag(), 0};
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < count && started + 1 < processors && started + 1 < MAX_THREADS &&
           pthread_create(&helpers[started], NULL, run, &loop) == 0)
        started++;
    run(&loop);
    while (started)
        pthread_join(helpers[--started], NULL);
}
