/*
 * debug_frame.h - lets libunwind read .debug_frame, as if it were a module's .eh_frame.
 *
 * The two differ only in a few fields of each entry's head. So the entries for one address are
 * copied, mended and given a search table, and the copy poses as a module.
 *
 * Signals: it may run in a handler.
 */
#pragma once

#include "stacks/unwind/module.h"

#include <stdalign.h>

struct hc_debug_frame_copy {
    struct hc_mapped_module module;
    ElfW(Phdr) segment;
    alignas(uintptr_t) unsigned char bytes[8192];
};

/* Returns false if no entry covers `address`, or it is of a kind or size that cannot be copied. */
bool hc_debug_frame_copy(const struct hc_mapped_module *module, uintptr_t address,
                         struct hc_debug_frame_copy *copy);
