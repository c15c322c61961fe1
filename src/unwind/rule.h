/* rule.h - how to get from one instruction's frame to its caller's, packed into 24 bytes. */
#pragma once

#include <stdint.h>

/* What an offset is added to. The CFA is the caller's stack pointer. */
enum hc_base {
    HC_BASE_STACK_POINTER,
    HC_BASE_FRAME_POINTER,
    HC_BASE_SPARE_REGISTER,
    HC_BASE_CFA,
    HC_BASE_ZERO,  /* for a value that is lost */
    HC_BASE_OTHER, /* plus a register's number; known only in the innermost frame */
    HC_BASES = 64,
};

enum { HC_SOURCE_WORDS_BITS = 8, HC_CFA_WORDS_BITS = 6 };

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
    HC_RULE_UNKNOWN,   /* no usable unwind data: try the frame pointer */
};

struct hc_rule {
    uint32_t module;
    uint32_t offset; /* into the unwind-table range */
    uint32_t size;   /* of that range, or 0 */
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
