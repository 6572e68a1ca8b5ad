#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cli/commands/blender_options.h"
#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/profile.h"
#include "cli/screen/progress.h"
#include "cli/screen/terminal.h"
#include "client/farm/farm.h"
#include "client/farm/trial.h"
#include "client/options.h"
#include "common/base/file.h"
#include "common/base/units.h"
#include "common/net/status_json.h"
#include "worker/denoiser.h"
#include "worker/device/drivers.h"
#include "worker/device_set.h"

/* Less than this would not hold one large scene. */
#define MIN_CACHE_ROOM (1ULL << 30)

static const Field OPTIONS[] = {
    BLENDER_OPTION(offsetof(BlenderOptions, programs)),
    UNSANDBOXED_OPTION(offsetof(BlenderOptions, allow_unsandboxed)),
    {0},
};

typedef enum Verdict { VERDICT_OK, VERDICT_NOTE, VERDICT_FAULT } Verdict;

typedef struct Report {
    Terminal terminal;
    unsigned faults;
} Report;

static PRINTF_LIKE(4) void say(Report *report, Verdict verdict, const char *subject, const char *format,
                               ...) {
    static const char *const WORDS[] = {"ok", "note", "FAULT"};
    static const Style STYLES[] = {STYLE_GOOD, STYLE_WARNING, STYLE_BAD};
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    terminal_print(&report->terminal, STYLES[verdict], "%-7s", WORDS[verdict]);
    terminal_print(&report->terminal, STYLE_BOLD, "%-13s", subject);
    terminal_line(&report->terminal, STYLE_PLAIN, "%s", text);
    fflush(stdout);
    report->faults += verdict == VERDICT_FAULT;
}

static void check_drivers(Report *report) {
    Drivers drivers = drivers_registered();
    if (!drivers.count)
        say(report, VERDICT_NOTE, "driver", "none is registered in %s", drivers_place());
    for (const Driver *driver = drivers.items; driver < drivers.items + drivers.count; driver++) {
        Error error;
        if (driver_load(driver, &error))
            say(report, VERDICT_OK, "driver", "%s loads %s", driver->file, driver->library);
        else
            say(report, VERDICT_FAULT, "driver", "%s", error.message);
    }
    free(drivers.items);
}

static bool check_cache(Report *report, const char *folder) {
    Error error;
    struct statvfs disk = {0};
    bool usable = folder_make(folder, 0700, &error) &&
                  ((access(folder, W_OK | X_OK) == 0 && statvfs(folder, &disk) == 0) ||
                   error_from_errno(&error, ERROR_DISK, "%s", folder));
    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    if (!usable)
        say(report, VERDICT_FAULT, "cache", "%s; mend that, or name another folder with --cache",
            error.message);
    else if (room < MIN_CACHE_ROOM)
        say(report, VERDICT_FAULT, "cache",
            "%s has only %s free; make room, or name another folder with --cache", folder,
            figure_bytes(room).text);
    else
        say(report, VERDICT_OK, "cache", "%s has %s free", folder, figure_bytes(room).text);
    return usable;
}

static void check_device(Report *report, const DeviceInfo *device, const DeviceOptions *options) {
    Error error;
    DeviceOptions afresh = *options;
    afresh.renderer.recheck = true;
    Progress progress;
    progress_begin(&progress);
    progress.shows_result = false;
    json_t *job =
        trial_render(device, &afresh, &(Trial){64, 36, 0, interrupt_flag(), &progress.observer}, &error);
    progress_end(&progress);
    profile_print(json_object_get(job, "profile"));
    if (job)
        say(report, VERDICT_OK, "device", "%u: %s, with %s, rendered a test picture", device->index,
            device->name, figure_bytes(device->memory).text);
    else if (interrupt_check(&(Error){0}))
        say(report, VERDICT_FAULT, "device", "%u: %s: %s; update its driver, or leave it out with --device",
            device->index, device->name, error.message);
    json_decref(job);
}

static void check_devices(Report *report, DeviceSet *devices, const DeviceOptions *options, bool can_render) {
    Error error;
    if (!device_set_select(devices, options->selection ? options->selection : "all", true, &error)) {
        say(report, VERDICT_FAULT, "device", "%s", error.message);
        return;
    }
    if (devices_missing_gpu_hint())
        say(report, VERDICT_FAULT, "device", "%s", devices_missing_gpu_hint());
    for (size_t i = 0; i < devices->count && can_render && interrupt_check(&error); i++) {
        const WorkerDevice *device = &devices->items[i];
        if (device->kernels)
            check_device(report, device->info, options);
        else
            say(report, VERDICT_NOTE, "device", "%u: %s has no OpenCL driver, so only Blender uses it",
                device->info->index, device->info->name);
    }
}

static void describe_blender(Report *report, const Blender *blender) {
    const char *program = blender->installation.program;
    if (blender->sandboxed)
        say(report, VERDICT_OK, "blender", "%s is Blender %s, and runs in a sandbox", program,
            blender->version);
    else
        say(report, VERDICT_NOTE, "blender", "%s is Blender %s, and runs without a sandbox: %s", program,
            blender->version, blender->sandbox_error.message);
    for (size_t i = 1; i < blender->devices.count; i++)
        say(report, VERDICT_OK, "blender", "Cycles finds %s, through %s", blender->devices.items[i].name,
            blender->devices.items[i].backend);
    if (blender->devices.count == 1)
        say(report, VERDICT_NOTE, "blender", "Cycles finds no GPU, and renders on the CPU");
    if (!blender->eevee)
        say(report, VERDICT_NOTE, "blender",
            "EEVEE does not run; it needs an EGL driver, such as libegl-mesa0 with libgl1-mesa-dri");
}

