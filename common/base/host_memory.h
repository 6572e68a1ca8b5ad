/* How much memory this process may take before an allocation fails or the kernel kills it. That is bounded by
 * the machine's memory and swap, by its cgroup and each one above that, and by `ulimit -v` and `ulimit -d`.
 */
#pragma once

#include <stdint.h>

typedef struct MemoryBound {
    uint64_t bytes;
    const char *name; /* for a message, such as "the cgroup's limit" */
} MemoryBound;

/* Each is the tightest of those bounds. */
typedef struct HostMemory {
    MemoryBound total;     /* if nothing else took any */
    MemoryBound available; /* now; cached files count as free, since the kernel drops them */
} HostMemory;

/* It reads a few small files. Any thread may call it. */
HostMemory host_memory(void);
