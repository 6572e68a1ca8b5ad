#include "worker/processors.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

uint32_t processors_allowed(void) {
    cpu_set_t set;
    long count =
        sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : sysconf(_SC_NPROCESSORS_ONLN);
    const char *variable = getenv("POCL_MAX_PTHREAD_COUNT");
    long limit = variable ? strtol(variable, NULL, 10) : 0;
    return limit > 0 && limit < count ? limit : count;
}
