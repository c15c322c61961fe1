#include "views/display/table.h"

#include "views/display/text.h"

/* With no limit on width, a cell past WIDEST_PADDED sticks out rather than stretch every row. */
enum { GAP = 2, WIDEST_PADDED = 100 };

struct cell {
    char *text; /* NULL when empty */
    enum hc_style style;
};

struct hc_table {
    const struct hc_column *columns;
    int count;
    GArray *cells; /* row after row, the titles first */
};

static void clear_cell(void *cell)
{
    g_free(((struct cell *)cell)->text);
}

struct hc_table *hc_table_new(const struct hc_column *columns, int count)
{
    struct hc_table *table = g_new(struct hc_table, 1);

    *table = (struct hc_table){columns, count, g_array_new(FALSE, TRUE, sizeof(struct cell))};
    g_array_set_clear_func(table->cells, clear_cell);
    hc_table_add_row(table);
    for (int column = 0; column < count; column++)
        hc_table_set(table, column, HC_BOLD, "%s", columns[column].title);
    return table;
}

void hc_table_add_row(struct hc_table *table)
{
    g_array_set_size(table->cells, table->cells->len + table->count);
}

void hc_table_set(struct hc_table *table, int column, enum hc_style style, const char *format, ...)
{
    guint index = table->cells->len - table->count + column;
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_array_index(table->cells, struct cell, index) = (struct cell){hc_text_harmless(bytes), style};
}

/* 0 for an empty column. */
static int natural_width(const struct hc_table *table, int column, int limit)
{
    int widest = 0;

    for (guint i = table->count + column; i < table->cells->len; i += table->count) {
        const char *text = g_array_index(table->cells, struct cell, i).text;
        int width = text ? hc_text_width(text) : 0;

        if (limit == 0 && width > WIDEST_PADDED)
            width = 1;
        widest = MAX(widest, limit ? MIN(width, limit) : width);
    }
    return widest ? MAX(widest, hc_text_width(table->columns[column].title)) : 0;
}

/* The width of a line, as it is or with its text columns at their least. */
static int line_width(const struct hc_table *table, const int *widths, bool at_least)
{
    int sum = 0;

    for (int i = 0; i < table->count; i++) {
        bool shrinks = at_least && table->columns[i].shorten;

        if (widths[i] > 0)
            sum += GAP + (shrinks ? MIN(widths[i], table->columns[i].least_width) : widths[i]);
    }
    return sum;
}

/* The text column that is furthest over its part of the room, or -1. */
static int column_to_shrink(const struct hc_table *table, const int *widths, bool past_least)
{
    const struct hc_column *columns = table->columns;
    int found = -1;

    for (int i = 0; i < table->count; i++)
        if (columns[i].shorten && widths[i] > (past_least ? 1 : columns[i].least_width) &&
            (found < 0 || widths[i] * columns[found].weight > widths[found] * columns[i].weight))
            found = i;
    return found;
}

static void fit(const struct hc_table *table, int *widths, int limit)
{
    for (int turn = 1; turn <= table->count && line_width(table, widths, true) > limit; turn++)
        for (int i = 0; i < table->count; i++)
            if (table->columns[i].drop_order == turn)
                widths[i] = 0;

    bool past_least = line_width(table, widths, true) > limit;
    while (line_width(table, widths, false) > limit) {
        int column = column_to_shrink(table, widths, past_least);

        if (column < 0)
            break;
        widths[column]--;
    }
}

static void append_row(const struct hc_table *table, const struct cell *cells, const int *widths,
                       struct hc_terminal terminal, GString *out)
{
    int spaces = 0; /* held back, so that no line ends in them */

    for (int i = 0; i < table->count; i++) {
        const struct hc_column *column = &table->columns[i];
        const char *whole = cells[i].text ? cells[i].text : "";

        if (widths[i] == 0)
            continue;

        g_autofree char *text =
            column->shorten && terminal.width ? column->shorten(whole, widths[i]) : g_strdup(whole);
        int padding = MAX(widths[i] - hc_text_width(text), 0);

        spaces += GAP + (column->shorten ? 0 : padding);
        if (*text) {
            g_string_append_printf(out, "%*s", spaces, "");
            hc_terminal_append(terminal, out, cells[i].style, text);
            spaces = 0;
        }
        spaces += column->shorten ? padding : 0;
    }
    g_string_append_c(out, '\n');
}

static void append_rows(const struct hc_table *table, struct hc_terminal terminal, GString *out)
{
    g_autofree int *widths = g_new0(int, table->count);

    for (int column = 0; column < table->count; column++)
        widths[column] = natural_width(table, column, terminal.width);
    if (terminal.width > 0)
        fit(table, widths, terminal.width);
    for (guint i = 0; i < table->cells->len; i += table->count)
        append_row(table, &g_array_index(table->cells, struct cell, i), widths, terminal, out);
}

void hc_table_finish(struct hc_table *table, struct hc_terminal terminal, GString *out)
{
    if (table->cells->len > (guint)table->count)
        append_rows(table, terminal, out);
    g_array_unref(table->cells);
    g_free(table);
}
