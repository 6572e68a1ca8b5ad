#include "worker/availability.h"

#include <stdio.h>
#include <string.h>

#include "common/base/clock.h"

static const double PROBE_INTERVAL = 1;

bool availability_init(Availability *availability, const char *hours, Error *error) {
    *availability = (Availability){.has_hours = hours};
    return !hours || hours_parse(hours, &availability->hours, error) || error_prefix(error, "--hours");
}

/* The first probe comes a whole interval after the failure, so that one which misleads cannot cause a spin.
 */
static void probe_disk(Availability *self, AssetCache *cache) {
    double now = clock_seconds();
    if (self->disk_error.kind && now - self->last_probe < PROBE_INTERVAL)
        return;
    self->last_probe = now;
    if (self->disk_error.kind && asset_cache_is_writable(cache))
        self->disk_error.kind = ERROR_NONE;
}

bool availability_update(Availability *availability, AssetCache *cache) {
    char reason[sizeof availability->reason] = "";
    struct tm now;
    availability->off_hours = availability->has_hours && localtime_r(&(time_t){time(NULL)}, &now) &&
                              !hours_open(&availability->hours, &now);
    probe_disk(availability, cache);
    if (availability->off_hours)
        snprintf(reason, sizeof reason, "outside its hours until %s",
                 hours_next_opening(&availability->hours, &now).text);
    else if (availability->disk_error.kind)
        snprintf(reason, sizeof reason, "cannot write to its cache: %s", availability->disk_error.message);
    bool changed = strcmp(reason, availability->reason) != 0;
    memcpy(availability->reason, reason, sizeof reason);
    return changed;
}
