#include "stacks/python/line_table.h"

#include "stacks/python/layout.h"

/* From 3.11, an entry begins with a byte of the form 1FFFFCCC: its form, and a count less one. */
enum {
    STARTS_ENTRY = 0x80,
    FIRST_ONE_LINE_FORM = 10,
    NO_COLUMNS_FORM = 13,
    LONG_FORM = 14,
    NUMBER_GOES_ON = 0x40,
};

enum { NO_LINE_IN_3_10 = -128 };

/* Pairs: how many bytes of instructions, and how far their line is from the last. */
static int64_t find_in_pairs(const struct hc_line_table *table, size_t index)
{
    int64_t line = table->first_line;
    size_t end = 0;

    for (size_t at = 0; at + 1 < table->size; at += 2) {
        int8_t step = (int8_t)table->bytes[at + 1];

        line += step == NO_LINE_IN_3_10 ? 0 : step;
        end += table->bytes[at];
        if (index * HC_PY_INSTRUCTION_BYTES < end)
            return line;
    }
    return 0;
}

/* Six bits to a byte, lowest first; the lowest of all is the sign. */
static int64_t signed_number(const unsigned char *next, const unsigned char *end)
{
    int64_t value = 0;

    for (int shift = 0; next < end && shift < 36; shift += 6) {
        value |= (int64_t)(*next % NUMBER_GOES_ON) << shift;
        if (!(*next++ & NUMBER_GOES_ON))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

static int64_t find_in_entries(const struct hc_line_table *table, size_t index)
{
    const unsigned char *next = table->bytes;
    const unsigned char *end = next + table->size;
    int64_t line = table->first_line;

    for (size_t passed = 0; next < end;) {
        int form = *next >> 3 & 15;

        passed += (*next++ & 7) + 1;
        if (form == NO_COLUMNS_FORM || form == LONG_FORM)
            line += signed_number(next, end);
        else if (form >= FIRST_ONE_LINE_FORM && form < NO_COLUMNS_FORM)
            line += form - FIRST_ONE_LINE_FORM;
        if (index < passed)
            return line;
        while (next < end && !(*next & STARTS_ENTRY))
            next++;
    }
    return 0;
}

uint32_t hc_line_table_find(const struct hc_line_table *table, size_t index)
{
    int64_t line =
        table->minor_version == 10 ? find_in_pairs(table, index) : find_in_entries(table, index);

    return line > 0 && line <= INT32_MAX ? line : 0;
}
