#include "worker/render/pool_size.h"

#include <math.h>
#include <sched.h>
#include <sys/param.h>

#include "kernels/launch.h"

/* A batch is a dozen launches or more, so each stays far below the 640 ms after which i915 resets a context,
 * and the seconds of a display's watchdog, even when the paths turn several times as costly at once. */
#define BATCH_SECONDS 0.2

/* The slowest GPUs shade the smallest pool in some milliseconds. The largest makes the ragged end of a launch
 * a small part of it on the fastest, an H100, which the most groups fill twice over. */
enum { GPU_MIN_PATHS = 1 << 16, GPU_MAX_PATHS = 132 << 16, GPU_MAX_GROUPS = 132 * 16 };

/* The pool's share of the device's memory, or of the host's where a GPU has none of its own. */
enum { OWN_MEMORY_DIVISOR = 8, HOST_MEMORY_DIVISOR = 32 };

/* A CPU needs few enough paths to keep a partition in its cache, in enough partitions that its cores finish
 * together.
 */
enum { CPU_MIN_PATHS = 16, CPU_MAX_PATHS = 256, CPU_LANES_PER_CORE = 32 };

static PoolSize cpu_size(const DeviceInfo *info) {
    cpu_set_t allowed;
    uint32_t cores = info->compute_units;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = MIN(cores, (uint32_t)CPU_COUNT(&allowed));
    return (PoolSize){cores * CPU_LANES_PER_CORE, CPU_MIN_PATHS, CPU_MAX_PATHS, .limit = CPU_MAX_PATHS};
}

static PoolSize gpu_size(const DeviceInfo *info, uint32_t group_size) {
    uint64_t share = info->memory / (info->shares_host_memory ? HOST_MEMORY_DIVISOR : OWN_MEMORY_DIVISOR);
    uint64_t affordable = MIN(share, info->largest_buffer) / STATE_BYTES;
    uint32_t max_paths = (uint32_t)MIN(affordable, GPU_MAX_PATHS) / group_size * group_size;
    uint32_t min_paths = MIN(max_paths, GPU_MIN_PATHS);
    return (PoolSize){1, min_paths, max_paths, .limit = min_paths};
}

PoolSize pool_size_initial(const DeviceInfo *info, DeviceShape shape) {
    return shape.serial ? cpu_size(info) : gpu_size(info, shape.group_size);
}

/* Each direction trusts the bound on its own side, so a host that was busy elsewhere moves nothing. Time
 * grows no faster than the paths do, so the limit may leap: a fast GPU has its whole pool after one batch. */
void pool_size_adapt(PoolSize *size, const BatchTiming *batch) {
    double limit = size->limit;
    if (batch->waited > BATCH_SECONDS)
        limit = fmin(limit, batch->limit * BATCH_SECONDS / batch->waited);
    else if (batch->full && batch->latency < BATCH_SECONDS)
        limit = fmax(limit, batch->limit * BATCH_SECONDS / batch->latency);
    size->limit = (uint32_t)fmin(fmax(limit, size->min_paths), size->max_paths);
}

uint32_t pool_size_groups(const PoolSize *size, DeviceShape shape) {
    return shape.serial ? size->partitions : MIN(howmany(size->limit, shape.group_size), GPU_MAX_GROUPS);
}
