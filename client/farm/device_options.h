/* The options of a worker's devices, which a worker shares with a local farm. */
#pragma once

#include "common/job/field.h"
#include "worker/worker.h"

typedef struct DeviceOptions {
    const char *selection, *cache;
    double cache_limit; /* GiB */
    RendererOptions renderer;
    /* No option sets these. For an engine of Blender's, a local farm offers the local Blender and nothing
     * else. With `composites` it offers that beside Sheaf's engine. */
    Engine engine;
    bool composites, allow_scripts;
} DeviceOptions;

extern const Field DEVICE_OPTIONS[];

/* Free `cache_folder` afterwards. */
WorkerOptions worker_options_of(const DeviceOptions *devices);
