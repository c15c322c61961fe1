/*
 * signing.h - hides from libunwind the instruction that says a return address is signed.
 *
 * libunwind 1.6 takes DW_CFA_AARCH64_negate_ra_state for SPARC's instruction of the same number,
 * and gives up on the function. A walk strips every return address, so to us it means nothing, and
 * libunwind is shown DW_CFA_nop in its place. The same byte as an operand must stay.
 */
#pragma once

#include "stacks/unwind/module.h"

/* One run of unwind instructions. A zeroed one hides nothing. */
struct hc_signing_filter {
    uintptr_t next; /* the first instruction not yet seen */
    uintptr_t end;
    uintptr_t word_address;
    uint64_t hidden_bits; /* of the word there */
};

struct hc_signing_filter hc_signing_filter_for(const struct hc_mapped_module *module,
                                               uintptr_t start, uintptr_t end);

/* The bits to clear in the aligned word at `address`. Ask for the run's words in order. */
uint64_t hc_signing_bits(struct hc_signing_filter *filter, uintptr_t address);
