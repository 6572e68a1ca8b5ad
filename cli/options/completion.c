#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli/options/help.h"

static bool names_files(const char *argument) {
    return argument && (strstr(argument, "FILE") || strstr(argument, "OUT") || strstr(argument, "DIR") ||
                        strstr(argument, "SCENE"));
}

/* An argument's literal words are those in lower case: "auto" and "all" of "NAME|INDEX|auto|all". */
static void print_words(const char *argument) {
    while (argument && *argument) {
        int length = (int)strcspn(argument, "| ");
        if (islower((unsigned char)*argument))
            printf("%.*s ", length, argument);
        argument += length + (argument[length] != '\0');
    }
}

static void print_bash_offer(const char *argument) {
    fputs("words='", stdout);
    print_words(argument);
    printf("'%s ;;\n", names_files(argument) ? " files=(-f)" : "");
}

static void print_bash_command(const Command *command) {
    for (const OptionGroup *group = command->groups; group_fields(group); group++)
        for (const Field *field = group_fields(group); field->name; field++) {
            if (!field->argument)
                continue;
            printf("    %s,--%s,*", command->name, field->name);
            if (field->letter)
                printf(" | %s,-%c,*", command->name, field->letter);
            fputs(") ", stdout);
            print_bash_offer(field->argument);
        }
    printf("    %s,*,-) words='--help", command->name);
    for (const OptionGroup *group = command->groups; group_fields(group); group++)
        for (const Field *field = group_fields(group); field->name; field++)
            printf(" --%s", field->name);
    printf("' ;;\n    %s,*) ", command->name);
    print_bash_offer(command->operands);
}

void completion_print_bash(const CommandSection *sections) {
    puts("_sheaf() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} words files=()\n"
         "    [[ $COMP_CWORD == 1 ]] && command=\n"
         "    case $command,${COMP_WORDS[COMP_CWORD - 1]},${word:0:1} in");
    for (const CommandSection *section = sections; section->title; section++)
        for (const Command *const *command = section->commands; *command; command++)
            print_bash_command(*command);
    fputs("    ,*) words='--help --version", stdout);
    for (const CommandSection *section = sections; section->title; section++)
        for (const Command *const *command = section->commands; *command; command++)
            printf(" %s", (*command)->name);
    puts("' ;;\n"
         "    esac\n"
         "    mapfile -t COMPREPLY < <(compgen \"${files[@]}\" -W \"$words\" -- \"$word\")\n"
         "}\n"
         "complete -o filenames -F _sheaf sheaf");
}

/* Within single quotes, and within a specification for _arguments. */
static void print_zsh_text(const char *text) {
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\'", stdout);
        else if (strchr("[]:\\", *text))
            putchar('\\');
        putchar(*text);
    }
}

static void print_zsh_offer(const char *argument) {
    putchar(':');
    print_zsh_text(argument);
    if (names_files(argument)) {
        fputs(":_files", stdout);
        return;
    }
    fputs(":(", stdout);
    print_words(argument);
    putchar(')');
}

static void print_zsh_option(const Field *field, const char *spelling) {
    printf(" \\\n        '%s%s[", field->type == &VALUE_TEXTS ? "*" : "", spelling);
    print_zsh_text(field->help);
    putchar(']');
    if (field->argument)
        print_zsh_offer(field->argument);
    putchar('\'');
}

static void print_zsh_command(const Command *command) {
    printf("    %s) _arguments '--help[Describe this command]'", command->name);
    for (const OptionGroup *group = command->groups; group_fields(group); group++)
        for (const Field *field = group_fields(group); field->name; field++) {
            char *spelling = string_format("--%s", field->name);
            print_zsh_option(field, spelling);
            if (field->letter)
                print_zsh_option(field, (char[]){'-', field->letter, '\0'});
            free(spelling);
        }
    if (command->operands) {
        fputs(" \\\n        '*", stdout);
        print_zsh_offer(command->operands);
        putchar('\'');
    }
    puts(" ;;");
}

void completion_print_zsh(const CommandSection *sections) {
    puts("#compdef sheaf\n"
         "if (( CURRENT == 2 )); then\n"
         "    local -a subcommands=(");
    for (const CommandSection *section = sections; section->title; section++)
        for (const Command *const *command = section->commands; *command; command++) {
            printf("        '%s:", (*command)->name);
            print_zsh_text((*command)->summary);
            puts("'");
        }
    puts("    )\n"
         "    _describe command subcommands\n"
         "    return\n"
         "fi\n"
         "shift words\n"
         "(( CURRENT-- ))\n"
         "case $words[1] in");
    for (const CommandSection *section = sections; section->title; section++)
        for (const Command *const *command = section->commands; *command; command++)
            print_zsh_command(*command);
    puts("esac");
}
