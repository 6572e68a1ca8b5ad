/* A subcommand, described once. Its tables give the parsing, the help, the man page and the completions.
 *
 * Each command keeps its options in one struct. A group is a table of fields for a part of that struct, so
 * commands share groups by embedding the same part. */
#pragma once

#include "common/job/field.h"

typedef struct OptionGroup {
    const char *title;
    const Field *table; /* a row without help is not shown, and takes the place of a later one of its name */
    size_t offset;      /* of the part that the table describes */
} OptionGroup;

typedef struct Example {
    const char *what, *command;
} Example;

typedef struct GivenOption {
    const char *name, *value; /* a flag may have no value */
} GivenOption;

typedef struct Arguments {
    void *options; /* the command's struct */
    Strings operands;
    ARRAY(GivenOption) given;
    char *const *process; /* the whole command line */
} Arguments;

enum { COMMAND_MAX_GROUPS = 8, COMMAND_MAX_EXAMPLES = 6 };

typedef struct Command {
    const char *name;
    const char *operands; /* as help shows them, which also bounds their count: "JOB N", "[JOB]", "JOB..." */
    const char *summary;  /* one line */
    const char *description;
    Example examples[COMMAND_MAX_EXAMPLES + 1]; /* each list ends with a row of zeros */
    OptionGroup groups[COMMAND_MAX_GROUPS + 1];
    size_t options_size;
    /* The kind of the error gives the exit status. */
    bool (*run)(const Arguments *arguments, Error *error);
} Command;

/* Commands under one heading of the help. A list of sections ends with one that has no title. */
typedef struct CommandSection {
    const char *title;
    const Command *const *commands; /* ends with NULL */
} CommandSection;

/* Errors are ERROR_INPUT, and suggest what may have been meant. */
const Command *command_find(const CommandSection *sections, const char *name, Error *error);

/* `words` follow the command's name and end with NULL. Call arguments_free whatever comes of it. */
bool arguments_parse(const Command *command, char *const *words, Arguments *arguments, Error *error);
void arguments_free(const Command *command, Arguments *arguments);

bool arguments_given(const Arguments *arguments, const char *name);

/* Those of the table's options that were given, as a shell would need them, each after a space. Free it. */
char *arguments_quote(const Arguments *arguments, const Field *table);
