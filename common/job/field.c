#include "common/job/field.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

enum { MOST_NUMBERS = 4 };

bool numbers_parse(const Field *field, const char *text, const char *separators, double *numbers,
                   size_t count) {
    double parsed[MOST_NUMBERS];
    for (size_t i = 0; i < count; i++) {
        /* The number is cut out first, or strtod would read the size "0x10" as hexadecimal. */
        char digits[64], *end;
        size_t length = strspn(text, "0123456789+-.eE ");
        if (length >= sizeof digits)
            return false;
        snprintf(digits, sizeof digits, "%.*s", (int)length, text);
        parsed[i] = strtod(digits, &end);
        if (end == digits || end[strspn(end, " ")] ||
            !(parsed[i] >= field->least && parsed[i] <= field->most))
            return false;
        text += length;
        if (i + 1 < count ? !*text || !strchr(separators, *text++) : *text != '\0')
            return false;
    }
    memcpy(numbers, parsed, count * sizeof *numbers);
    return true;
}

ValueText numbers_format(const double *numbers, size_t count, char separator) {
    ValueText value = {0};
    char *at = value.text;
    for (size_t i = 0; i < count; i++) {
        if (i)
            *at++ = separator;
        /* Fifteen digits give back what a person typed; only seventeen give back every double. */
        snprintf(at, 32, "%.15g", numbers[i]);
        if (strtod(at, NULL) != numbers[i])
            snprintf(at, 32, "%.17g", numbers[i]);
        at += strlen(at);
    }
    return value;
}

static bool flag_parse(const Field *field, const char *text, void *value, Error *error) {
    (void)field;
    if (strcmp(text, "true") != 0 && strcmp(text, "false") != 0)
        return error_set(error, ERROR_INPUT, "expected true or false");
    *(bool *)value = text[0] == 't';
    return true;
}

static ValueText flag_format(const Field *field, const void *value) {
    (void)field;
    return *(const bool *)value ? (ValueText){"true"} : (ValueText){"false"};
}

static bool count_parse(const Field *field, const char *text, void *value, Error *error) {
    double number;
    if (!numbers_parse(field, text, "", &number, 1) || number != floor(number))
        return error_set(error, ERROR_INPUT, "expected a whole number from %.0f to %.0f", field->least,
                         field->most);
    *(uint32_t *)value = (uint32_t)number;
    return true;
}

static ValueText count_format(const Field *field, const void *value) {
    (void)field;
    return numbers_format(&(double){*(const uint32_t *)value}, 1, ',');
}

static size_t numbers_in(const Field *field) {
    return field->type == &VALUE_TRIPLE ? 3 : field->type == &VALUE_PAIR ? 2 : 1;
}

static bool vector_parse(const Field *field, const char *text, void *value, Error *error) {
    static const char *const EXPECTED[] = {"a number", "two numbers with a comma between,",
                                           "three numbers with commas between,"};
    return numbers_parse(field, text, ",", value, numbers_in(field)) ||
           error_set(error, ERROR_INPUT, "expected %s from %g to %g", EXPECTED[numbers_in(field) - 1],
                     field->least, field->most);
}

static ValueText vector_format(const Field *field, const void *value) {
    return numbers_format(value, numbers_in(field), ',');
}

/* The place of a word among those between bars, or -1. */
static int word_index(const char *words, const char *word, size_t length) {
    for (int index = 0; *words; index++) {
        size_t candidate = strcspn(words, "|");
        if (candidate == length && strncasecmp(words, word, length) == 0)
            return index;
        words += candidate + (words[candidate] == '|');
    }
    return -1;
}

/* The words whose bits are set, with commas between. */
static ValueText words_format(const char *words, uint32_t set) {
    ValueText value = {0};
    for (; *words; set >>= 1) {
        size_t length = strcspn(words, "|"), used = strlen(value.text);
        if (set & 1)
            snprintf(value.text + used, sizeof value.text - used, "%s%.*s", used ? "," : "", (int)length,
                     words);
        words += length + (words[length] == '|');
    }
    return value;
}

static bool choice_parse(const Field *field, const char *text, void *value, Error *error) {
    int index = word_index(field->argument, text, strlen(text));
    if (index < 0)
        return error_set(error, ERROR_INPUT, "expected one of %s", field->argument);
    *(unsigned *)value = index;
    return true;
}

static ValueText choice_format(const Field *field, const void *value) {
    return words_format(field->argument, 1U << *(const unsigned *)value);
}

static bool set_parse(const Field *field, const char *text, void *value, Error *error) {
    uint32_t set = 0;
    do {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        int index = word_index(field->argument, text, length);
        if (index < 0)
            return error_set(error, ERROR_INPUT, "expected some of %s, with commas between", field->argument);
        set |= 1U << index;
        text += length;
    } while (*text++);
    *(uint32_t *)value = set;
    return true;
}

static ValueText set_format(const Field *field, const void *value) {
    return words_format(field->argument, *(const uint32_t *)value);
}

static bool name_parse(const Field *field, const char *text, void *value, Error *error) {
    (void)field;
    ValueText name = {0};
    if (snprintf(name.text, sizeof name.text, "%s", text) >= (int)sizeof name.text)
        return error_set(error, ERROR_INPUT, "expected at most %zu bytes", sizeof name.text - 1);
    if (strcmp(text_make_printable(name.text), text) != 0)
        return error_set(error, ERROR_INPUT, "expected UTF-8 text without control characters");
    memcpy(value, &name, sizeof name);
    return true;
}

static ValueText name_format(const Field *field, const void *value) {
    (void)field;
    return *(const ValueText *)value;
}

static bool text_parse(const Field *field, const char *text, void *value, Error *error) {
    if (!*text)
        return error_set(error, ERROR_INPUT, "expected %s", field->argument);
    *(const char **)value = text;
    return true;
}

static bool texts_parse(const Field *field, const char *text, void *value, Error *error) {
    const char *item = NULL;
    if (!text_parse(field, text, &item, error))
        return false;
    ARRAY_PUSH((Strings *)value, item);
    return true;
}

const ValueType VALUE_TEXT = {.parse = text_parse};
const ValueType VALUE_TEXTS = {.parse = texts_parse};
const ValueType VALUE_FLAG = {flag_parse, flag_format};
const ValueType VALUE_COUNT = {count_parse, count_format};
const ValueType VALUE_NUMBER = {vector_parse, vector_format};
const ValueType VALUE_PAIR = {vector_parse, vector_format};
const ValueType VALUE_TRIPLE = {vector_parse, vector_format};
const ValueType VALUE_CHOICE = {choice_parse, choice_format};
const ValueType VALUE_SET = {set_parse, set_format};
const ValueType VALUE_NAME = {name_parse, name_format};

bool field_parse(const Field *field, const char *text, void *record, Error *error) {
    return field->type->parse(field, text, (char *)record + field->offset, error) ||
           error_prefix(error, "--%s '%.60s'", field->name, text);
}

ValueText field_format(const Field *field, const void *record) {
    return field->type->format(field, (const char *)record + field->offset);
}

const Field *fields_find(const Field *table, const char *name) {
    for (; table->name; table++)
        if (strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

void fields_set_defaults(const Field *table, void *record) {
    for (Error error; table->name; table++)
        if (table->fallback && !field_parse(table, table->fallback, record, &error))
            abort(); /* a table that breaks its own limits */
}
