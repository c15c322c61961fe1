/* table.h - rows of text in aligned columns, fitted to a terminal. */
#pragma once

#include "views/display/terminal.h"

struct hc_column {
    const char *title;
    /* A column of text is on the left, and may shrink. With no `shorten` it is of numbers. */
    char *(*shorten)(const char *text, int width);
    int weight;      /* of text: its part of the room, when that is short */
    int least_width; /* of text: other columns are dropped before it shrinks past this */
    int drop_order;  /* 1 goes first; 0 never goes */
};

struct hc_table;

/* `columns` must outlive the table. One whose cells are all empty is left out. */
struct hc_table *hc_table_new(const struct hc_column *columns, int count);

/* Starts a row of empty cells. */
void hc_table_add_row(struct hc_table *table);

/* Fills a cell of the last row. The text is made harmless. */
__attribute__((format(printf, 4, 5))) void
hc_table_set(struct hc_table *table, int column, enum hc_style style, const char *format, ...);

/* Appends the table, unless it has no rows, and frees it. */
void hc_table_finish(struct hc_table *table, struct hc_terminal terminal, GString *out);
