/*
 * mixed_stack.h - reads a thread's Python frames, and puts them among its native ones.
 *
 * Nothing here calls the interpreter, takes its locks or writes to its memory.
 *
 * Signals: every call may run in a handler, for the thread that it has interrupted. May set errno.
 */
#pragma once

#include "stacks/python/chain.h"

/* What is kept from one look at a thread to the next. It begins as zeros. */
struct hc_python_thread {
    struct hc_interpreter interpreter;
    uintptr_t state; /* where its PyThreadState was last time, or 0 */
};

/* Once hc_interpreter_of_stack() has found one that can be read. */
void hc_python_reader_init(struct hc_python_reader *reader, struct hc_memory *memory,
                           struct hc_python_thread *thread, const struct hc_raw_stack *native,
                           struct hc_stack_bounds bounds);

/* `id` is the thread's pthread_t. Returns false if its frames are doubtful. There may be none. */
bool hc_python_stack_read(struct hc_python_reader *reader, struct hc_python_thread *thread,
                          uintptr_t id, const struct hc_raw_stack *native,
                          struct hc_python_stack *python);

struct hc_python_state {
    uintptr_t address;
    uintptr_t id;
    uintptr_t marker; /* see chain.h */
};

/* For a reader in another process, which knows no thread's id. */
void hc_python_list_states(struct hc_python_reader *reader,
                           void (*visit)(const struct hc_python_state *state, void *context),
                           void *context);

/* Puts each frame just outside its runner. The stack pointers are then of no more use. */
void hc_python_stack_splice(const struct hc_python_stack *python, struct hc_raw_stack *stack);
