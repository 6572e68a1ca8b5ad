/* What --profile tells of a worker that has stopped: each device's time and queue occupancy, by stage. */
#pragma once

#include <jansson.h>

#include "worker/worker.h"

/* [{"device", "pool_size", "stages": [{"name", "seconds", "launches", "items", "occupancy"}]}] */
json_t *profile_of(const Worker *worker);
