#include "cli/screen/progress.h"

#include "cli/screen/live.h"
#include "cli/screen/status_screen.h"
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/units.h"
#include "common/net/status_json.h"

/* A log gets a line of progress only after this long and this share of the job, so it gets 100 at most. */
#define LINE_SECONDS 5.0
#define LINE_PROGRESS 0.01

static void draw_upload(const Terminal *terminal, const void *bytes) {
    terminal_line(terminal, STYLE_PLAIN, "Sending what the farm lacks: %s",
                  figure_bytes(*(const uint64_t *)bytes).text);
}

static void show_upload(void *context, uint64_t bytes) {
    (void)context;
    live_begin(LIVE_BELOW_MESSAGES);
    live_draw(draw_upload, &bytes);
}

/* What makes a refresh fail here makes the library's next one fail too, and that one is reported. */
static void show_screen(void *context, SheafMonitor *monitor) {
    (void)context;
    Terminal terminal = terminal_of(stderr);
    Error ignored;
    if (!sheaf_monitor_refresh_farm(monitor, &ignored) || !preview_refresh(monitor, &terminal, &ignored))
        return;
    StatusScreen screen = status_screen_of(monitor);
    live_begin(LIVE_BELOW_MESSAGES);
    live_draw(job_screen_draw, &screen);
    status_screen_release(&screen);
}

/* A log gets each new reason once. */
static void log_progress(void *context, SheafMonitor *monitor) {
    Progress *self = context;
    if (sheaf_monitor_job_has_ended(monitor))
        return;
    StatusScreen screen = status_screen_of(monitor);
    const char *note = job_note(&screen);
    if (*note && strncmp(note, self->note.message, sizeof self->note.message - 1) != 0) {
        log_info("%s: %s", text_at(screen.job, "name"), note);
        error_set(&self->note, ERROR_NONE, "%s", note);
    }

    double progress = number_at(screen.job, "progress");
    if (clock_seconds() - self->line_time >= LINE_SECONDS &&
        progress - self->line_progress >= LINE_PROGRESS) {
        screen_print(stderr, 1, job_line_draw, &screen);
        self->line_time = clock_seconds();
        self->line_progress = progress;
    }
    status_screen_release(&screen);
}

/* What stays on the screen afterwards. */
static void show_result(void *context, SheafMonitor *monitor) {
    Progress *self = context;
    live_end();
    json_t *job = status_parse(sheaf_monitor_job_status(monitor));
    if (self->shows_result && state_is(job, "done")) {
        Terminal terminal = terminal_of(stderr);
        preview_refresh(monitor, &terminal, &(Error){0});
        StatusScreen screen = {.job = job,
                               .preview = sheaf_monitor_preview(monitor),
                               .address = sheaf_farm_address(sheaf_monitor_farm(monitor))};
        screen_print(stderr, terminal.rows - 1, self->interactive ? job_screen_draw : job_line_draw, &screen);
    }
    json_decref(job);
}

void progress_begin(Progress *progress) {
    bool interactive = terminal_of(stderr).interactive;
    *progress = (Progress){
        .observer = {.context = progress,
                     .interval = interactive ? LIVE_INTERVAL : 0,
                     .sent = interactive ? show_upload : NULL,
                     .progress = interactive ? show_screen : log_progress,
                     .ended = show_result},
        .interactive = interactive,
        .shows_result = true,
        .line_time = clock_seconds(),
    };
}

void progress_end(Progress *progress) {
    if (progress->interactive)
        live_end();
}
