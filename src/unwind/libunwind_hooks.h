/*
 * libunwind_hooks.h - keeps our private, static copy of libunwind from touching the host.
 *
 * Linked as a shared library it would export _Unwind_* and take over the host's C++ exceptions.
 * Linked statically, its two other side effects can be replaced: the pool behind a mutex that each
 * step allocates from, and the pipe that it opens at start.
 */
#pragma once

#include <stdalign.h>
#include <stdint.h>

/* A step holds one block, and one more for each DW_CFA_remember_state that is open. */
enum { HC_SCRATCH_BLOCKS = 8, HC_SCRATCH_BLOCK_BYTES = 1280 };

struct hc_libunwind_scratch {
    uint32_t blocks_in_use; /* a bit each */
    alignas(16) unsigned char blocks[HC_SCRATCH_BLOCKS][HC_SCRATCH_BLOCK_BYTES];
};

/* Until the next call, libunwind allocates from `scratch` on this thread. */
void hc_libunwind_use_scratch(struct hc_libunwind_scratch *scratch);
