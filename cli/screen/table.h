/* Aligned tables that give up their least important columns to fit a narrow terminal. */
#pragma once

#include "cli/screen/terminal.h"

typedef struct Column {
    const char *title; /* NULL ends the list */
    bool right;        /* aligned so */
    /* The highest is the first to go; 0 always stays. The last column only gives up its alignment, and takes
     * the room of the empty cells before it. */
    int expendable;
} Column;

typedef struct Table Table;

Table *table_new(const Terminal *terminal, const Column *columns);

/* Cells are added left to right, row by row. */
void table_cell(Table *table, Style style, const char *format, ...) PRINTF_LIKE(3);
void table_text(Table *table, Style style, const char *text);

/* A cell for a name, which is cut short on a terminal so that it leaves room for the other columns. */
void table_name(Table *table, Style style, const char *name);

/* A cell that holds a bar on a terminal and nothing elsewhere. */
void table_bar(Table *table, Style style, double share, int width);

/* Leaves out the columns that are empty. The last column may run past the edge, to be clipped. A last
 * line counts the rows that were not added, if there are any. */
void table_print_and_free(Table *table, size_t rows_left_out);

/* How many of `count` rows to add, for the table to take at most `lines` lines. */
size_t table_rows_that_fit(size_t count, int lines);

void bar_print(const Terminal *terminal, Style style, double share, int width);
