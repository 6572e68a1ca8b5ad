#include "cli/options/help.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "cli/screen/terminal.h"

/* In characters. Most options fit before the column of their help. Lines past the maximum are hard to read,
 * and below the minimum the help would have no room beside its option. */
enum { OPTION_COLUMN = 28, MAX_WIDTH = 100, MIN_WIDTH = 60 };

const char *const EXIT_STATUS_MEANINGS[] = {
    "done",      "failed", "bad usage or input", "coordinator unreachable or key refused", "cancelled",
    "timed out", NULL,
};

char *help_of_field(const Field *field) {
    return field->fallback ? string_format("%s (default: %s)", field->help, field->fallback)
                           : string_copy(field->help);
}

/* The cursor stands at `column`. Help is ASCII, so bytes are columns. */
static void print_wrapped(const Terminal *terminal, const char *text, int column, int indent) {
    int width = terminal->interactive ? MAX(MIN_WIDTH, MIN(terminal->columns - 1, MAX_WIDTH)) : MAX_WIDTH;
    while (*text) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > width) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column < indent ? indent - column : column > indent, "", length, text);
        text += length;
        if (*text == '\n') {
            putchar('\n');
            column = 0;
        }
        text += *text != '\0';
    }
    putchar('\n');
}

static void print_heading(const Terminal *terminal, const char *title) {
    putchar('\n');
    terminal_print(terminal, STYLE_BOLD, "%s", title);
    putchar('\n');
}

static void print_option(const Terminal *terminal, const Field *field) {
    char *label = field->letter ? string_format("  -%c, --%s", field->letter, field->name)
                                : string_format("  --%s", field->name);
    terminal_print(terminal, STYLE_ACCENT, "%s", label);
    int column = (int)strlen(label) + (field->argument ? printf(" %s", field->argument) : 0);
    if (column + 2 > OPTION_COLUMN) {
        putchar('\n');
        column = 0;
    }
    char *help = help_of_field(field);
    print_wrapped(terminal, help, column, OPTION_COLUMN);
    free(help);
    free(label);
}

void help_print_command(const Command *command) {
    Terminal terminal = terminal_of(stdout);
    terminal_print(&terminal, STYLE_BOLD, "Usage:");
    printf(" sheaf %s%s%s%s\n\n%s.\n", command->name, command->operands ? " " : "",
           command->operands ? command->operands : "", group_fields(command->groups) ? " [OPTION]..." : "",
           command->summary);
    if (command->description) {
        putchar('\n');
        print_wrapped(&terminal, command->description, 0, 0);
    }
    for (const OptionGroup *group = command->groups; group_fields(group); group++) {
        if (group->title)
            print_heading(&terminal, group->title);
        for (const Field *field = group_fields(group); field->name; field++)
            print_option(&terminal, field);
    }
    print_heading(&terminal, "Examples");
    for (const Example *example = command->examples; example->what; example++) {
        terminal_print(&terminal, STYLE_FAINT, "  # %s", example->what);
        printf("\n  %s\n", example->command);
    }
}

void help_print_overview(const CommandSection *sections) {
    Terminal terminal = terminal_of(stdout);
    terminal_print(&terminal, STYLE_BOLD, "Usage:");
    puts(" sheaf COMMAND [ARGUMENT]...\n\nSheaf " SHEAF_PURPOSE ".");
    for (; sections->title; sections++) {
        print_heading(&terminal, sections->title);
        for (const Command *const *command = sections->commands; *command; command++) {
            terminal_print(&terminal, STYLE_ACCENT, "  %-13s", (*command)->name);
            puts((*command)->summary);
        }
    }
    print_heading(&terminal, "Examples");
    puts("  sheaf render room.glb -o room.png\n"
         "  sheaf submit walk.blend --frames all -o walk.mp4");
    print_heading(&terminal, "Exit status");
    for (int status = 0; EXIT_STATUS_MEANINGS[status]; status++)
        printf("  %d  %s\n", status, EXIT_STATUS_MEANINGS[status]);
    puts("\n'sheaf COMMAND --help' describes a command, and 'sheaf --version' names this release.");
}
