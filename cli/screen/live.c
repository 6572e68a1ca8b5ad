#include "cli/screen/live.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "client/sheaf.h"
#include "common/base/memory.h"

#define ERASE_LINE_END "\033[K"
#define ERASE_SCREEN_END "\033[J"
#define HIDE_CURSOR "\033[?25l"
#define SHOW_CURSOR "\033[?25h"
#define ENTER_ALTERNATE_SCREEN "\033[?1049h"
#define LEAVE_ALTERNATE_SCREEN "\033[?1049l"
#define BEGIN_UPDATE "\033[?2026h" /* terminals that know it show the update all at once */
#define END_UPDATE "\033[?2026l"

static struct {
    pthread_mutex_t lock;
    FILE *stream; /* NULL while there is no screen */
    LivePlace place;
    char *shown; /* clipped, with a newline after each line */
    int columns, rows;
    bool reads_keys, with_time;
    struct termios keyboard; /* as it was */
} live = {.lock = PTHREAD_MUTEX_INITIALIZER};

static char *drawn_text(Terminal terminal, Drawing *drawing, const void *context) {
    char *text;
    size_t size;
    terminal.stream = open_memstream(&text, &size);
    drawing(&terminal, context);
    fclose(terminal.stream);
    return text;
}

static const char *next_line(const char *line) {
    return *line ? strchr(line, '\n') + 1 : line;
}

static void draw_clipped(const Terminal *terminal, const void *text) {
    const char *line = text;
    for (int row = 0; *line && row < terminal->rows; row++, line = next_line(line)) {
        terminal_print_clipped(terminal, line);
        fputc('\n', terminal->stream);
    }
}

static char *fitted_text(Terminal terminal, Drawing *drawing, const void *context) {
    char *text = drawn_text(terminal, drawing, context);
    char *fitted = drawn_text(terminal, draw_clipped, text);
    free(text);
    return fitted;
}

/* Writes over what is shown, never erasing first, and leaves alone the lines that are already right. */
static void draw_update(const Terminal *terminal, const void *text) {
    FILE *out = terminal->stream;
    bool whole_screen = live.place == LIVE_WHOLE_SCREEN;
    const char *old = terminal->columns == live.columns && terminal->rows == live.rows ? live.shown : "";
    fputs(whole_screen ? BEGIN_UPDATE "\033[H" : BEGIN_UPDATE HIDE_CURSOR "\r", out);
    /* A terminal that has been made narrower has folded the old lines. */
    for (const char *line = live.shown; !whole_screen && *line; line = next_line(line))
        fprintf(out, "\033[%dA", 1 + (line_width(line) - 1) / terminal->columns);
    for (const char *line = text; *line; line = next_line(line), old = next_line(old)) {
        int length = (int)strcspn(line, "\n");
        if (strncmp(line, old, length + 1) != 0)
            fprintf(out, "%.*s%s", length, line, line_width(line) < terminal->columns ? ERASE_LINE_END : "");
        fputs("\r\n", out);
    }
    fputs(whole_screen ? ERASE_SCREEN_END END_UPDATE : ERASE_SCREEN_END SHOW_CURSOR END_UPDATE, out);
}

/* The cursor rests on a row of its own, below the screen. */
static Terminal live_terminal(void) {
    Terminal terminal = terminal_of(live.stream);
    terminal.rows--;
    return terminal;
}

/* Under the lock. It takes `text`. */
static void show(const Terminal *terminal, char *text) {
    char *update = drawn_text(*terminal, draw_update, text);
    fputs(update, live.stream);
    fflush(live.stream);
    free(update);
    free(live.shown);
    live.shown = text;
    live.columns = terminal->columns;
    live.rows = terminal->rows;
}

static void print_message(SheafLogLevel level, const char *line) {
    Terminal terminal = terminal_of(stderr);
    char now[32] = "";
    if (live.with_time)
        strftime(now, sizeof now, "%F %T ", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    const char *label = level == SHEAF_LOG_ERROR ? "sheaf: " : level == SHEAF_LOG_WARNING ? "warning: " : "";
    const char *style =
        *label ? terminal_style(&terminal, level == SHEAF_LOG_ERROR ? STYLE_BAD : STYLE_WARNING) : "";
    fprintf(stderr, "%s%s%s%s%s\n", now, style, label, *style ? STYLE_RESET : "", line);
}

static void take_message(void *context, SheafLogLevel level, const char *line) {
    (void)context;
    pthread_mutex_lock(&live.lock);
    if (!live.stream) {
        print_message(level, line);
    } else if (live.place == LIVE_BELOW_MESSAGES) {
        Terminal terminal = live_terminal();
        char *screen = drawn_text(terminal, draw_clipped, live.shown);
        show(&terminal, string_copy(""));
        print_message(level, line);
        show(&terminal, screen);
    }
    pthread_mutex_unlock(&live.lock);
}

void live_take_log(bool with_time) {
    live.with_time = with_time;
    sheaf_log_set_callback(take_message, NULL);
}

/* Ctrl-Z is off meanwhile, as it would leave the shell on the alternate screen. */
static void start_reading_keys(void) {
    live.reads_keys = tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &live.keyboard) == 0;
    struct termios keyboard = live.keyboard;
    keyboard.c_lflag &= ~(ICANON | ECHO);
    keyboard.c_cc[VMIN] = keyboard.c_cc[VTIME] = 0;
    keyboard.c_cc[VSUSP] = _POSIX_VDISABLE;
    if (live.reads_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &keyboard);
}

bool live_begin(LivePlace place) {
    FILE *stream = place == LIVE_WHOLE_SCREEN ? stdout : stderr;
    if (live.stream || !terminal_of(stream).interactive)
        return false;
    pthread_mutex_lock(&live.lock);
    live.place = place;
    live.stream = stream;
    live.shown = string_copy("");
    if (place == LIVE_WHOLE_SCREEN) {
        start_reading_keys();
        fputs(ENTER_ALTERNATE_SCREEN HIDE_CURSOR, live.stream);
    }
    pthread_mutex_unlock(&live.lock);
    return true;
}

void live_draw(Drawing *drawing, const void *context) {
    Terminal terminal = live_terminal();
    char *text = fitted_text(terminal, drawing, context);
    pthread_mutex_lock(&live.lock);
    show(&terminal, text);
    pthread_mutex_unlock(&live.lock);
}

bool live_quit_was_pressed(void) {
    for (char key; live.reads_keys && read(STDIN_FILENO, &key, 1) == 1;)
        if (key == 'q' || key == 'Q')
            return true;
    return false;
}

void live_end(void) {
    if (!live.stream)
        return;
    Terminal terminal = live_terminal();
    pthread_mutex_lock(&live.lock);
    show(&terminal, string_copy(""));
    if (live.place == LIVE_WHOLE_SCREEN)
        fputs(LEAVE_ALTERNATE_SCREEN SHOW_CURSOR, live.stream);
    fflush(live.stream);
    if (live.reads_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &live.keyboard);
    free(live.shown);
    live.stream = NULL;
    live.reads_keys = false;
    pthread_mutex_unlock(&live.lock);
}

void screen_print(FILE *stream, int rows, Drawing *drawing, const void *context) {
    Terminal terminal = terminal_of(stream);
    terminal.rows = rows;
    char *text = fitted_text(terminal, drawing, context);
    fputs(text, stream);
    fflush(stream);
    free(text);
}
