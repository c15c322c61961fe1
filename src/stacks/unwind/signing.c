#include "stacks/unwind/signing.h"

#include <dwarf.h>
#include <limits.h>

enum { OPERAND_IN_OPCODE = 0x3f, MORE_FOLLOWS = 0x80 };

/* A digit is so many bytes, `n` is a LEB128 number, and `b` is a size and then a block. */
static const char *operands_of(uint8_t opcode)
{
    switch (opcode > OPERAND_IN_OPCODE ? opcode & ~OPERAND_IN_OPCODE : opcode) {
    case DW_CFA_advance_loc1:
        return "1";
    case DW_CFA_advance_loc2:
        return "2";
    case DW_CFA_advance_loc4:
    case DW_CFA_set_loc:
        return "4";
    case DW_CFA_offset:
    case DW_CFA_restore_extended:
    case DW_CFA_undefined:
    case DW_CFA_same_value:
    case DW_CFA_def_cfa_register:
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
    case DW_CFA_GNU_args_size:
        return "n";
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
    case DW_CFA_register:
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
    case DW_CFA_GNU_negative_offset_extended:
        return "nn";
    case DW_CFA_def_cfa_expression:
        return "b";
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        return "nb";
    default:
        return "";
    }
}

static uint8_t take_byte(struct hc_signing_filter *filter)
{
    return filter->next < filter->end ? *(const uint8_t *)filter->next++ : 0;
}

static void skip_operand(struct hc_signing_filter *filter, char kind)
{
    if (kind == 'n') {
        while (take_byte(filter) & MORE_FOLLOWS)
            continue;
    } else {
        /* A block's size is one byte in any row that hc_unwind_row_is_safe(). */
        size_t size = kind == 'b' ? take_byte(filter) : kind - '0';

        filter->next += size;
    }
}

struct hc_signing_filter hc_signing_filter_for(const struct hc_mapped_module *module,
                                               uintptr_t start, uintptr_t end)
{
    if (!hc_module_holds(module, start, end - start))
        return (struct hc_signing_filter){0};
    return (struct hc_signing_filter){.next = start, .end = end};
}

uint64_t hc_signing_bits(struct hc_signing_filter *filter, uintptr_t address)
{
    while (filter->next < filter->end && filter->next - address < sizeof(uint64_t)) {
        size_t place = filter->next - address;
        uint8_t opcode = take_byte(filter);

        if (filter->word_address != address)
            filter->hidden_bits = 0;
        filter->word_address = address;
        if (opcode == DW_CFA_AARCH64_negate_ra_state)
            filter->hidden_bits |= (uint64_t)UINT8_MAX << place * CHAR_BIT;
        for (const char *kind = operands_of(opcode); *kind; kind++)
            skip_operand(filter, *kind);
    }
    return address == filter->word_address ? filter->hidden_bits : 0;
}
