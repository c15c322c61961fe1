/* interpreter.h - runs bytecode on one thread, and enters compiled code wherever there is some. */
#pragma once

#include "bytecode.h"

/* Runs a function to its end, from `start`: 0 or a loop header. */
typedef uint64_t (*machine_code)(const uint64_t *slots, int start);

enum tier { TIER_QUICK, TIER_BEST };

/* One attempt to compile a function. It ends with either `entry` or `refusal`. */
struct compile {
    struct function *function;
    enum tier tier;
    machine_code entry;
    size_t size;
    char *refusal;
    bool entered;
    hotcharge_compile attempt;
};

struct interpreter {
    /* If set, it is called when a function's calls and back edges reach its threshold. */
    void (*on_threshold)(struct function *f);

    /* If set, calls are pushed on it. */
    struct hotcharge_stack *shadow;

    unsigned loop_entries; /* moves into compiled code at a loop header */
    uint64_t memory[MEMORY_WORDS];
};

extern struct interpreter vm;

/* Compiled code makes its calls through this too. */
uint64_t vm_call(struct function *f, uint64_t argument);
