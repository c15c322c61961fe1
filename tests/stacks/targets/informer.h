/* informer.h - what informer.c writes to INFORMER_SOCKET. It then waits there for one byte. */
#pragma once

#include "stacks/unwind/walk.h"

enum { INFORMER_SOCKET = 9 };

struct information {
    ucontext_t registers;
    struct hc_raw_stack stack;
};
