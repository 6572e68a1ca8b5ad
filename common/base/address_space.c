#include "common/base/address_space.h"

#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

enum {
    ARENA_SIZE = 64 << 20, /* what glibc reserves for each, up to eight for each core */
    ARENAS_SHARE = 16,     /* they may take one part in this of the limit */
    /* Linux's usual. A thread's stack is as large as `ulimit -s`, which Grid Engine sets to the whole limit.
     */
    MAX_STACK_SIZE = 8 << 20,
    THREAD_SIZE = 32 << 20, /* PoCL's thread for a core, with its buffers, and Embree's */
    THREADS_SHARE = 3,
};

/* 0 for none. */
static uint64_t address_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : 0;
}

void address_space_economize(void) {
    uint64_t limit = address_limit();
    if (!limit)
        return;
    mallopt(M_ARENA_MAX, (int)MIN(MAX(limit / ARENAS_SHARE / ARENA_SIZE, 1), (uint64_t)8 * get_nprocs()));
    pthread_attr_t attributes;
    size_t stack_size;
    if (pthread_getattr_default_np(&attributes) != 0)
        return;
    pthread_attr_getstacksize(&attributes, &stack_size);
    pthread_attr_setstacksize(&attributes, MIN(stack_size, MAX_STACK_SIZE));
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

unsigned address_space_max_threads(void) {
    uint64_t limit = address_limit(), threads = MAX(limit / THREADS_SHARE / THREAD_SIZE, 1);
    return limit && threads < (uint64_t)get_nprocs() ? (unsigned)threads : 0;
}
