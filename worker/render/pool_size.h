/* How many paths a device holds. Its memory decides how many there is room for, and the measured time of its
 * rounds how many of those are in flight, and with that how long a launch runs. Compute units play no part on
 * a GPU: makers count them differently, by a factor of sixteen. No pixel depends on any of this. */
#pragma once

#include "worker/device/device.h"

/* Counts of paths are for one partition. */
typedef struct PoolSize {
    uint32_t partitions;
    uint32_t min_paths, max_paths;
    uint32_t limit; /* on those in flight now */
} PoolSize;

/* What the host saw of a batch of rounds. The device took at least `waited` and at most `latency` over it. */
typedef struct BatchTiming {
    uint32_t limit; /* that it ran under */
    bool full;      /* it had paths enough to tell what that limit costs */
    double waited;  /* seconds that the host slept for its end */
    double latency; /* seconds from its first launch until then */
} BatchTiming;

PoolSize pool_size_initial(const DeviceInfo *info, DeviceShape shape);

/* Moves the limit, within its bounds, towards that at which a batch takes a fifth of a second. */
void pool_size_adapt(PoolSize *size, const BatchTiming *batch);

/* The groups of threads in a launch. */
uint32_t pool_size_groups(const PoolSize *size, DeviceShape shape);
