#include "cli/commands/blender_options.h"
#include "cli/commands/commands.h"
#include "cli/screen/json_output.h"
#include "cli/screen/table.h"
#include "client/folders.h"
#include "common/base/log.h"
#include "common/base/units.h"
#include "worker/device/drivers.h"
#include "worker/device_set.h"

typedef struct DevicesOptions {
    bool json;
    BlenderOptions blender;
} DevicesOptions;

static const Field OPTIONS[] = {
    JSON_OPTION(DevicesOptions),
    BLENDER_OPTION(offsetof(DevicesOptions, blender.programs)),
    UNSANDBOXED_OPTION(offsetof(DevicesOptions, blender.allow_unsandboxed)),
    {0},
};

static const char *type_name(const DeviceInfo *device) {
    return device->type == DEVICE_GPU ? "gpu" : "cpu";
}

static json_t *blenders_json(const WorkerDevice *device) {
    json_t *list = json_array();
    for (const BlenderUse *use = device->uses.items; use < device->uses.items + device->uses.count; use++)
        json_array_append_new(
            list, json_pack("{s:s s:[s* s*] s:s? s:b}", "version", use->blender->version, "engines",
                            use->cycles ? "cycles" : NULL, use->eevee ? "eevee" : NULL, "backend",
                            use->cycles ? use->cycles->backend : NULL, "sandboxed", use->blender->sandboxed));
    return list;
}

static void add_blenders_cell(Table *table, const WorkerDevice *device) {
    char *text = string_copy("");
    for (const BlenderUse *use = device->uses.items; use < device->uses.items + device->uses.count; use++) {
        char *longer = string_format("%s%s%s%s%s", text, *text ? ", " : "", use->blender->version,
                                     use->cycles ? " cycles" : "", use->eevee ? " eevee" : "");
        free(text);
        text = longer;
    }
    table_text(table, STYLE_PLAIN, text);
    free(text);
}

static void print_json(const DeviceSet *devices) {
    json_t *list = json_array();
    for (size_t i = 0; i < devices->count; i++) {
        const DeviceInfo *device = devices->items[i].info;
        json_array_append_new(
            list, json_pack("{s:i s:s s:s s:s s:s s:s s:s s:i s:I s:I s:b s:s s:b s:o}", "index",
                            device->index, "type", type_name(device), "name", device->name, "vendor",
                            device->vendor, "platform", device->platform, "driver", device->driver, "uuid",
                            device->uuid, "compute_units", device->compute_units, "memory",
                            (json_int_t)device->memory, "largest_buffer", (json_int_t)device->largest_buffer,
                            "shares_host_memory", device->shares_host_memory, "pci", device->pci, "opencl",
                            devices->items[i].kernels, "blenders", blenders_json(&devices->items[i])));
    }
    json_print(list);
    json_decref(list);
}

static void print_table(const DeviceSet *devices) {
    static const Column COLUMNS[] = {
        {"INDEX", true, 0},   {"TYPE", false, 0},
        {"NAME", false, 0},   {"UNITS", true, 2},
        {"MEMORY", true, 0},  {"PLATFORM", false, 3},
        {"DRIVER", false, 1}, {"BLENDER", false, 0},
        {"UUID", false, 0},   {0},
    };
    Terminal terminal = terminal_of(stdout);
    Table *table = table_new(&terminal, COLUMNS);
    for (size_t i = 0; i < devices->count; i++) {
        const DeviceInfo *device = devices->items[i].info;
        table_cell(table, STYLE_PLAIN, "%u", device->index);
        table_text(table, STYLE_PLAIN, type_name(device));
        table_text(table, STYLE_BOLD, device->name);
        table_cell(table, STYLE_PLAIN, "%u", device->compute_units);
        table_text(table, STYLE_PLAIN, figure_bytes(device->memory).text);
        table_text(table, STYLE_PLAIN, device->platform);
        table_text(table, STYLE_PLAIN, device->driver);
        add_blenders_cell(table, &devices->items[i]);
        table_text(table, STYLE_FAINT, device->uuid);
    }
    table_print_and_free(table, 0);
}

static bool run(const Arguments *arguments, Error *error) {
    drivers_make_loadable(arguments->process);
    const DevicesOptions *options = arguments->options;
    BlenderOptions blender = options->blender;
    blender.supervisor = UNTIL_INTERRUPTED;
    char *cache = cache_folder();
    Probe probe = probe_for(&blender, cache, "all");
    DeviceSet devices = {0};
    bool listed = device_set_add_blenders(&devices, &probe, false, error) &&
                  device_set_select(&devices, "all", true, error);
    if (listed)
        (options->json ? print_json : print_table)(&devices);
    const char *hint = devices_missing_gpu_hint();
    if (listed && hint)
        log_warning("%s", hint);
    device_set_clear(&devices);
    free(cache);
    return listed;
}

const Command DEVICES_COMMAND = {
    .name = "devices",
    .summary = "List this machine's devices",
    .description =
        "--device takes their indices and UUIDs. Where a GPU seems to be there but does not show, it says why. "
        "With --blender it adds those that only Cycles finds, and says what each Blender can use.",
    .examples = {{"See what can render", "sheaf devices"}},
    .groups = {OWN_GROUP(OPTIONS)},
    .options_size = sizeof(DevicesOptions),
    .run = run,
};