static void check_blenders(Report *report, const Probe *probe, DeviceSet *devices) {
    const Strings *programs = &probe->options->programs;
    Error error;
    for (size_t i = 0; i < programs->count && interrupt_check(&error); i++) {
        Blender *blender = blender_probe(programs->items[i], probe, &error);
        if (blender) {
            describe_blender(report, blender);
            device_set_add_blender(devices, blender);
            denoiser_borrow_from(programs->items[i]);
        } else if (error.kind == ERROR_DEVICE) {
            say(report, VERDICT_FAULT, "blender",
                "%s; install bubblewrap and permit user namespaces, or pass --allow-unsandboxed",
                error.message);
        } else if (interrupt_check(&(Error){0})) {
            say(report, VERDICT_FAULT, "blender", "%s", error.message);
        }
    }
    if (!programs->count)
        say(report, VERDICT_NOTE, "blender",
            "none is named; only a worker with --blender PROGRAM takes the files that need Blender itself");
}

static void check_denoiser(Report *report) {
    Error error;
    if (denoiser_available(&error))
        say(report, VERDICT_OK, "denoiser", "Open Image Denoise loads");
    else
        say(report, VERDICT_NOTE, "denoiser", "only for --denoise: %s", error.message);
}

static void check_coordinator(Report *report, const FarmKey *key) {
    Error error;
    Message *message = NULL;
    Connection *connection = farm_connect(key, PATIENCE_NONE, PATIENCE_NONE, interrupt_flag());
    ConnectionEvent event = connection_wait(connection, INFINITY, &message, &error);
    if (event == CONNECTION_UP)
        say(report, VERDICT_OK, "coordinator", "%s answers, and accepts the key", key->address);
    else if (event == CONNECTION_REFUSED)
        say(report, VERDICT_FAULT, "coordinator",
            "%s; copy the key file from the coordinator's folder again, and run "
            "one release of Sheaf on both",
            error.message);
    else if (event == CONNECTION_DOWN)
        say(report, VERDICT_FAULT, "coordinator",
            "%s; see that it runs and that a firewall lets its port through, or "
            "give another address with --connect",
            error.message);
    message_free(message);
    connection_free(connection);
}

static void check_farm(Report *report, const FarmOptions *options) {
    Error error;
    FarmKey key;
    struct stat status = {0};
    char *path = farm_key_path(options, ROLE_WORKER);
    if (stat(path, &status) != 0 && !farm_key_is_named(options)) {
        say(report, VERDICT_NOTE, "key",
            "none; to join a farm, give its worker.key with --farm or SHEAF_FARM");
    } else if (!farm_find_key(options, ROLE_WORKER, &key, &error)) {
        say(report, VERDICT_FAULT, "key", "%s; copy it from the coordinator's folder", error.message);
    } else {
        if (status.st_mode & (S_IROTH | S_IWOTH))
            say(report, VERDICT_FAULT, "key", "%s is open to every user of this machine; run chmod 600 on it",
                path);
        else
            say(report, VERDICT_OK, "key", "%s has the role of %s", path, role_name(key.role));
        if (key.role == ROLE_ADMIN)
            say(report, VERDICT_NOTE, "key", "it submits jobs; a worker needs worker.key instead");
        check_coordinator(report, &key);
    }
    free(path);
}

static bool run(const Arguments *arguments, Error *error) {
    drivers_make_loadable(arguments->process);
    const SheafOptions *options = arguments->library;
    Report report = {terminal_of(stdout), .faults = 0};
    WorkerOptions worker = worker_options_of(&options->devices);
    check_drivers(&report);
    bool has_cache = check_cache(&report, worker.cache_folder);
    worker.blender = *(const BlenderOptions *)arguments->options;
    worker.blender.supervisor = UNTIL_INTERRUPTED;
    Probe probe = probe_for(&worker.blender, worker.cache_folder, worker.devices);
    DeviceSet devices = {0};
    check_blenders(&report, &probe, &devices);
    check_devices(&report, &devices, &options->devices, has_cache);
    device_set_clear(&devices);
    check_denoiser(&report);
    check_farm(&report, &options->farm);
    free((char *)worker.cache_folder);
    return interrupt_check(error) && (!report.faults || error_set(error, ERROR_FAILED, "%s to mend",
                                                                  figure_of(report.faults, "fault").text));
}

const Command DOCTOR_COMMAND = {
    .name = "doctor",
    .summary = "Check this machine, and say how to mend each fault",
    .description =
        "It checks the drivers and their ICD files, the cache's room, each device's answer to a known scene and a test render on it, "
        "each Blender and its sandbox, the denoiser, the key, and the way to the coordinator. The exit status is 1 if there is a fault.",
    .examples = {{"Before starting a worker", "sheaf doctor --farm worker.key"}},
    .groups = {OWN_GROUP(OPTIONS), DEVICE_GROUP, FARM_GROUP},
    .options_size = sizeof(BlenderOptions),
    .run = run,
};
