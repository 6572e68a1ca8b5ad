/* Finds that a scene will not fit before its memory is taken, since Linux grants an allocation that it cannot
 * back, and later kills the process with every other job that it holds.
 *
 * A thread that loads a scene opens a budget. Each step of the load claims what it is about to take, from
 * figures that cost little to learn, such as an image's header. Without a budget every claim is granted. */
#pragma once

#include <stdint.h>

#include "common/base/error.h"

/* Fill in the first two fields and leave the rest 0. */
typedef struct MemoryBudget {
    const char *device_name; /* of the largest device that could render the scene */
    uint64_t device_memory;
    bool refused;        /* a claim has failed */
    uint64_t kept;       /* the sum of what was claimed to keep */
    uint64_t unmeasured; /* claimed since the free memory was last measured */
    uint64_t promised;   /* granted then, and perhaps not yet taken, so other threads cannot have it */
} MemoryBudget;

/* For the calling thread. */
void memory_budget_open(MemoryBudget *budget);
void memory_budget_close(void);

/* The next step takes `kept` bytes for as long as the scene is loaded. It needs `scratch` more for a while,
 * or knows that a later step will claim so many. Fails with ERROR_HOST_TOO_SMALL where the scene could never
 * fit, and with ERROR_NO_ROOM where it could but for what else is in memory. */
bool memory_claim(uint64_t kept, uint64_t scratch, Error *error);

/* Fails with ERROR_TOO_LARGE where no device has the bytes that the scene is now known to need on it. */
bool memory_check_device(uint64_t bytes, Error *error);
