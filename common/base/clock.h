/* Time for timeouts and rates. It never jumps, whatever is done to the date. */
#pragma once

#include <time.h>

static inline double clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double clock_seconds(void) {
    return clock_read(CLOCK_MONOTONIC);
}

/* What all the process's threads have spent on a processor. */
static inline double clock_processor_seconds(void) {
    return clock_read(CLOCK_PROCESS_CPUTIME_ID);
}
