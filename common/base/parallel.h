/* Spreads independent pieces of work over the processors that this process may use. */
#pragma once

#include <stddef.h>

typedef void ParallelTask(void *context, size_t index);

/* Calls `task` once for each index below `count`, in any order, and returns when all are done. Tasks
 * see the caller's flag of cancel_point.h. */
void parallel_for(size_t count, ParallelTask *task, void *context);
