/*
 * guest.h - charges samples to a VM's own frames: from its shadow stack, or when it pays its debts.
 *
 * The VM may or may not keep frames for code that it has compiled. So the native stack is consulted
 * as well: compiled frames found there go innermost, in place of the VM's frames for the same
 * objects.
 *
 * Signals:  every function may run in a handler.
 * Threads:  all state is the calling thread's own, shared only with its handler.
 */
#pragma once

#include "hotcharge.h"
#include "stacks/unwind/walk.h"
#include "target/clock/clock.h"

void hc_guest_use_stack(struct hotcharge_stack *stack);
void hc_guest_use_safepoints(hotcharge_safepoint_fn request, void *argument);

/* NULL if the thread has none. */
const struct hotcharge_stack *hc_guest_shadow_stack(void);

/* Whether the thread has a shadow stack, or pays at safepoints. */
bool hc_guest_is_running(void);

/* For the handler. `stack` holds the native stack, or is empty; it is overwritten. */
void hc_guest_take_sample(struct hc_clock_reading reading, struct hc_raw_stack *stack);

/* Returns the samples paid. `scratch` has room for min(depth, HC_MOST_FRAMES) + 1 frames. */
int hc_guest_pay(const struct hotcharge_frame *innermost_first, int depth,
                 struct hc_frame *scratch);

/* What has come to be owed while an attempt was open was the compiler's. */
void hc_guest_give_debt_to_compiler(void);

/* Logs what is still owed as time outside guest code, and decides on what is held. */
void hc_guest_log_unpaid(void);

/* What is owed is the parent's. */
void hc_guest_after_fork(void);
