/* A screen that is drawn again and again without flicker, and the messages that pass it by.
 * A process has one. Any thread may log while it stands: the line appears above it. */
#pragma once

#include "cli/screen/terminal.h"

/* Writes whole lines that fit `terminal->rows`. Lines that are too wide are clipped. */
typedef void Drawing(const Terminal *terminal, const void *context);

/* The seconds from one drawing to the next: it looks alive, and costs the coordinator little. */
#define LIVE_INTERVAL 0.2

typedef enum LivePlace {
    LIVE_BELOW_MESSAGES, /* the last lines of standard error */
    LIVE_WHOLE_SCREEN,   /* standard output's alternate screen, with keys read one by one */
} LivePlace;

/* Sends the log to standard error. A service's lines begin with the time. */
void live_take_log(bool with_time);

/* Call these from one thread. No screen begins where the place is not a terminal, or one stands already. */
bool live_begin(LivePlace place);
void live_draw(Drawing *drawing, const void *context);
bool live_quit_was_pressed(void);

/* Takes the screen away. It does nothing where there is none. */
void live_end(void);

/* Draws once, as ordinary output of at most `rows` lines. */
void screen_print(FILE *stream, int rows, Drawing *drawing, const void *context);
