#include <sys/param.h>

#include "cli/screen/engine_lines.h"
#include "cli/screen/memory_use.h"
#include "cli/screen/picture.h"
#include "cli/screen/status_screen.h"
#include "cli/screen/table.h"
#include "common/base/memory.h"
#include "common/base/units.h"
#include "common/net/status_json.h"

enum {
    HEADING_ROWS = 4,
    ENGINE_LINES = 2,
    MEMORY_ROWS = 1,
    MARGIN_COLUMNS = 20,
    PICTURE_MIN_ROWS = 4,
    PICTURE_MAX_ROWS = 60,
    BAR_MAX_COLUMNS = 48
};

static void draw_title(const Terminal *terminal, const StatusScreen *screen) {
    const json_t *job = screen->job;
    const char *between = terminal_separator(terminal);
    if (screen->address)
        terminal_print(terminal, STYLE_PLAIN, "Job %lu  ", count_at(job, "id"));
    terminal_print(terminal, STYLE_BOLD, "%s  ", text_at(job, "name"));
    terminal_print(terminal, state_style(job), "%s%s", state_mark(terminal, job), text_at(job, "state"));
    terminal_print(terminal, STYLE_FAINT, "  %lux%lu%s%s%s%s", count_at(job, "width"),
                   count_at(job, "height"), between, figure_of(count_at(job, "samples"), "sample").text,
                   between, engine_title(job).text);
    if (screen->address)
        terminal_print(terminal, STYLE_FAINT, "%spriority %lu%s%s", between, count_at(job, "priority"),
                       between, text_at(job, "submitter"));
    fputc('\n', terminal->stream);
}

static void draw_progress(const Terminal *terminal, const json_t *job) {
    const char *between = terminal_separator(terminal);
    double progress = number_at(job, "progress"), seconds = number_at(job, "sampling_s");
    bool ended = has_number(job, "ended");
    if (terminal->interactive) {
        bar_print(terminal, state_style(job), progress, MIN(terminal->columns / 3, BAR_MAX_COLUMNS));
        fputs("  ", terminal->stream);
    }
    terminal_print(terminal, STYLE_BOLD, "%s", figure_percent(progress).text);
    if (count_at(job, "frames") > 1)
        terminal_print(terminal, STYLE_PLAIN, "%s%s of %s", between,
                       figure_count(count_at(job, "frames_done")).text,
                       figure_of(count_at(job, "frames"), "frame").text);
    if (!ended && has_number(job, "time_left_s"))
        terminal_print(terminal, STYLE_PLAIN, "%s%s left", between,
                       figure_duration(number_at(job, "time_left_s")).text);
    if (ended && seconds > 0)
        terminal_print(terminal, STYLE_PLAIN, "%stook %s", between, figure_duration(seconds).text);
    double rate = ended && seconds > 0 ? number_at(job, "paths") / seconds : number_at(job, "rate");
    if (rate > 0)
        terminal_print(terminal, STYLE_PLAIN, "%s%s", between, figure_scaled(rate, " paths/s").text);
    fputc('\n', terminal->stream);
}

void job_line_draw(const Terminal *terminal, const void *screen) {
    const json_t *job = ((const StatusScreen *)screen)->job;
    terminal_print(terminal, STYLE_BOLD, "%s: ", text_at(job, "name"));
    draw_progress(terminal, job);
}

const char *job_note(const StatusScreen *screen) {
    return screen->trouble ? screen->trouble : text_at(screen->job, "reason");
}

/* On a terminal this line is there even when empty, so that what is below it stays put. */
static void draw_reason(const Terminal *terminal, const StatusScreen *screen) {
    const char *reason = job_note(screen);
    if (*reason || terminal->interactive)
        terminal_line(terminal, state_is(screen->job, "failed") ? STYLE_BAD : STYLE_WARNING, "%s", reason);
}

/* `sheaf render` has just logged these. Gives the number of lines. */
static int draw_engine_lines(const Terminal *terminal, const StatusScreen *screen) {
    if (!screen->address)
        return 0;
    const char *label = "In Blender for";
    int width = (int)strlen(label) + 2;
    int rows = engine_lines_draw(terminal, label, width, json_object_get(screen->job, "engine_reasons"),
                                 ENGINE_LINES);
    return rows + engine_lines_draw(terminal, "Notes", width, json_object_get(screen->job, "engine_notes"),
                                    ENGINE_LINES);
}

/* Beside the picture: the workers whose chunks begin in this row of it, as many as fit. */
static void draw_margin(const Terminal *terminal, const json_t *job, const ByteImage *picture, uint32_t row) {
    uint64_t blocks = count_at(job, "block_columns") * count_at(job, "block_rows");
    int room = terminal->columns - (int)picture->width - (int)strlen(" < +99"), left_out = 0;
    json_t *seen = json_object(), *chunk;
    size_t i;
    json_array_foreach(json_object_get(job, "chunks"), i, chunk) {
        const char *worker = text_at(chunk, "worker");
        if (!blocks || count_at(chunk, "first_block") * (picture->height / 2) / blocks != row ||
            json_object_get(seen, worker))
            continue;
        room -= line_width(worker) + (json_object_size(seen) ? 2 : 0);
        if (room >= 0 || !json_object_size(seen))
            terminal_print(terminal, STYLE_ACCENT, "%s%s", json_object_size(seen) ? ", " : " ◂ ", worker);
        else
            left_out++;
        json_object_set_new(seen, worker, json_true());
    }
    if (left_out)
        terminal_print(terminal, STYLE_FAINT, " +%d", left_out);
    json_decref(seen);
}

static void draw_picture(const Terminal *terminal, const StatusScreen *screen, int rows) {
    int columns = MAX(terminal->columns - MARGIN_COLUMNS, terminal->columns * 3 / 4);
    ByteImage picture = picture_fit(screen->preview, columns, MIN(rows, PICTURE_MAX_ROWS));
    for (uint32_t row = 0; row < picture.height / 2; row++) {
        picture_print_row(terminal, &picture, row);
        draw_margin(terminal, screen->job, &picture, row);
        fputc('\n', terminal->stream);
    }
    free(picture.pixels);
}

void job_screen_draw(const Terminal *terminal, const void *screen) {
    const StatusScreen *self = screen;
    draw_title(terminal, self);
    draw_progress(terminal, self->job);
    draw_reason(terminal, self);
    int engine_rows = draw_engine_lines(terminal, self);

    /* The room for devices follows the farm's count, which is steadier than the job's. */
    int rows = terminal->rows - HEADING_ROWS - engine_rows - (self->address ? MEMORY_ROWS : 0);
    int device_rows = MIN(devices_count(self->farm, 0) + 1, MAX(3, rows / 4));
    if (self->preview && terminal->coloured && rows - device_rows >= PICTURE_MIN_ROWS)
        draw_picture(terminal, self, rows - device_rows);
    else
        device_rows = rows;
    if (devices_count(self->farm, count_at(self->job, "id"))) {
        fputc('\n', terminal->stream);
        devices_draw(terminal, self->farm, count_at(self->job, "id"), device_rows);
    }
    if (self->address)
        memory_line_draw(terminal, self->farm, count_at(self->job, "id"));
}
