/* The options of a worker's devices, which a worker shares with a local farm. */
#pragma once

#include "common/job/field.h"
#include "worker/worker.h"

typedef struct DeviceOptions {
    const char *selection, *cache;
    double cache_limit; /* GiB */
    RendererOptions renderer;
} DeviceOptions;

extern const Field DEVICE_OPTIONS[];

/* Free `cache_folder` afterwards. */
WorkerOptions worker_options_of(const DeviceOptions *devices);
