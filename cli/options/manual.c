#include <stdio.h>

#include "cli/options/help.h"
#include "common/base/version.h"

/* One line of text that roff takes as it stands. */
static void print_escaped(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        switch (*text) {
        case '-':
            fputs("\\-", stdout);
            break;
        case '\\':
            fputs("\\e", stdout);
            break;
        case '\'':
            fputs("\\(aq", stdout);
            break;
        case '\n':
            fputs(text[1] == '\n' ? "\n.PP" : "\n\\&", stdout);
            break;
        default:
            putchar(*text);
        }
    }
}

static void print_line(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    print_escaped(text);
    puts(after);
}

static void print_group(const OptionGroup *group) {
    for (const Field *field = group_fields(group); field->name; field++) {
        fputs(".TP\n\\fB", stdout);
        if (field->letter)
            printf("\\-%c, ", field->letter);
        fputs("\\-\\-", stdout);
        print_escaped(field->name);
        print_line("\\fR \\fI", field->argument ? field->argument : "", "\\fR");
        char *help = help_of_field(field);
        print_line("", help, ".");
        free(help);
    }
}

/* The first command that has this table: the page describes each option once. */
static const Command *first_with(const CommandSection *sections, const Field *table) {
    for (; sections->title; sections++)
        for (const Command *const *command = sections->commands; *command; command++)
            for (const OptionGroup *group = (*command)->groups; group_fields(group); group++)
                if (group_fields(group) == table)
                    return *command;
    abort();
}

static void print_reference(const OptionGroup *group, const Command *owner) {
    puts(".PP");
    const char *separator = "";
    for (const Field *field = group_fields(group); field->name; field++) {
        printf("%s\\%%\\fB\\-\\-", separator);
        print_escaped(field->name);
        fputs("\\fR", stdout);
        separator = ",\n";
    }
    printf(":\nas for \\fBsheaf %s\\fR.\n", owner->name);
}

static void print_command(const CommandSection *sections, const Command *command) {
    printf(".SS sheaf %s", command->name);
    print_line(" ", command->operands ? command->operands : "", "");
    print_line("", command->summary, ".");
    if (command->description)
        print_line("", command->description, "");
    for (const OptionGroup *group = command->groups; group_fields(group); group++) {
        const Command *owner = first_with(sections, group_fields(group));
        if (owner == command)
            print_group(group);
        else
            print_reference(group, owner);
    }
    for (const Example *example = command->examples; example->what; example++) {
        print_line(".PP\n", example->what, ":");
        print_line(".RS\n.EX\n", example->command, "\n.EE\n.RE");
    }
}

void manual_print(const CommandSection *sections) {
    puts(".TH SHEAF 1 \"\" \"Sheaf " SHEAF_VERSION "\" \"User Commands\"\n"
         ".ad l\n"
         ".SH NAME\nsheaf \\- a render farm that " SHEAF_PURPOSE "\n"
         ".SH SYNOPSIS\n.B sheaf\n.I COMMAND\n.RI [ ARGUMENT ]...\n"
         ".SH DESCRIPTION\n"
         "A coordinator cuts each frame into chunks, and workers path-trace them on every local GPU.\n"
         "Progress and messages go to standard error.");
    for (const CommandSection *section = sections; section->title; section++) {
        printf(".SH \"%s\"\n", section->title);
        for (const Command *const *command = section->commands; *command; command++)
            print_command(sections, *command);
    }
    puts(".SH ENVIRONMENT\n"
         ".TP\n.B SHEAF_FARM\nThe key file, where no option names one.\n"
         ".TP\n.B SHEAF_BLENDER\nThe Blender that reads .blend files, or a Python that has bpy.\n"
         ".TP\n.B SHEAF_DENOISER\nOpen Image Denoise's library, where the dynamic linker does not find it.\n"
         ".TP\n.B NO_COLOR\nTurns colour off.\n"
         ".TP\n.B XDG_STATE_HOME\nHolds the coordinator's folder, and renders that were interrupted.\n"
         ".TP\n.B XDG_CACHE_HOME\nHolds workers' scenes and compiled kernels.\n"
         ".SH EXIT STATUS");
    for (int status = 0; EXIT_STATUS_MEANINGS[status]; status++)
        printf(".TP\n.B %d\n%s\n", status, EXIT_STATUS_MEANINGS[status]);
}
