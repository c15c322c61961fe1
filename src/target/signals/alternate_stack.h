/*
 * alternate_stack.h - gives our signal somewhere to land when a thread's stack is nearly full.
 *
 * A thread has one alternate stack. The host's wins; ours fills in, and reads back as none.
 */
#pragma once

#include "target/sampler/thread.h"

void hc_alternate_stack_install(struct hc_thread_state *thread);
void hc_alternate_stack_remove(struct hc_thread_state *thread);
