/*
 * other_memory.h - another process, for walks of copies of its stacks. It is only read.
 *
 * A module's file is read when a walk first meets it. Each memory is for one thread at a time.
 */
#pragma once

#include "collector/system/maps.h"
#include "collector/unwind/go_chain.h"
#include "stacks/unwind/walk.h"

#include <sys/types.h>

struct hc_other_memory;

/* A part of a thread's stack, as a rule from its stack pointer up. */
struct hc_stack_copy {
    uintptr_t address; /* in the process */
    const void *bytes; /* aligned as `address` is, to a word */
    size_t size;
    struct hc_call_chain chain; /* taken at the same instant, or empty */
};

/* It has no modules until hc_other_memory_read_maps(). */
struct hc_other_memory *hc_other_memory_new(pid_t pid);
void hc_other_memory_free(struct hc_other_memory *memory);

/*
 * Call it again when the process has mapped code, or made an exec. If the process is gone or hidden
 * from us, it returns false with errno set, and the modules stay as they were.
 */
bool hc_other_memory_read_maps(struct hc_other_memory *memory);

/* A child's, which starts with the modules of its parent. */
struct hc_other_memory *hc_other_memory_fork(const struct hc_other_memory *parent, pid_t pid);

/* Instead of reading the maps again, for one who is told of each change. */
void hc_other_memory_add_code(struct hc_other_memory *memory, const struct hc_maps_line *line);
bool hc_other_memory_has_code(const struct hc_other_memory *memory, uintptr_t address);

/* Whether the last walk needed more of the stack than was copied. */
bool hc_other_memory_left_copy(const struct hc_other_memory *memory);

/*
 * As hc_walk(). A stack is HC_STACK_BROKEN where it leaves the copy, or meets a file that cannot be
 * read or code that is newer than the maps.
 */
void hc_other_memory_walk(struct hc_other_memory *memory, const ucontext_t *registers,
                          struct hc_stack_copy copy, struct hc_raw_stack *stack);

/*
 * The module at a frame's address, whose name lasts until the maps are read again. Its bias in the
 * process is `bias - shift`.
 */
bool hc_other_memory_module(struct hc_other_memory *memory, uintptr_t address,
                            struct hc_mapped_module *module);

/* The same in the stack itself, for a thread that stands still. */
void hc_other_memory_walk_live(struct hc_other_memory *memory, const ucontext_t *registers,
                               struct hc_raw_stack *stack);

/* For reading on after a walk: what is not in the walk's copy comes from the running process. */
struct hc_memory *hc_other_memory_live(struct hc_other_memory *memory);

/*
 * Drops the pages that were read from the running process, as the walk of a copy does by itself.
 * Returns an errno value if the kernel has ever denied such a read, or 0.
 */
int hc_other_memory_end_look(struct hc_other_memory *memory);

/* Begins a new look, which reads the stack too from the process. Returns whether it had a copy. */
bool hc_other_memory_forget_copy(struct hc_other_memory *memory);
