/* registry.h - gives each thread its record, stacks and clock, and takes them back at its end. */
#pragma once

#include "target/sampler/thread.h"

/* Returns 0 or an errno value. */
int hc_threads_init(void);

/* Makes ready for a thread with so large a stack. NULL if memory is short. */
struct hc_thread_state *hc_thread_prepare(size_t stack_size, bool is_ours);

/* For a thread that has ended, or could not be created after all. */
void hc_thread_discard(struct hc_thread_state *thread);

/* Makes `thread`, whose stack bounds are set, the caller's record. */
void hc_thread_begin(struct hc_thread_state *thread);

/* Whether the caller has never had a record, nor set out to get one. Async-signal-safe. */
bool hc_thread_is_stranger(void);

/* As hc_thread_begin(), for a stranger that our signal has interrupted. */
bool hc_threads_can_begin_in_handler(void);
void hc_thread_begin_in_handler(struct hc_thread_state *thread, ucontext_t *context);

/* Both steps, for a thread that we did not see start. Returns 0 or an errno value. */
int hc_thread_adopt(void);

/* Tells the collector what the calling thread still owes, and its last name. */
void hc_thread_send_end(void);

/* Whether main has left through pthread_exit(), and only our own threads keep the process alive. */
bool hc_host_threads_have_ended(void);

void hc_threads_lock(void);
void hc_threads_unlock(void);

/* With the lock held: applies a change of rate, and returns how many clocks now run. */
int hc_threads_update_clocks(void);

/* Forgets every thread but the caller, and gives that one a new clock. */
void hc_threads_after_fork(void);
