#include "cli/screen/memory_use.h"

#include <string.h>

#include "common/base/memory.h"
#include "common/net/status_json.h"

#define PREFIX "memory_"

static const char *const USES[] = {PREFIX "geometry",    PREFIX "textures", PREFIX "grids",
                                   PREFIX "environment", PREFIX "lights",   PREFIX "paths"};

static uint64_t bytes_for(const json_t *device, const char *counter) {
    double bytes = number_at(json_object_get(device, "counters"), counter);
    return bytes > 0 && bytes < 0x1p60 ? (uint64_t)bytes : 0;
}

/* The counters outlast the job, and every frame has geometry. */
static uint64_t total_bytes(const json_t *device) {
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(USES); i++)
        total += bytes_for(device, USES[i]);
    return state_is(device, "rendering") && bytes_for(device, PREFIX "geometry") ? total : 0;
}

Figure memory_summary(const json_t *device) {
    Figure summary = {""};
    uint64_t total = total_bytes(device);
    const char *largest = USES[0];
    for (size_t i = 0; i < COUNT_OF(USES); i++)
        if (bytes_for(device, USES[i]) > bytes_for(device, largest))
            largest = USES[i];
    if (total)
        snprintf(summary.text, sizeof summary.text, "%.16s, %.8s %s", figure_bytes(total).text,
                 figure_percent((double)bytes_for(device, largest) / (double)total).text,
                 largest + strlen(PREFIX));
    return summary;
}

static const json_t *fullest_device(const json_t *farm, uint64_t job) {
    const json_t *fullest = NULL;
    size_t i, j;
    json_t *worker, *device;
    json_array_foreach(json_object_get(farm, "workers"), i, worker) {
        json_array_foreach(json_object_get(worker, "devices"), j, device) {
            if (count_at(device, "job") == job && total_bytes(device) > total_bytes(fullest))
                fullest = device;
        }
    }
    return fullest;
}

void memory_line_draw(const Terminal *terminal, const json_t *farm, uint64_t job) {
    const json_t *device = fullest_device(farm, job);
    if (!device)
        return;
    const char *between = "  ";
    terminal_print(terminal, STYLE_FAINT, "Memory");
    for (size_t i = 0; i < COUNT_OF(USES); i++) {
        if (!bytes_for(device, USES[i]))
            continue;
        terminal_print(terminal, STYLE_PLAIN, "%s%s %s", between, USES[i] + strlen(PREFIX),
                       figure_bytes(bytes_for(device, USES[i])).text);
        between = terminal_separator(terminal);
    }
    if (bytes_for(device, PREFIX "on_host"))
        terminal_print(terminal, STYLE_WARNING, "%s%s of it on the host", between,
                       figure_bytes(bytes_for(device, PREFIX "on_host")).text);
    fputc('\n', terminal->stream);
}
