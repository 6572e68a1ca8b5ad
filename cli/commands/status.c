#include <limits.h>
#include <math.h>

#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/screen/json_output.h"
#include "cli/screen/live.h"
#include "cli/screen/status_screen.h"
#include "common/base/clock.h"

/* The seconds between printouts where there is no live screen: slow enough to read as they scroll by. */
#define PLAIN_INTERVAL 2.0

typedef struct StatusOptions {
    bool watch, json;
} StatusOptions;

static const Field OPTIONS[] = {
    {"watch", NULL, &VALUE_FLAG, offsetof(StatusOptions, watch), .letter = 'w',
     .help = "Keep it up to date until q or Ctrl-C, or until the job ends. With --json, an object a line"},
    JSON_OPTION(StatusOptions),
    {0},
};

typedef struct StatusView {
    const StatusOptions *options;
    SheafMonitor *monitor;
    bool of_job; /* else of the whole farm */
} StatusView;

static Drawing *drawing_of(const StatusView *view) {
    return view->of_job ? job_screen_draw : farm_screen_draw;
}

static bool refresh(const StatusView *view, Error *error) {
    SheafMonitor *monitor = view->monitor;
    Terminal terminal = terminal_of(stdout);
    if (!view->of_job)
        return sheaf_monitor_refresh_farm(monitor, error);
    return sheaf_monitor_refresh_job(monitor, 0, error) &&
           (view->options->json ||
            (sheaf_monitor_refresh_farm(monitor, error) && preview_refresh(monitor, &terminal, error)));
}

static void print(const StatusView *view) {
    StatusScreen screen = status_screen_of(view->monitor);
    if (view->options->json)
        (view->options->watch ? json_print_line : json_print)(view->of_job ? screen.job : screen.farm);
    else /* The tables may scroll, but a picture should be seen whole. */
        screen_print(stdout, screen.preview ? terminal_of(stdout).rows - 1 : INT_MAX, drawing_of(view),
                     &screen);
    status_screen_release(&screen);
}

static void draw(const StatusView *view) {
    StatusScreen screen = status_screen_of(view->monitor);
    live_draw(drawing_of(view), &screen);
    status_screen_release(&screen);
}

/* It begins with a monitor that has been refreshed. Being interrupted is the ordinary way to stop. */
static bool watch(const StatusView *view, Error *error) {
    SheafMonitor *monitor = view->monitor;
    bool json = view->options->json, live = !json && live_begin(LIVE_WHOLE_SCREEN), going = true;
    sheaf_monitor_set_patience(monitor, INFINITY);
    for (double printed = -INFINITY;
         going && !sheaf_monitor_job_has_ended(monitor) && !live_quit_was_pressed();) {
        if (live) {
            draw(view);
        } else if (clock_seconds() - printed >= PLAIN_INTERVAL && !(json && sheaf_monitor_trouble(monitor))) {
            print(view);
            fputs(json ? "" : "\n", stdout);
            printed = clock_seconds();
        }
        going = interrupt_sleep(live ? LIVE_INTERVAL : PLAIN_INTERVAL / 4, error) && refresh(view, error);
    }
    live_end();
    return going || interrupt_signal();
}

static bool show(const SheafFarm *farm, const SheafJob *job, const StatusOptions *options, Error *error) {
    StatusView view = {options, sheaf_monitor_new(farm, job), job != NULL};
    bool done = refresh(&view, error) && (!options->watch || watch(&view, error));
    if (done && (!options->watch || sheaf_monitor_job_has_ended(view.monitor))) {
        print(&view);
        if (!options->json)
            sheaf_monitor_log_failures(view.monitor);
    }
    sheaf_monitor_free(view.monitor);
    return done;
}

static bool run(const Arguments *arguments, Error *error) {
    const Strings *operands = &arguments->operands;
    SheafFarm *farm = sheaf_farm_open(arguments->library, SHEAF_PATIENCE_SHORT, interrupt_flag(), error);
    SheafJob *job = farm && operands->count ? sheaf_farm_find_job(farm, operands->items[0], error) : NULL;
    bool done = farm && (job || !operands->count) && show(farm, job, arguments->options, error);
    sheaf_job_free(job);
    sheaf_farm_close(farm);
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
    .groups = {OWN_GROUP(OPTIONS), FARM_GROUP},
    .options_size = sizeof(StatusOptions),
    .run = run,
};
