/* Whether a worker takes work now: within its hours, and with a cache that it can write to. */
#pragma once

#include "worker/asset_cache.h"
#include "worker/hours.h"

typedef struct Availability {
    Hours hours;
    bool has_hours, off_hours;
    Error disk_error; /* set it when the cache cannot be written */
    double last_probe;
    char reason[sizeof(Error) + 64]; /* why it takes no work; empty while it does */
} Availability;

/* `hours` may be NULL. Errors are ERROR_INPUT. */
bool availability_init(Availability *availability, const char *hours, Error *error);

/* Looks at the date and, where that had failed, at the cache. True if the reason has changed. */
bool availability_update(Availability *availability, AssetCache *cache);
