/* The built-in scene, rendered on one device through a local farm, for `benchmark` and `doctor`. */
#pragma once

#include <jansson.h>

#include "client/farm/device_options.h"
#include "client/sheaf.h"

typedef struct Trial {
    uint32_t width, height;
    double seconds; /* it is rendered again with more samples until its sampling takes this long */
    const SheafCancel *cancel;
    const SheafObserver *observer;
} Trial;

/* The last job's status object, with a "profile" if the options ask for one. A picture that comes out black
 * is a failure. */
json_t *trial_render(const DeviceInfo *device, const DeviceOptions *options, const Trial *trial,
                     Error *error);
