#include <limits.h>
#include <math.h>

#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/live.h"
#include "client/farm/follow.h"
#include "client/farm/monitor.h"
#include "common/base/clock.h"

#define PLAIN_INTERVAL 2.0

typedef struct StatusOptions {
    FarmOptions farm;
    bool watch, json;
} StatusOptions;

static const Field OPTIONS[] = {
    {"watch", NULL, &VALUE_FLAG, offsetof(StatusOptions, watch), .letter = 'w',
     .help = "Keep it up to date until q or Ctrl-C, or until the job ends. With --json, an object a line"},
    JSON_OPTION(StatusOptions),
    {0},
};

static Drawing *drawing_of(const Monitor *monitor) {
    return monitor->job.id ? job_screen_draw : farm_screen_draw;
}

static bool refresh(Monitor *monitor, const StatusOptions *options, Error *error) {
    Terminal terminal = terminal_of(stdout);
    if (!monitor->job.id)
        return monitor_refresh_farm(monitor, error);
    return monitor_follow_job(monitor, 0, error) &&
           (options->json ||
            (monitor_refresh_farm(monitor, error) && monitor_refresh_picture(monitor, &terminal, error)));
}

static void print(const Monitor *monitor, const StatusOptions *options) {
    const json_t *object = monitor->job.id ? monitor->screen.job : monitor->screen.farm;
    if (options->json && options->watch) {
        json_dumpf(object, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
        putchar('\n');
    } else if (options->json) {
        json_print(object);
    } else {
        /* The tables may scroll, but a picture should be seen whole. */
        screen_print(stdout, monitor->screen.picture.pixels ? terminal_of(stdout).rows - 1 : INT_MAX,
                     drawing_of(monitor), &monitor->screen);
    }
    fflush(stdout);
}

/* It begins with a monitor that has been refreshed. Being interrupted is the ordinary way to stop. */
static bool watch(Monitor *monitor, const StatusOptions *options, Error *error) {
    bool live = !options->json && live_begin(LIVE_WHOLE_SCREEN), going = true;
    monitor->patience = INFINITY;
    for (double printed = -INFINITY; going && !monitor_job_has_ended(monitor) && !live_quit_was_pressed();) {
        if (live) {
            live_draw(drawing_of(monitor), &monitor->screen);
        } else if (clock_seconds() - printed >= PLAIN_INTERVAL &&
                   !(options->json && monitor->screen.trouble)) {
            print(monitor, options);
            fputs(options->json ? "" : "\n", stdout);
            printed = clock_seconds();
        }
        going = interrupt_sleep(live ? LIVE_INTERVAL : PLAIN_INTERVAL / 4, error) &&
                refresh(monitor, options, error);
    }
    live_end();
    return going || interrupt_signal();
}

static bool show(Farm *farm, JobRef job, const StatusOptions *options, Error *error) {
    Monitor monitor;
    monitor_open(&monitor, farm, job, 0);
    bool done = refresh(&monitor, options, error) && (!options->watch || watch(&monitor, options, error));
    if (done && (!options->watch || monitor_job_has_ended(&monitor))) {
        print(&monitor, options);
        if (!options->json)
            job_log_failures(monitor.screen.job);
    }
    monitor_close(&monitor);
    return done;
}

static bool run(const Arguments *arguments, Error *error) {
    const StatusOptions *options = arguments->options;
    Farm farm;
    JobRef job = {0};
    bool done =
        farm_open(&options->farm, PATIENCE_NONE, &farm, error) &&
        (!arguments->operands.count || farm_find_job(&farm, arguments->operands.items[0], &job, error)) &&
        show(&farm, job, options, error);
    farm_close(&farm);
    return done;
}

const Command STATUS_COMMAND = {
    .name = "status",
    .operands = "[JOB]",
    .summary = "Show the jobs and the workers, or one job",
    .description =
        "JOB, here and elsewhere, is a job's id, or last for your own latest. A job that waits or has failed "
        "says why.",
    .examples = {{"Keep an eye on the farm", "sheaf status --watch"},
                 {"Watch the picture form", "sheaf status last --watch"},
                 {"For a script", "sheaf status 12 --json"}},
    .groups = {{"Options", OPTIONS, 0}, FARM_GROUP(offsetof(StatusOptions, farm))},
    .options_size = sizeof(StatusOptions),
    .run = run,
};
