#include <sys/param.h>

#include "cli/screen/engine_lines.h"
#include "cli/screen/status_screen.h"
#include "cli/screen/table.h"
#include "common/base/units.h"
#include "common/net/status_json.h"

static void add_time(Table *table, const json_t *job) {
    if (has_number(job, "time_left_s") && !has_number(job, "ended"))
        table_cell(table, STYLE_PLAIN, "%s left", figure_duration(number_at(job, "time_left_s")).text);
    else if (state_is(job, "done"))
        table_cell(table, STYLE_FAINT, "took %s", figure_duration(number_at(job, "sampling_s")).text);
    else
        table_text(table, STYLE_PLAIN, "");
}

static void add_job(Table *table, const Terminal *terminal, const json_t *job, bool names_engine) {
    Style style = state_style(job), text = has_number(job, "ended") ? STYLE_FAINT : STYLE_PLAIN;
    double progress = number_at(job, "progress"), rate = number_at(job, "rate");
    table_cell(table, text, "%lu", count_at(job, "id"));
    table_name(table, text == STYLE_PLAIN ? STYLE_BOLD : STYLE_PLAIN, text_at(job, "name"));
    table_text(table, text, names_engine ? engine_title(job).text : "");
    table_cell(table, style, "%s%s", state_mark(terminal, job), text_at(job, "state"));
    table_bar(table, style, progress, MAX(8, MIN(terminal->columns / 7, 24)));
    table_text(table, text, figure_percent(progress).text);
    table_cell(table, text, "%lu/%lu", count_at(job, "frames_done"), count_at(job, "frames"));
    table_text(table, text, rate > 0 && state_is(job, "running") ? figure_scaled(rate, "").text : "");
    add_time(table, job);
    table_cell(table, STYLE_FAINT, "%lu", count_at(job, "priority"));
    table_name(table, STYLE_FAINT, text_at(job, "submitter"));
    table_text(table, state_is(job, "failed") ? STYLE_BAD : STYLE_WARNING, text_at(job, "reason"));
}

static void draw_jobs(const Terminal *terminal, const json_t *jobs, int rows) {
    static const Column COLUMNS[] = {
        {"JOB", true, 0},
        {"NAME", false, 0},
        {"ENGINE", false, 3},
        {"STATE", false, 0},
        {"PROGRESS", false, 1},
        {"DONE", true, 0},
        {"FRAMES", true, 4},
        {"PATHS/S", true, 5},
        {"TIME", true, 2},
        {"PRIORITY", true, 8},
        {"SUBMITTER", false, 7},
        {"REASON", false, 6},
        {0},
    };
    size_t count = json_array_size(jobs), shown = table_rows_that_fit(count, rows);
    /* A farm that runs no Blender has no use for the column. */
    bool names_engine = false;
    for (size_t i = 0; i < shown; i++)
        names_engine |= *text_at(json_array_get(jobs, i), "blender") != '\0';
    Table *table = table_new(terminal, COLUMNS);
    for (size_t i = 0; i < shown; i++)
        add_job(table, terminal, json_array_get(jobs, i), names_engine);
    table_print_and_free(table, count - shown);
}

/* Gives the number of lines. */
static int draw_heading(const Terminal *terminal, const StatusScreen *screen, int device_count) {
    const json_t *totals = json_object_get(screen->farm, "farm");
    const char *between = terminal_separator(terminal);
    terminal_print(terminal, STYLE_BOLD, "Farm %s", screen->address);
    terminal_print(terminal, STYLE_FAINT, "%s%s%s%s%s%s to do", between,
                   figure_of(json_array_size(json_object_get(screen->farm, "workers")), "worker").text,
                   between, figure_of(device_count, "device").text, between,
                   figure_of(count_at(totals, "jobs_unfinished"), "job").text);
    if (number_at(totals, "rate") > 0) {
        terminal_print(terminal, STYLE_FAINT, "%s", between);
        terminal_print(terminal, STYLE_ACCENT, "%s",
                       figure_scaled(number_at(totals, "rate"), " paths/s").text);
    }
    fputc('\n', terminal->stream);
    const char *trouble = screen->trouble ? screen->trouble : text_at(totals, "reason");
    if (*trouble)
        terminal_line(terminal, STYLE_WARNING, "%s", trouble);
    fputc('\n', terminal->stream);
    return *trouble ? 3 : 2;
}

void farm_screen_draw(const Terminal *terminal, const void *screen) {
    const json_t *farm = ((const StatusScreen *)screen)->farm, *jobs = json_object_get(farm, "jobs");
    int job_count = (int)json_array_size(jobs), device_count = devices_count(farm, 0);
    int rows = terminal->rows - draw_heading(terminal, screen, device_count) - 1;
    /* Each table has half of the lines, and what the other leaves. */
    int job_rows = MIN(job_count + 1, MAX(rows / 2, rows - device_count - 1));
    if (job_count)
        draw_jobs(terminal, jobs, job_rows);
    else
        terminal_line(terminal, STYLE_FAINT, "No jobs. Add one with 'sheaf submit SCENE'.");
    fputc('\n', terminal->stream);
    if (device_count)
        devices_draw(terminal, farm, 0, rows - job_rows);
    else
        terminal_line(terminal, STYLE_FAINT, "No workers. Start one with 'sheaf worker --farm worker.key'.");
}
