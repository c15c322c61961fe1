/* rule.h - how to get from one instruction's frame to its caller's, packed into 24 bytes. */
#pragma once

#include "stacks/arch/arch.h"

#include <stdbool.h>
#include <stdint.h>

/* What an offset is added to. The CFA is the caller's stack pointer. */
enum hc_base {
    HC_BASE_STACK_POINTER,
    HC_BASE_FRAME_POINTER,
    HC_BASE_SPARE_REGISTER,
    HC_BASE_CFA,
    HC_BASE_ZERO,  /* for a value that is lost */
    HC_BASE_OTHER, /* plus a register's number; known in a caller only if it was followed */
    HC_BASES = 64,
};

enum { HC_SOURCE_WORDS_BITS = 8, HC_CFA_WORDS_BITS = 6, HC_RANGE_SIZE_BITS = 22 };

/* One of the caller's registers: base + words, or the word stored there. */
struct hc_source {
    uint8_t base : 6;
    uint8_t is_stored : 1;
    int8_t words;
};

enum hc_rule_kind {
    HC_RULE_CALL,
    HC_RULE_SIGNAL,    /* the caller was interrupted, and may be on another stack */
    HC_RULE_OUTERMOST, /* there is no caller */
    HC_RULE_UNKNOWN,   /* neither the unwind data nor the code gave a rule: try the frame pointer */
};

struct hc_rule {
    uint32_t module;
    uint32_t offset; /* into the function's range, which is its unwind data's or its symbol's */
    uint32_t size : HC_RANGE_SIZE_BITS; /* of that range, or 0 */
    uint32_t is_inferred : 1;           /* from the instructions, so what it finds needs a check */
    uint32_t may_be_first : 1;    /* on a fiber, it is the outermost unless a caller is found */
    uint32_t keeps_no_record : 1; /* so the frame pointer is no guide to its caller */
    uint32_t leaves_stack : 1;    /* its frame pointer may lead to another stack */
    uint32_t cfa_index : 6;       /* a base that counts words to add to the offset, or 0 */
    /* CFA = base + offset, or if it is stored, *(base + offset) + words. */
    int32_t cfa_offset;
    uint8_t cfa_base : 6;
    uint8_t kind : 2;
    uint8_t cfa_is_stored : 1;
    /*
     * A call whose CFA is by the stack or frame pointer, and whose every source is either the
     * register itself, with `words` 0, or stored within HC_PLAIN_WORDS below the CFA.
     */
    uint8_t is_plain : 1;
    int8_t cfa_words : HC_CFA_WORDS_BITS;
    struct hc_source return_address;
    struct hc_source frame_pointer;
    struct hc_source spare_register;
};

/* What a rule is wanted for. */
struct hc_question {
    uintptr_t address;
    bool is_in_call;    /* it is a call's last byte, and not an instruction's first */
    int spare_register; /* the one that the rule's `spare_register` is to tell of */
};

/* Returns -1 for a register that a walk cannot know. */
static inline int hc_base_of(int number)
{
    switch (number) {
    case HC_STACK_POINTER:
        return HC_BASE_STACK_POINTER;
    case HC_FRAME_POINTER:
        return HC_BASE_FRAME_POINTER;
    case HC_SPARE_REGISTER:
        return HC_BASE_SPARE_REGISTER;
    default:
        return number >= 0 && number < HC_PROGRAM_COUNTER && number < HC_BASES - HC_BASE_OTHER
                   ? HC_BASE_OTHER + number
                   : -1;
    }
}

static inline bool hc_fits_in_words(int64_t bytes, int bits)
{
    int64_t limit = (int64_t)sizeof(uintptr_t) << (bits - 1);

    return bytes % (int64_t)sizeof(uintptr_t) == 0 && bytes >= -limit && bytes < limit;
}

/* The value is lost if it cannot be told in a source's bits. */
static inline struct hc_source hc_source_at(int base, bool is_stored, int64_t bytes)
{
    if (base < 0 || !hc_fits_in_words(bytes, HC_SOURCE_WORDS_BITS))
        return (struct hc_source){.base = HC_BASE_ZERO};
    return (struct hc_source){base, is_stored, bytes / (int64_t)sizeof(uintptr_t)};
}
