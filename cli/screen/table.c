#include "cli/screen/table.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "common/base/memory.h"

enum {
    MAX_COLUMNS = 12,    /* more than any of our tables has */
    GAP = 2,             /* between columns, since a cell may hold single spaces */
    MIN_LAST_WIDTH = 24, /* the last column holds a sentence, whose first words must show */
    MIN_NAME_WIDTH = 12, /* enough to tell most machines apart */
};

struct Table {
    Terminal terminal;
    const Column *columns;
    size_t column_count;
    ARRAY(char *) cells; /* with their styles, row by row from the titles on */
    size_t cell_size;
    bool tight; /* the last column has no title, and each of its cells begins where its row's others end */
};

/* A terminal like the table's that writes the next cell. The cell is whole once the stream is closed. */
static Terminal open_cell(Table *table) {
    ARRAY_PUSH(&table->cells, NULL);
    Terminal cell = table->terminal;
    cell.stream = open_memstream(&table->cells.items[table->cells.count - 1], &table->cell_size);
    return cell;
}

Table *table_new(const Terminal *terminal, const Column *columns) {
    Table *table = NEW(Table);
    *table = (Table){*terminal, .columns = columns};
    for (; columns[table->column_count].title; table->column_count++)
        table_cell(table, STYLE_FAINT, "%s", columns[table->column_count].title);
    return table;
}

void table_cell(Table *table, Style style, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    Terminal cell = open_cell(table);
    if (*text)
        terminal_print(&cell, style, "%s", text);
    fclose(cell.stream);
}

void table_text(Table *table, Style style, const char *text) {
    table_cell(table, style, "%s", text);
}

void table_name(Table *table, Style style, const char *name) {
    table_cell(table, style, "%s", name);
    char *whole = table->cells.items[--table->cells.count];
    Terminal cell = open_cell(table);
    cell.columns = MAX(MIN_NAME_WIDTH, cell.columns / 4);
    terminal_print_clipped(&cell, whole);
    fclose(cell.stream);
    free(whole);
}

static void print_run(const Terminal *terminal, Style style, const char *glyph, int count) {
    fputs(terminal_style(terminal, style), terminal->stream);
    while (count-- > 0)
        fputs(glyph, terminal->stream);
    fputs(terminal->coloured ? STYLE_RESET : "", terminal->stream);
}

void bar_print(const Terminal *terminal, Style style, double share, int width) {
    int halves = (int)(fmax(0, fmin(share, 1)) * 2 * width);
    print_run(terminal, style, "━", halves / 2);
    print_run(terminal, style, "╸", halves % 2);
    print_run(terminal, STYLE_FAINT, "─", width - (halves + 1) / 2);
}

void table_bar(Table *table, Style style, double share, int width) {
    Terminal cell = open_cell(table);
    if (cell.interactive)
        bar_print(&cell, style, share, width);
    fclose(cell.stream);
}

/* The columns that a row's last cell comes after. */
static size_t columns_before_last(const Table *table, char *const *cells, const int *widths) {
    size_t count = table->column_count - 1;
    while (table->tight && count && !(widths[count - 1] && line_width(cells[count - 1])))
        count--;
    return count;
}

static const char *last_cell(const Table *table, char *const *cells) {
    return table->tight && cells == table->cells.items ? "" : cells[table->column_count - 1];
}

static bool fits(const Table *table, const int *widths) {
    int room_for_last =
            MIN(MAX(MIN_LAST_WIDTH, table->terminal.columns / 3), widths[table->column_count - 1]),
        widest = 0;
    for (size_t first = 0; first < table->cells.count; first += table->column_count) {
        char *const *cells = table->cells.items + first;
        int last = MIN(line_width(last_cell(table, cells)), room_for_last), total = last ? last : -GAP;
        for (size_t i = columns_before_last(table, cells, widths); i--;)
            total += widths[i] ? widths[i] + GAP : 0;
        widest = MAX(widest, total);
    }
    return widest <= table->terminal.columns;
}

static bool find_victim(const Table *table, const int *widths, size_t *victim) {
    int highest = 0;
    for (size_t i = 0; i < table->column_count - table->tight; i++) {
        if (widths[i] && table->columns[i].expendable > highest) {
            highest = table->columns[i].expendable;
            *victim = i;
        }
    }
    return highest;
}

/* A column that is left out has width 0. */
static void choose_widths(Table *table, int *widths) {
    size_t count = table->column_count;
    for (size_t i = count; i < table->cells.count; i++)
        widths[i % count] = MAX(widths[i % count], line_width(table->cells.items[i]));
    for (size_t i = 0; i < count; i++)
        widths[i] = widths[i] ? MAX(widths[i], line_width(table->cells.items[i])) : 0;

    int whole[MAX_COLUMNS];
    size_t dropped[MAX_COLUMNS], dropped_count = 0;
    memcpy(whole, widths, sizeof whole);
    for (size_t victim; !fits(table, widths) && find_victim(table, widths, &victim);) {
        if (victim + 1 == count)
            table->tight = true;
        else
            widths[dropped[dropped_count++] = victim] = 0;
    }
    /* One that went early may fit in the room that a later one left. */
    while (dropped_count--) {
        size_t column = dropped[dropped_count];
        widths[column] = whole[column];
        widths[column] = fits(table, widths) ? whole[column] : 0;
    }
}

/* Spaces are owed until text follows them, so that no line ends in any. */
static void print_cell(const Table *table, size_t column, const char *cell, int width, int *owed) {
    if (!width)
        return;
    int slack = width - line_width(cell), before = table->columns[column].right ? slack : 0;
    *owed += before;
    if (slack < width) {
        fprintf(table->terminal.stream, "%*s%s", *owed, "", cell);
        *owed = 0;
    }
    *owed += slack - before + GAP;
}

static void print_row(const Table *table, char *const *cells, const int *widths) {
    int owed = 0;
    size_t count = columns_before_last(table, cells, widths), last = table->column_count - 1;
    for (size_t i = 0; i < count; i++)
        print_cell(table, i, cells[i], widths[i], &owed);
    print_cell(table, last, last_cell(table, cells), widths[last], &owed);
    fputc('\n', table->terminal.stream);
}

size_t table_rows_that_fit(size_t count, int lines) {
    return (int)count < lines ? count : (size_t)MAX(1, lines - 2);
}

void table_print_and_free(Table *table, size_t rows_left_out) {
    int widths[MAX_COLUMNS] = {0};
    choose_widths(table, widths);
    for (size_t i = 0; i < table->cells.count; i += table->column_count)
        print_row(table, table->cells.items + i, widths);
    if (rows_left_out)
        terminal_line(&table->terminal, STYLE_FAINT, "and %zu more", rows_left_out);
    for (size_t i = 0; i < table->cells.count; i++)
        free(table->cells.items[i]);
    free(table->cells.items);
    free(table);
}
