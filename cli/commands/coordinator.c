#include <signal.h>
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/live.h"
#include "client/folders.h"
#include "client/import/migration.h"
#include "common/base/log.h"
#include "common/base/service.h"
#include "coordinator/dashboard/dashboard.h"

typedef struct ServeOptions {
    CoordinatorOptions coordinator;
    const char *http;
    double asset_limit; /* GiB */
} ServeOptions;

#define AT(member) offsetof(ServeOptions, member)

static const Field OPTIONS[] = {
    {"dir", "DIR", &VALUE_TEXT, AT(coordinator.folder),
     .help =
         "For the jobs, scenes, frames and keys; on a local disk. Left out, it is ~/.local/state/sheaf/farm"},
    {"listen", "HOST:PORT", &VALUE_TEXT, AT(coordinator.listen), "*:7621",
     .help = "Where workers and commands connect"},
    {"advertise", "HOST", &VALUE_TEXT, AT(coordinator.advertise),
     .help =
         "The address to put in the key files, where this machine's name would not do. It may have a port"},
    {"http", "HOST:PORT|off", &VALUE_TEXT, AT(http), DASHBOARD_DEFAULT_LISTEN,
     .help = "Where the dashboard listens"},
    {"asset-limit", "GIB", &VALUE_NUMBER, AT(asset_limit),
     .help = "Past this, scenes that only ended jobs use are dropped; 100 if left out", 1e-6, 1e6},
    {0},
};

static bool convert_scene(const Hash *manifest, const AssetAccess *assets, ConvertedScene *scene,
                          Error *error) {
    /* systemd would give up on the start after 90 s. An hour is more than the largest scene takes. */
    service_notify("EXTEND_TIMEOUT_USEC=3600000000");
    return interrupt_check(error) && migrate_scene(manifest, assets, scene, error);
}

static void stop(void *coordinator) {
    coordinator_stop(coordinator);
}

/* A farm is worth more than its page: only a dashboard that was asked for by address must start. */
static bool start_dashboard(Coordinator *coordinator, const Arguments *arguments, Dashboard **dashboard,
                            Error *error) {
    const ServeOptions *options = arguments->options;
    if (strcmp(options->http, "off") == 0)
        return true;
    *dashboard = dashboard_start(coordinator, options->coordinator.folder, options->http, error);
    if (*dashboard)
        coordinator_set_dashboard(coordinator, dashboard_address(*dashboard));
    else if (!arguments_given(arguments, "http"))
        log_warning("no dashboard: %s", error->message);
    return *dashboard || !arguments_given(arguments, "http");
}

static bool serve(Coordinator *coordinator, const Arguments *arguments, Error *error) {
    const char *folder = ((const ServeOptions *)arguments->options)->coordinator.folder;
    Dashboard *dashboard = NULL;
    if (!start_dashboard(coordinator, arguments, &dashboard, error))
        return false;
    FarmKey key = coordinator_key(coordinator, ROLE_WORKER);
    log_info("The farm is at %s. Workers need %s/worker.key, and users %s/admin.key.", key.address, folder,
             folder);
    if (dashboard)
        log_info("The dashboard is at %s; 'sheaf dashboard' prints the address to open.",
                 dashboard_address(dashboard));
    service_notify("READY=1");
    interrupt_forward(stop, coordinator);
    coordinator_run(coordinator);
    interrupt_forward(NULL, NULL);
    service_notify("STOPPING=1");
    dashboard_stop(dashboard);
    return true;
}

static bool run(const Arguments *arguments, Error *error) {
    ServeOptions *options = arguments->options;
    char *default_folder = state_path(COORDINATOR_FOLDER);
    if (!options->coordinator.folder)
        options->coordinator.folder = default_folder;
    options->coordinator.asset_limit = (uint64_t)(options->asset_limit * (1 << 30));
    options->coordinator.convert = convert_scene;
    signal(SIGPIPE, SIG_IGN);
    live_take_log(true);
    Coordinator *coordinator = coordinator_new(&options->coordinator, error);
    bool served = coordinator && serve(coordinator, arguments, error);
    if (coordinator)
        coordinator_free(coordinator);
    free(default_folder);
    return served;
}

const Command COORDINATOR_COMMAND = {
    .name = "coordinator",
    .summary = "Keep a farm's jobs and hand out their work",
    .description =
        "It writes admin.key and worker.key into its folder. Each holds the address and the keys, so a "
        "machine needs that one file. It may be stopped or killed at any time, and loses nothing.",
    .examples = {{"Start a farm", "sheaf coordinator"},
                 {"On a disk of its own, known by another name",
                  "sheaf coordinator --dir /srv/sheaf --advertise farm.example.com"}},
    .groups = {OWN_GROUP(OPTIONS)},
    .options_size = sizeof(ServeOptions),
    .run = run,
};
