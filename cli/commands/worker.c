#include <signal.h>
#include <sys/utsname.h>

#include "cli/commands/blender_options.h"
#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/live.h"
#include "cli/screen/profile.h"
#include "client/farm/profile.h"
#include "client/options.h"
#include "worker/device/drivers.h"

typedef struct WorkOptions {
    Name name;
    Strings tags;
    const char *hours;
    double idle_exit;
    BlenderOptions blender;
} WorkOptions;

#define AT(member) offsetof(WorkOptions, member)

static const Field OPTIONS[] = {
    {"name", "NAME", &VALUE_NAME, AT(name),
     .help = "What the farm calls it. Left out, it is the machine's name"},
    {"tag", "TAG", &VALUE_TEXTS, AT(tags), .help = "It may take jobs that need this tag. May be repeated"},
    {"hours", "HOURS", &VALUE_TEXT, AT(hours),
     .help = "Work only then, by local time, and free the devices' memory otherwise"},
    {"idle-exit", "SECONDS", &VALUE_NUMBER, AT(idle_exit), .help = "Leave after this long without work", 0,
     1e9},
    BLENDER_OPTION(AT(blender.programs)),
    {"allow-scripts", NULL, &VALUE_FLAG, AT(blender.allow_scripts),
     .help = "Take jobs whose submitter lets a .blend's Python run"},
    UNSANDBOXED_OPTION(AT(blender.allow_unsandboxed)),
    {0},
};

static void stop(void *worker) {
    worker_stop(worker);
}

static bool work(const WorkerOptions *options, Error *error) {
    Worker *worker = worker_new(options, error);
    if (!worker)
        return false;
    interrupt_forward(stop, worker);
    bool done = worker_run(worker, error);
    interrupt_forward(NULL, NULL);
    if (options->renderer.profile) {
        json_t *profile = profile_of(worker);
        profile_print(profile);
        json_decref(profile);
    }
    worker_free(worker);
    return done;
}

static bool run(const Arguments *arguments, Error *error) {
    drivers_make_loadable(arguments->process);
    const WorkOptions *options = arguments->options;
    for (size_t i = 0; i < options->tags.count; i++)
        if (!name_set(&(Name){0}, options->tags.items[i], "--tag", error))
            return false;
    FarmKey key;
    if (!farm_find_key(&arguments->library->farm, ROLE_WORKER, &key, error))
        return false;
    struct utsname system;
    uname(&system);
    WorkerOptions worker = worker_options_of(&arguments->library->devices);
    worker.key = &key;
    worker.name = options->name.text[0] ? options->name.text : system.nodename;
    worker.tags = options->tags.items;
    worker.tag_count = options->tags.count;
    worker.hours = options->hours;
    worker.idle_exit = options->idle_exit;
    worker.blender = options->blender;
    worker.blender.supervisor = UNTIL_INTERRUPTED;
    worker.command = arguments->process;
    signal(SIGPIPE, SIG_IGN);
    live_take_log(true);
    bool done = work(&worker, error);
    free((char *)worker.cache_folder);
    return done;
}

const Command WORKER_COMMAND = {
    .name = "worker",
    .summary = "Render a farm's work on this machine's devices",
    .description =
        "One worker drives all the machine's GPUs. It may join and leave at any time: on SIGTERM or Ctrl-C "
        "it hands its work back. It waits for a coordinator that is away.",
    .examples = {{"Join a farm", "sheaf worker --farm worker.key"},
                 {"Offer Blender too", "sheaf worker --farm worker.key --blender /opt/blender-5.2/blender"},
                 {"Lend a workstation out of hours",
                  "sheaf worker --farm worker.key --hours 'mon-fri 19:00-08:00, sat-sun'"},
                 {"On a rented machine", "sheaf worker --farm worker.key --tag cloud --idle-exit 300"}},
    .groups = {OWN_GROUP(OPTIONS), DEVICE_GROUP, FARM_GROUP},
    .options_size = sizeof(WorkOptions),
    .run = run,
};
