/* The time and the work of each stage of a round. */
#pragma once

#include <stdint.h>

#include "kernels/stages.h"

typedef struct StageProfile {
    const char *name;
    double seconds;
    uint64_t launches, items; /* occupancy of its queue is items / (launches * pool_size) */
} StageProfile;
