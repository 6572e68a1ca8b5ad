/* A subcommand, described once. Its tables give the parsing, the help, the man page and the completions.
 *
 * Options come in groups. One of the library's goes into the SheafOptions that the command hands to the
 * library. One of the command's own is a table of fields for the command's struct. */
#pragma once

#include "client/sheaf.h"
#include "common/job/field.h"

typedef struct OptionGroup {
    const char *title; /* NULL goes on under the last one */
    const Field *own;  /* one of these two is set */
    SheafOptionGroup library;
} OptionGroup;

/* The group's rows; NULL for the row of zeros that ends a list of groups. */
const Field *group_fields(const OptionGroup *group);

typedef struct Example {
    const char *what, *command;
} Example;

typedef struct GivenOption {
    const char *name, *value; /* a flag may have no value */
} GivenOption;

typedef struct CommandSection CommandSection;

typedef struct Arguments {
    void *options; /* the command's struct */
    SheafOptions *library;
    Strings operands;
    ARRAY(GivenOption) given;
    char *const *process;           /* the whole command line */
    const CommandSection *sections; /* every command, for those that describe the others */
} Arguments;

enum { COMMAND_MAX_GROUPS = 10, COMMAND_MAX_EXAMPLES = 6 };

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
struct CommandSection {
    const char *title;
    const Command *const *commands; /* ends with NULL */
};

/* Errors are ERROR_INPUT, and suggest what may have been meant. */
const Command *command_find(const CommandSection *sections, const char *name, Error *error);

/* `words` follow the command's name and end with NULL. Call arguments_free whatever comes of it. */
bool arguments_parse(const Command *command, char *const *words, Arguments *arguments, Error *error);
void arguments_free(const Command *command, Arguments *arguments);

bool arguments_given(const Arguments *arguments, const char *name);

/* Those of the group's options that were given, as a shell would need them, each after a space. Free it. */
char *arguments_quote(const Arguments *arguments, SheafOptionGroup group);
