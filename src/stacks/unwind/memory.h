/* memory.h - all that a walk knows of a process: its modules, and its bytes. */
#pragma once

#include "stacks/unwind/module.h"

struct hc_rule_cache;

enum { HC_MODULES_WITHOUT_PYTHON = 61 };

/* A part of a thread's stack that reaches its top. In place, other reads cost a probe a page. */
struct hc_stack_bounds {
    uintptr_t low;
    uintptr_t high;
};

/* The kernel leaves at least this much unmapped below the main stack. */
enum { HC_MAIN_STACK_GAP = 128 << 20 };

struct hc_memory {
    /* The module that holds the code at `address`. */
    bool (*find_module)(struct hc_memory *memory, uintptr_t address,
                        struct hc_mapped_module *module);

    /*
     * Points at a copy of `size` bytes, or returns NULL. A copy of more than a word must last until
     * the walk ends. This process's own memory has no such function: it is read in place.
     */
    const void *(*bytes_at)(struct hc_memory *memory, uintptr_t address, size_t size);

    /* Memories may share one, if equal stamps mean the same file at the same address. */
    struct hc_rule_cache *rules;

    uint32_t lasting_stamp;     /* of a library that cannot be unloaded, or 0 */
    uintptr_t coroutine_return; /* where what makecontext() starts returns to, or 0 */

    /* Stamps of modules that have been examined, by remainder. */
    _Atomic uint32_t without_python[HC_MODULES_WITHOUT_PYTHON];
};
