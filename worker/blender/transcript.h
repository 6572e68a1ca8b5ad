/* What is kept of all that a Blender prints: its last lines, and the last that has a certain beginning. It
 * may print anything, and without end. */
#pragma once

#include "common/base/memory.h"

enum {
    TRANSCRIPT_LINE_SIZE = 16 << 10, /* holds an offer of many GPUs; the rest of a longer line is dropped */
    TRANSCRIPT_LINES = 4,            /* a cause, and what Blender says on its way out */
    LAST_WORDS_SIZE = 360,           /* leaves room in an Error for what happened */
};

/* Starts as {0}, or with a `mark`. */
typedef struct Transcript {
    const char *mark;
    char marked[TRANSCRIPT_LINE_SIZE]; /* what followed the mark in the last line that began with it */
    char line[TRANSCRIPT_LINE_SIZE];
    size_t line_length, line_count;
    char lines[TRANSCRIPT_LINES][LAST_WORDS_SIZE / 2];
} Transcript;

typedef struct LastWords {
    char text[LAST_WORDS_SIZE];
} LastWords;

void transcript_add(Transcript *transcript, Bytes printed);

/* Forgets the lines so far. */
void transcript_restart(Transcript *transcript);

/* As many of the last lines as fit, on one line. It ends a line that was left unfinished. */
LastWords transcript_last_words(Transcript *transcript);
