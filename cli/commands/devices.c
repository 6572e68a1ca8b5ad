#include "cli/commands/commands.h"
#include "cli/screen/json_output.h"
#include "cli/screen/table.h"
#include "common/base/log.h"
#include "common/base/units.h"
#include "worker/device/discovery.h"
#include "worker/device/drivers.h"

typedef struct DevicesOptions {
    bool json;
} DevicesOptions;

static const Field OPTIONS[] = {JSON_OPTION(DevicesOptions), {0}};

static const char *type_name(const DeviceInfo *device) {
    return device->type == DEVICE_GPU ? "gpu" : "cpu";
}

static void print_json(const DeviceList *devices) {
    json_t *list = json_array();
    for (size_t i = 0; i < devices->count; i++) {
        const DeviceInfo *device = devices->items[i];
        json_array_append_new(list, json_pack("{s:i s:s s:s s:s s:s s:s s:s s:i s:I s:I s:b}", "index",
                                              device->index, "type", type_name(device), "name", device->name,
                                              "vendor", device->vendor, "platform", device->platform,
                                              "driver", device->driver, "uuid", device->uuid, "compute_units",
                                              device->compute_units, "memory", (json_int_t)device->memory,
                                              "largest_buffer", (json_int_t)device->largest_buffer,
                                              "shares_host_memory", device->shares_host_memory));
    }
    json_print(list);
    json_decref(list);
}

static void print_table(const DeviceList *devices) {
    static const Column COLUMNS[] = {
        {"INDEX", true, 0},   {"TYPE", false, 0},  {"NAME", false, 0},
        {"UNITS", true, 2},   {"MEMORY", true, 0}, {"PLATFORM", false, 3},
        {"DRIVER", false, 1}, {"UUID", false, 0},  {0},
    };
    Terminal terminal = terminal_of(stdout);
    Table *table = table_new(&terminal, COLUMNS);
    for (size_t i = 0; i < devices->count; i++) {
        const DeviceInfo *device = devices->items[i];
        table_cell(table, STYLE_PLAIN, "%u", device->index);
        table_text(table, STYLE_PLAIN, type_name(device));
        table_text(table, STYLE_BOLD, device->name);
        table_cell(table, STYLE_PLAIN, "%u", device->compute_units);
        table_text(table, STYLE_PLAIN, figure_bytes(device->memory).text);
        table_text(table, STYLE_PLAIN, device->platform);
        table_text(table, STYLE_PLAIN, device->driver);
        table_text(table, STYLE_FAINT, device->uuid);
    }
    table_print_and_free(table, 0);
}

static bool run(const Arguments *arguments, Error *error) {
    drivers_make_loadable(arguments->process);
    const DevicesOptions *options = arguments->options;
    DeviceList devices = {0};
    if (!devices_select("all", &devices, error))
        return false;
    (options->json ? print_json : print_table)(&devices);
    const char *hint = devices_missing_gpu_hint();
    if (hint)
        log_warning("%s", hint);
    free(devices.items);
    return true;
}

const Command DEVICES_COMMAND = {
    .name = "devices",
    .summary = "List this machine's OpenCL devices",
    .description =
        "--device takes their indices and UUIDs. Where a GPU seems to be there but does not show, it says why.",
    .examples = {{"See what can render", "sheaf devices"}},
    .groups = {OWN_GROUP(OPTIONS)},
    .options_size = sizeof(DevicesOptions),
    .run = run,
};
