#include "worker/blender/transcript.h"

#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

#define SEPARATOR " | "

static void end_line(Transcript *self) {
    self->line[self->line_length] = '\0';
    self->line_length = 0;
    const char *line = self->line + strspn(self->line, " \t");
    if (self->mark && strncmp(line, self->mark, strlen(self->mark)) == 0) {
        const char *rest = line + strlen(self->mark);
        memcpy(self->marked, rest, strlen(rest) + 1);
    } else if (*line) {
        char *kept = self->lines[self->line_count++ % TRANSCRIPT_LINES];
        snprintf(kept, sizeof self->lines[0], "%.*s", (int)sizeof self->lines[0] - 1, line);
    }
}

void transcript_add(Transcript *transcript, Bytes printed) {
    for (const uint8_t *byte = printed.data; byte < printed.data + printed.size; byte++) {
        if (*byte == '\n' || *byte == '\r')
            end_line(transcript);
        else if (*byte && transcript->line_length < sizeof transcript->line - 1)
            transcript->line[transcript->line_length++] = (char)*byte;
    }
}

void transcript_restart(Transcript *transcript) {
    transcript->line_count = 0;
}

LastWords transcript_last_words(Transcript *transcript) {
    end_line(transcript);
    LastWords words = {0};
    size_t end = transcript->line_count, first = end, size = 0;
    while (first && end - first < TRANSCRIPT_LINES) {
        size += strlen(transcript->lines[(first - 1) % TRANSCRIPT_LINES]) + strlen(SEPARATOR);
        if (size >= sizeof words.text)
            break;
        first--;
    }
    char *next = words.text;
    for (size_t i = first; i < end; i++)
        next = stpcpy(stpcpy(next, i > first ? SEPARATOR : ""), transcript->lines[i % TRANSCRIPT_LINES]);
    text_make_printable(words.text);
    return words;
}
