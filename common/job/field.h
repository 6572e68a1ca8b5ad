/* Fields of a struct that are set from text and written back as text, each described by a row of a table.
 * The settings and the command line's options are such tables. */
#pragma once

#include "common/base/memory.h"

typedef struct Field Field;

/* Long enough for any value that has a text. */
typedef struct ValueText {
    char text[256];
} ValueText;

typedef struct ValueType {
    /* On failure `value` is as it was, and the message says what was expected. */
    bool (*parse)(const Field *field, const char *text, void *value, Error *error);
    /* Text that parses to exactly the same value; empty for one that is not set. */
    ValueText (*format)(const Field *field, const void *value);
} ValueType;

struct Field {
    const char *name;
    const char *argument; /* as help shows it; NULL for a flag; words between bars for a choice or a set */
    const ValueType *type;
    size_t offset;
    const char *fallback; /* the default, as text; NULL for zero */
    const char *help;
    double least, most; /* for numbers */
    char letter;        /* the option's short form, if it has one */
};

extern const ValueType VALUE_FLAG;   /* bool: "true" or "false" */
extern const ValueType VALUE_COUNT;  /* uint32_t */
extern const ValueType VALUE_NUMBER; /* double */
extern const ValueType VALUE_PAIR;   /* double[2]: "X,Y" */
extern const ValueType VALUE_TRIPLE; /* double[3]: "X,Y,Z" */
extern const ValueType VALUE_CHOICE; /* an enum whose values are in the order of the words */
extern const ValueType VALUE_SET;    /* uint32_t with a bit for each word: "a,b" */
extern const ValueType VALUE_NAME;   /* char[256], printable */

typedef ARRAY(const char *) Strings;

/* For options alone: these keep a pointer to the text that was parsed, and cannot be formatted. */
extern const ValueType VALUE_TEXT;  /* const char *, not empty */
extern const ValueType VALUE_TEXTS; /* Strings: the option may be repeated */

/* `record` is the struct that the table describes. Errors are ERROR_INPUT, and name the option. */
bool field_parse(const Field *field, const char *text, void *record, Error *error);
ValueText field_format(const Field *field, const void *record);

/* A table ends with a row that has no name. */
const Field *fields_find(const Field *table, const char *name);
void fields_set_defaults(const Field *table, void *record);

/* For other types: exactly `count` numbers within the field's limits, between any of `separators`. */
bool numbers_parse(const Field *field, const char *text, const char *separators, double *numbers,
                   size_t count);
ValueText numbers_format(const double *numbers, size_t count, char separator);
