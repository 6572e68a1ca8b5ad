#include "cli/options/command.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli/options/suggestion.h"

/* Rows for the help and the parser, made at the first need. The library parses the values. */
static const Field *library_fields(SheafOptionGroup group) {
    static ARRAY(Field) tables[SHEAF_OPTIONS_END];
    if (tables[group].items)
        return tables[group].items;
    SheafOptionInfo info;
    for (size_t i = 0; sheaf_option_info(group, i, &info); i++)
        ARRAY_PUSH(&tables[group],
                   (Field){info.name, info.argument, info.repeatable ? &VALUE_TEXTS : &VALUE_TEXT,
                           .fallback = info.default_value, .help = info.help, .letter = info.letter});
    ARRAY_PUSH(&tables[group], (Field){0});
    return tables[group].items;
}

const Field *group_fields(const OptionGroup *group) {
    return group->library ? library_fields(group->library) : group->own;
}

const Command *command_find(const CommandSection *sections, const char *name, Error *error) {
    Suggestion suggestion = {.typed = name};
    for (; sections->title; sections++)
        for (const Command *const *command = sections->commands; *command; command++) {
            if (strcmp((*command)->name, name) == 0)
                return *command;
            suggestion_consider(&suggestion, (*command)->name);
        }
    if (suggestion.best)
        error_set(error, ERROR_INPUT, "unknown command '%.60s'; did you mean '%s'?", name, suggestion.best);
    else
        error_set(error, ERROR_INPUT, "unknown command '%.60s'; 'sheaf --help' lists them", name);
    return NULL;
}

typedef struct Option {
    const Field *field;
    const OptionGroup *group;
    const char *value; /* where the same word holds it: --seed=7, -oOUT, -o=OUT */
} Option;

static bool find_option(const Command *command, const char *word, Option *option, Error *error) {
    bool is_long = word[1] == '-';
    const char *start = word + 1 + is_long;
    size_t length = strcspn(start, "=");
    char *name = string_format("%.*s", (int)length, start);
    Suggestion suggestion = {.typed = name};
    for (const OptionGroup *group = command->groups; group_fields(group); group++)
        for (const Field *field = group_fields(group); field->name && !option->field; field++) {
            if (is_long && strcmp(field->name, name) == 0)
                *option = (Option){field, group, start[length] ? start + length + 1 : NULL};
            else if (!is_long && field->letter == *start && strcmp(field->name, name) != 0)
                *option = (Option){field, group, start[1] ? start + 1 + (start[1] == '=') : NULL};
            suggestion_consider(&suggestion, field->name);
        }
    if (!option->field && suggestion.best)
        error_set(error, ERROR_INPUT, "unknown option '%.60s'; did you mean '--%s'?", word, suggestion.best);
    else if (!option->field)
        error_set(error, ERROR_INPUT, "unknown option '%.60s'; 'sheaf %s --help' lists them", word,
                  command->name);
    free(name);
    return option->field;
}

/* A value may begin with a dash, as "-5-5" does. */
static bool is_option(const char *word) {
    return word[0] == '-' && (word[1] == '-' || (isalpha((unsigned char)word[1]) && !word[2]));
}

/* Leaves `*words` at the last word that the option took. */
static bool take_option(const Command *command, char *const **words, Arguments *arguments, Error *error) {
    Option option = {0};
    if (!find_option(command, **words, &option, error))
        return false;
    const Field *field = option.field;
    if (!option.value && field->argument) {
        const char *next = (*words)[1];
        if (!next || is_option(next))
            return error_set(error, ERROR_INPUT, "--%s needs a value: %s", field->name, field->argument);
        option.value = *++*words;
    }
    ARRAY_PUSH(&arguments->given, (GivenOption){field->name, option.value});
    const char *value = option.value ? option.value : "true";
    return option.group->library ? sheaf_options_set(arguments->library, field->name, value, error)
                                 : field_parse(field, value, arguments->options, error);
}

static bool check_operand_count(const Command *command, const Strings *operands, Error *error) {
    size_t min = 0, max = 0;
    for (const char *word = command->operands; word && *word; word += strspn(word, " ")) {
        min += *word != '[';
        max++;
        word += strcspn(word, " ");
    }
    if (operands->count < min)
        return error_set(error, ERROR_INPUT, "expected 'sheaf %s %s'; see 'sheaf %s --help'", command->name,
                         command->operands, command->name);
    if (operands->count > max && !(max && strstr(command->operands, "...")))
        return error_set(error, ERROR_INPUT, "unexpected '%.60s'; see 'sheaf %s --help'",
                         operands->items[max], command->name);
    return true;
}

bool arguments_parse(const Command *command, char *const *words, Arguments *arguments, Error *error) {
    arguments->options = memory_new(1, command->options_size + 1);
    arguments->library = sheaf_options_new();
    for (const OptionGroup *group = command->groups; group_fields(group); group++)
        if (group->own)
            fields_set_defaults(group->own, arguments->options);

    for (bool options_ended = false; *words; words++) {
        const char *word = *words;
        if (options_ended || word[0] != '-' || !word[1] || isdigit((unsigned char)word[1]))
            ARRAY_PUSH(&arguments->operands, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (!take_option(command, &words, arguments, error))
            return false;
    }
    return check_operand_count(command, &arguments->operands, error);
}

void arguments_free(const Command *command, Arguments *arguments) {
    for (const OptionGroup *group = command->groups; group_fields(group); group++)
        for (const Field *field = group->own; field && field->name; field++)
            if (field->type == &VALUE_TEXTS)
                free(((Strings *)((char *)arguments->options + field->offset))->items);
    free(arguments->options);
    sheaf_options_free(arguments->library);
    free(arguments->operands.items);
    free(arguments->given.items);
}

bool arguments_given(const Arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->given.count; i++)
        if (strcmp(arguments->given.items[i].name, name) == 0)
            return true;
    return false;
}

static void print_quoted(FILE *line, const char *word) {
    const char *quote = "";
    for (const char *at = word; *at; at++)
        quote = isalnum((unsigned char)*at) || strchr("%+,-./:@_", *at) ? quote : "'";
    fputs(quote, line);
    for (; *word; word++)
        fputs(*word == '\'' ? "'\\''" : (char[]){*word, '\0'}, line);
    fputs(quote, line);
}

char *arguments_quote(const Arguments *arguments, SheafOptionGroup group) {
    char *text;
    size_t size;
    FILE *line = open_memstream(&text, &size);
    for (size_t i = 0; i < arguments->given.count; i++) {
        GivenOption option = arguments->given.items[i];
        const Field *field = fields_find(library_fields(group), option.name);
        if (!field)
            continue;
        fprintf(line, " --%s%s", option.name, field->argument ? " " : option.value ? "=" : "");
        print_quoted(line, option.value ? option.value : "");
    }
    fclose(line);
    return text;
}
