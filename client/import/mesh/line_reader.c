#include "client/import/mesh/line_reader.h"

#include <math.h>

#include "client/import/input.h"
#include "client/import/mesh/decimal.h"

/* Text in a wide encoding begins with a byte-order mark, or else has a zero beside each of its letters. */
static bool is_wide(Bytes file) {
    const uint8_t *head = file.data;
    return file.size >= 4 && (memcmp(head, "\xff\xfe", 2) == 0 || memcmp(head, "\xfe\xff", 2) == 0 ||
                              memcmp(head, "\0\0\xfe\xff", 4) == 0 ||
                              (!head[0] == !head[2] && !head[1] == !head[3] && !head[0] != !head[1]));
}

static char first_line_end(Text text) {
    Text line = text_before(text, '\n');
    return text_is_empty(line) || text_before(line, '\r').end >= text_trimmed(line).end ? '\n' : '\r';
}

bool line_reader_open(LineReader *reader, Bytes file, Error *error) {
    Bytes bytes = without_byte_order_mark(file);
    Text text = {(const char *)bytes.data, (const char *)bytes.data + bytes.size};
    *reader = (LineReader){text, .line_end = first_line_end(text)};
    return !is_wide(file) || error_set(error, ERROR_INPUT, "it is in UTF-16 or UTF-32; save it as UTF-8");
}

bool line_reader_next(LineReader *reader, Text *line) {
    if (text_is_empty(reader->rest))
        return false;
    Text whole = text_before(reader->rest, reader->line_end);
    reader->rest.at = whole.end + (whole.end < reader->rest.end);
    reader->number++;
    *line = text_trimmed(whole);
    return true;
}

bool line_reader_blame(const LineReader *reader, Error *error) {
    return error_prefix(error, "line %zu", reader->number);
}

char *text_copy(Text text) {
    return memcpy(memory_new(text_size(text) + 1, 1), text.at, text_size(text));
}

Text text_unquoted(Text text) {
    bool quoted = text_size(text) >= 2 && *text.at == '"' && text.end[-1] == '"';
    return quoted ? (Text){text.at + 1, text.end - 1} : text;
}

Text text_without_comment(Text line) {
    for (const char *at = line.at; (at = memchr(at, '#', line.end - at)); at++)
        if (at == line.at || at[-1] != '.') /* which would be a NaN of Microsoft's */
            return text_trimmed((Text){line.at, at});
    return line;
}

/* A program that writes under a German or French locale puts a comma for the point. Microsoft's C library
 * writes NaN and infinity as 1.#QNAN, -1.#IND00 and 1.#INF. */
static bool to_unusual_number(Text word, double *number) {
    char usual[64];
    size_t size = text_size(word);
    if (size > sizeof usual)
        return false;
    for (size_t i = 0; i < size; i++)
        usual[i] = word.at[i] == ',' ? '.' : word.at[i] == 'D' || word.at[i] == 'd' ? 'e' : word.at[i];
    *number = NAN;
    return memmem(usual, size, "1.#", strlen("1.#")) || decimal_parse(usual, usual + size, number);
}

bool text_to_number(Text word, double *number) {
    word.at += text_size(word) > 1 && *word.at == '+';
    return decimal_parse(word.at, word.end, number) || to_unusual_number(word, number);
}

bool text_take_number(Text *text, double *number, Error *error) {
    Text word = text_take_word(text);
    if (text_is_empty(word))
        return error_set(error, ERROR_INPUT, "it has too few numbers");
    return text_to_number(word, number) ||
           error_set(error, ERROR_INPUT, "\"%.*s\" is not a number", TEXT_QUOTED(word));
}

size_t text_take_numbers(Text *text, double *numbers, size_t max) {
    size_t count = 0;
    double number;
    for (Text rest = *text; count < max && text_to_number(text_take_word(&rest), &number); *text = rest)
        numbers[count++] = number;
    return count;
}
