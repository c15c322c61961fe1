/*
 * queue.h - compiles on a background thread, for every policy.
 *
 * Much of libgccjit's cost is per run, not per function, so whatever gathers during one batch goes
 * into the next.
 */
#pragma once

#include "interpreter.h"

/* Bounds how long a newcomer, or the VM's exit, waits for the batch under way. */
enum { MAX_BATCH = 100 };

/* Follows each compile: the first two run on the queue's thread, and the last in queue_free(). */
struct compile_observer {
    void (*begun)(struct compile *compile);
    void (*ended)(struct compile *compile); /* before any new code is installed */
    void (*freed)(struct compile *compile); /* only if it had code */
};

struct compile_counts {
    unsigned done, declined;
    unsigned wasted; /* done, but never entered */
};

/* `observer` may be NULL. */
void queue_start(const struct compile_observer *observer);

/* Any thread may call it. The functions arrive together, and so can share a batch. */
void queue_add(struct function *const *functions, guint count, enum tier tier);

/* Returns when nothing is waiting or being compiled. */
void queue_wait(void);

/* Finishes the batch under way, since libgccjit cannot be interrupted, and begins no other. */
struct compile_counts queue_stop(void);

/* Unloads all compiled code. */
void queue_free(void);
