/* The built-in scene, rendered on one device through a local farm, for `benchmark` and `doctor`. */
#pragma once

#include "client/farm/local_farm.h"

typedef struct Trial {
    uint32_t width, height;
    double seconds; /* it is rendered again with more samples until its sampling takes this long */
} Trial;

/* The last job's status object. A picture that comes out black is a failure. */
json_t *trial_render(const DeviceInfo *device, const DeviceOptions *options, const Trial *trial,
                     Error *error);
