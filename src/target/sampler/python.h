/*
 * python.h - adds Python's frames to a sample, if its thread is running any.
 *
 * Their code objects are described to the collector at once, as any may be freed when the handler
 * returns.
 *
 * Signals: for the handler.
 */
#pragma once

#include "target/sampler/thread.h"

/* `stack` is the thread's native one. Doubtful frames are left out, and `periods` then counted. */
void hc_python_add_frames(struct hc_thread_state *thread, struct hc_raw_stack *stack,
                          uint32_t periods);
