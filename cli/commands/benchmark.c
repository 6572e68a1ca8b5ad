#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/json_output.h"
#include "cli/screen/profile.h"
#include "cli/screen/progress.h"
#include "cli/screen/table.h"
#include "client/farm/trial.h"
#include "client/options.h"
#include "common/base/log.h"
#include "common/base/units.h"
#include "common/net/status_json.h"
#include "worker/device/drivers.h"

typedef struct BenchmarkOptions {
    double seconds;
    bool json;
} BenchmarkOptions;

static const Field OPTIONS[] = {
    {"seconds", "N", &VALUE_NUMBER, offsetof(BenchmarkOptions, seconds), "3",
     .help = "The least time that the measured render takes", 0, 3600},
    JSON_OPTION(BenchmarkOptions),
    {0},
};

static void print_table(const json_t *results) {
    static const Column COLUMNS[] = {
        {"INDEX", true, 0},
        {"DEVICE", false, 0},
        {"PATHS/S", true, 0},
        {"RAYS/S", true, 0},
        {"SAMPLES", true, 1},
        {"SECONDS", true, 0},
        {0},
    };
    Terminal terminal = terminal_of(stdout);
    Table *table = table_new(&terminal, COLUMNS);
    size_t i;
    json_t *result;
    json_array_foreach(results, i, result) {
        table_cell(table, STYLE_PLAIN, "%lu", count_at(result, "index"));
        table_text(table, STYLE_BOLD, text_at(result, "name"));
        table_text(table, STYLE_ACCENT, figure_scaled(number_at(result, "paths_per_s"), "").text);
        table_text(table, STYLE_PLAIN, figure_scaled(number_at(result, "rays_per_s"), "").text);
        table_text(table, STYLE_PLAIN, figure_count(count_at(result, "samples")).text);
        table_cell(table, STYLE_PLAIN, "%.2f", number_at(result, "sampling_s"));
    }
    table_print_and_free(table, 0);
}

static bool measure(const Arguments *arguments, const DeviceInfo *device, json_t *results, Error *error) {
    const BenchmarkOptions *options = arguments->options;
    log_info("Measuring %s", device->name);
    Progress progress;
    progress_begin(&progress);
    progress.shows_result = false;
    Trial trial = {640, 360, options->seconds, interrupt_flag(), &progress.observer};
    json_t *job = trial_render(device, &arguments->library->devices, &trial, error);
    progress_end(&progress);
    if (!job)
        return error_prefix(error, "%s", device->name);
    profile_print(json_object_get(job, "profile"));
    double seconds = number_at(job, "sampling_s");
    json_array_append_new(results, json_pack("{s:i s:s s:f s:f s:i s:f}", "index", device->index, "name",
                                             device->name, "paths_per_s", number_at(job, "paths") / seconds,
                                             "rays_per_s", number_at(job, "rays") / seconds, "samples",
                                             (int)count_at(job, "samples"), "sampling_s", seconds));
    json_decref(job);
    return true;
}

static bool run(const Arguments *arguments, Error *error) {
    drivers_make_loadable(arguments->process);
    const BenchmarkOptions *options = arguments->options;
    const char *selection = arguments->library->devices.selection;
    DeviceList devices = {0};
    json_t *results = json_array();
    bool done = devices_select(selection ? selection : "all", &devices, error);
    for (size_t i = 0; i < devices.count && done; i++)
        done = measure(arguments, devices.items[i], results, error);
    if (json_array_size(results))
        (options->json ? json_print : print_table)(results);
    json_decref(results);
    free(devices.items);
    return done;
}

const Command BENCHMARK_COMMAND = {
    .name = "benchmark",
    .summary = "Measure each device on a built-in scene",
    .description =
        "It renders the scene at 640x360 on one device at a time, CPUs included unless --device says "
        "otherwise, with more samples until that takes long enough. Loading and compiling do not count.",
    .examples = {{"Compare this machine's GPUs", "sheaf benchmark --device gpu"}},
    .groups = {OWN_GROUP(OPTIONS), DEVICE_GROUP},
    .options_size = sizeof(BenchmarkOptions),
    .run = run,
};
