/* The lines, words and numbers of a text file, however its writer ended its lines and spaced its words.
 * Nothing is copied: each piece of text points into the file. */
#pragma once

#include <string.h>

#include "common/base/memory.h"

typedef struct Text {
    const char *at, *end;
} Text;

/* For "%.*s" in a message, which has room for only the start of a long word. */
#define TEXT_QUOTED(text) (int)(text_size(text) < 60 ? text_size(text) : 60), (text).at

typedef struct LineReader {
    Text rest;
    size_t number; /* of the latest line, from 1 */
    char line_end; /* a line feed, but for the files of the old Mac OS */
} LineReader;

/* Skips a byte-order mark. Fails for UTF-16 and UTF-32. */
bool line_reader_open(LineReader *reader, Bytes file, Error *error);

/* Gives the next line without the blanks round it, or false at the end of the file. */
bool line_reader_next(LineReader *reader, Text *line);

/* Puts the latest line's number before the error's message. Returns false. */
bool line_reader_blame(const LineReader *reader, Error *error);

static inline Text text_of(const char *string) {
    return (Text){string, string + strlen(string)};
}

static inline size_t text_size(Text text) {
    return text.end - text.at;
}

static inline bool text_is_empty(Text text) {
    return text.at == text.end;
}

/* Control characters count, such as the Ctrl-Z that ends a file from DOS. */
static inline bool is_blank(char character) {
    return (unsigned char)character <= ' ';
}

static inline Text text_trimmed(Text text) {
    while (text.at < text.end && is_blank(*text.at))
        text.at++;
    while (text.at < text.end && is_blank(text.end[-1]))
        text.end--;
    return text;
}

/* Takes the first word off `text`. It is empty where there is none. */
static inline Text text_take_word(Text *text) {
    while (text->at < text->end && is_blank(*text->at))
        text->at++;
    const char *start = text->at;
    while (text->at < text->end && !is_blank(*text->at))
        text->at++;
    return (Text){start, text->at};
}

/* In any letter case. Most words differ in their first letter, which spares the call. */
static inline bool text_is(Text text, const char *word) {
    return text_size(text) == strlen(word) && (*text.at | 0x20) == (*word | 0x20) &&
           strncasecmp(text.at, word, strlen(word)) == 0;
}

/* All that comes before the first `mark`. */
static inline Text text_before(Text text, char mark) {
    const char *found = memchr(text.at, mark, text_size(text));
    return (Text){text.at, found ? found : text.end};
}

/* Free it. */
char *text_copy(Text text);

/* Without a pair of double quotes round it. */
Text text_unquoted(Text text);

/* For a line of numbers: all that comes before a #. */
Text text_without_comment(Text line);

/* Whether the whole word is a number: as C writes them, with a decimal comma, with Fortran's D for an
 * exponent, or one of the ways to write NaN and infinity. */
bool text_to_number(Text word, double *number);

/* Takes a word off `text`, and fails unless it is a number. */
bool text_take_number(Text *text, double *number, Error *error);

/* Takes up to `max` numbers off `text`, stopping before any other word, and gives their count. */
size_t text_take_numbers(Text *text, double *numbers, size_t max);
