/*
 * dry_run.h - follows a module's instructions without running them, to see what becomes of a frame.
 *
 * Every value is kept in terms of the registers at the first instruction. Any one path will do,
 * since correct code reaches an instruction with the same frame by every path.
 *
 * Signals: every call may run in a handler, and may set errno.
 */
#pragma once

#include "stacks/arch/arch.h"
#include "stacks/arch/instruction.h"
#include "stacks/unwind/module.h"

enum { HC_GENERAL_REGISTERS = HC_PROGRAM_COUNTER }; /* which is numbered after them */
enum { HC_MOST_VALUE_LOADS = 2, HC_MOST_SLOTS = 12, HC_CALL_ALIGNMENT = 16 };

/* origin + offsets[0]; then for each load, the word there plus the next offset. */
struct hc_value {
    uint16_t origin; /* a register; from HC_GENERAL_REGISTERS on, the number of an unknown value */
    uint16_t loads;
    int32_t offsets[HC_MOST_VALUE_LOADS + 1];
};

struct hc_stack_slot {
    struct hc_value address;
    struct hc_value content;
};

struct hc_machine {
    struct hc_value registers[HC_GENERAL_REGISTERS];
    struct hc_stack_slot slots[HC_MOST_SLOTS]; /* the words of the stack that were written */
    int slot_count;
};

struct hc_dry_run {
    const struct hc_mapped_module *module;
    uintptr_t start;
    uintptr_t end; /* of the function, if it is known: a call that ends there does not return */
    bool is_after_call; /* `start` is a return address */
    bool
        guesses_jumps; /* take a computed jump for a tail call after a pop, and else for a switch */
    uintptr_t goal;    /* stop before the instruction that holds this; if 0, after a return */
    struct hc_machine machine;      /* at the stop */
    struct hc_value return_address; /* after a return */
};

enum hc_dry_run_end {
    HC_RUN_ARRIVED,
    HC_RUN_NEVER_ARRIVES, /* every path traps, loops, or calls what does not return */
    HC_RUN_LOST,
};

enum hc_dry_run_end hc_dry_run(struct hc_dry_run *run);

/* Whether the two differ by a constant, which is then `*distance`: the first less the second. */
bool hc_value_distance(struct hc_value first, struct hc_value second, int64_t *distance);

struct hc_instruction hc_instruction_in(const struct hc_mapped_module *module, uintptr_t address);

/* The call that ends at `address`, or an unknown effect. */
struct hc_instruction hc_call_before(const struct hc_mapped_module *module, uintptr_t address);
