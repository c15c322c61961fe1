/*
 * row.h - checks a row of an unwind table before libunwind acts on it.
 *
 * libunwind indexes an array by register numbers that it has not bounded, and divides without
 * minding overflow, so wrong unwind data could crash it. It hands rows out as opaque bytes; their
 * layout (dwarf_reg_state, alike in 1.6 and 1.8) is repeated here, and any other size is refused.
 */
#pragma once

#include "stacks/arch/arch.h"
#include "stacks/unwind/module.h"

#include <dwarf.h>
#include <string.h>

/* libunwind 1.8 adds one more at the end, which needs no check. */
enum hc_register_place {
    HC_PLACE_UNDEFINED,
    HC_PLACE_SAME,
    HC_PLACE_FROM_CFA,
    HC_PLACE_REGISTER,
    HC_PLACE_AT_EXPRESSION,
    HC_PLACE_EXPRESSION,
};

/* After the registers come the CFA's base and its offset. */
struct hc_unwind_row {
    unw_word_t return_column;
    char place[HC_UNWIND_COLUMNS + 2];
    unw_word_t value[HC_UNWIND_COLUMNS + 2];
};

/* An expression starts with its length. Real ones are short enough to give it in one byte. */
static inline bool hc_expression_is_safe(const struct hc_mapped_module *module, uintptr_t address)
{
    const ElfW(Phdr) *segment = hc_module_segment(module, address);
    const signed char *length = (const signed char *)address;

    return segment && *length >= 0 && hc_module_segment(module, address + *length) == segment &&
           !memchr(length + 1, DW_OP_div, *length);
}

static inline bool hc_unwind_row_is_safe(const struct hc_mapped_module *module,
                                         const struct hc_unwind_row *row)
{
    for (int column = 0; column <= HC_UNWIND_COLUMNS; column++) {
        char place = row->place[column];

        if (place == HC_PLACE_REGISTER && row->value[column] >= HC_UNWIND_COLUMNS)
            return false;
        if ((place == HC_PLACE_AT_EXPRESSION || place == HC_PLACE_EXPRESSION) &&
            !hc_expression_is_safe(module, row->value[column]))
            return false;
    }
    return row->return_column < HC_UNWIND_COLUMNS;
}

/* What the row for a function's first instruction says, if its layout is the one above. */
static inline bool hc_unwind_row_is_of_entry(const struct hc_unwind_row *row)
{
    return row->return_column == (HC_HAS_LINK_REGISTER ? HC_LINK_REGISTER : HC_PROGRAM_COUNTER) &&
           row->place[HC_UNWIND_COLUMNS] == HC_PLACE_REGISTER &&
           row->value[HC_UNWIND_COLUMNS] == HC_STACK_POINTER;
}
