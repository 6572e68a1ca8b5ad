#include "cli/screen/status_screen.h"

#include "common/net/status_json.h"

/* Each character's colour is a mean of several pixels, which steadies a noisy picture. */
enum { PREVIEW_PIXELS_PER_COLUMN = 2 };

StatusScreen status_screen_of(const SheafMonitor *monitor) {
    return (StatusScreen){.farm = status_parse(sheaf_monitor_farm_status(monitor)),
                          .job = status_parse(sheaf_monitor_job_status(monitor)),
                          .preview = sheaf_monitor_preview(monitor),
                          .address = sheaf_farm_address(sheaf_monitor_farm(monitor)),
                          .trouble = sheaf_monitor_trouble(monitor)};
}

void status_screen_release(StatusScreen *screen) {
    json_decref(screen->farm);
    json_decref(screen->job);
}

bool preview_refresh(SheafMonitor *monitor, const Terminal *terminal, Error *error) {
    return !terminal->coloured ||
           sheaf_monitor_refresh_preview(monitor, PREVIEW_PIXELS_PER_COLUMN * (uint32_t)terminal->columns,
                                         error);
}
