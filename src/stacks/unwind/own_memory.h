/* own_memory.h - this process, for a handler to walk. */
#pragma once

#include "stacks/unwind/memory.h"

extern struct hc_memory hc_own_memory;

/* Once, before sampling starts. */
void hc_own_memory_init(void);
