/*
 * unit_lines.c - keeps a row only where the line changes.
 *
 * libdw's rows are three times the size, and optimised code has several for one address.
 */
#include "collector/symbols/unit_lines.h"

#include <glib.h>
#include <stdbool.h>

/* In place of a row's file. */
#define NO_CODE UINT32_MAX
#define NO_FILE (UINT32_MAX - 1)

enum { NAME_CHUNK_BYTES = 1024 };

struct hc_unit_lines {
    struct hc_line_row *rows; /* in order of address */
    size_t row_count;
    const char **files;
    size_t file_count;
    GStringChunk *names;
};

static void copy_files(struct hc_unit_lines *table, Dwarf_Die *unit)
{
    Dwarf_Files *files;
    size_t count;
    if (dwarf_getsrcfiles(unit, &files, &count) != 0)
        return;
    table->files = g_new(const char *, count);
    table->file_count = count;
    for (size_t i = 0; i < count; i++) {
        const char *name = dwarf_filesrc(files, i, NULL, NULL);
        table->files[i] = name ? g_string_chunk_insert(table->names, name) : NULL;
    }
}

static struct hc_line_row read_row(Dwarf_Line *entry, uint64_t start)
{
    struct hc_line_row row = {.start = start, .file = NO_CODE};
    bool is_end = true;
    Dwarf_Files *files;
    size_t file;
    dwarf_lineendsequence(entry, &is_end);
    if (!is_end) {
        row.file = dwarf_line_file(entry, &files, &file) == 0 ? (uint32_t)file : NO_FILE;
        dwarf_lineno(entry, &row.line);
    }
    return row;
}

/* libdw has sorted them. Of those at one address, the last counts. */
static void copy_rows(struct hc_unit_lines *table, Dwarf_Die *unit)
{
    Dwarf_Lines *entries;
    size_t count;
    if (dwarf_getsrclines(unit, &entries, &count) != 0 || count == 0)
        return;

    /* Filled from the end, where only the pages that are needed get touched. */
    g_autofree struct hc_line_row *rows = g_new(struct hc_line_row, count);
    struct hc_line_row *end = rows + count, *first = end;
    for (size_t i = count; i > 0; i--) {
        Dwarf_Line *entry = dwarf_onesrcline(entries, i - 1);
        Dwarf_Addr start;
        if (dwarf_lineaddr(entry, &start) != 0 || (first < end && first->start == start))
            continue;

        struct hc_line_row row = read_row(entry, start);
        if (first == end || first->file != row.file || first->line != row.line)
            first--;
        *first = row;
    }
    table->row_count = end - first;
    table->rows = g_memdup2(first, table->row_count * sizeof *first);
}

struct hc_unit_lines *hc_unit_lines_new(Dwarf_Die *unit)
{
    struct hc_unit_lines *table = g_new0(struct hc_unit_lines, 1);
    table->names = g_string_chunk_new(NAME_CHUNK_BYTES);
    copy_rows(table, unit);
    copy_files(table, unit);
    return table;
}

void hc_unit_lines_free(struct hc_unit_lines *table)
{
    g_string_chunk_free(table->names);
    g_free(table->files);
    g_free(table->rows);
    g_free(table);
}

const struct hc_line_row *hc_unit_lines_row(const struct hc_unit_lines *table, uint64_t address)
{
    size_t low = 0, high = table->row_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->rows[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && table->rows[low - 1].file != NO_CODE ? &table->rows[low - 1] : NULL;
}

const char *hc_unit_lines_file(const struct hc_unit_lines *table, uint64_t number)
{
    return number < table->file_count ? table->files[number] : NULL;
}
