/* stack_bounds.h - finds the part of a thread's stack that a walk may read with no probe. */
#pragma once

#include "stacks/unwind/walk.h"

void hc_stack_bounds_init(void);

/* For the caller, just created with a stack of `size` bytes. It allocates nothing. */
struct hc_stack_bounds hc_stack_of_new_thread(size_t size);

/* For any caller. It may allocate. */
struct hc_stack_bounds hc_stack_of_this_thread(void);

/* For any caller, in a handler. Empty if /proc cannot say. May set errno. */
struct hc_stack_bounds hc_stack_of_interrupted_thread(void);
