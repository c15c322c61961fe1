/*
 * compiled.h - the machine code that a VM has told us of, found by address in constant time.
 *
 * Code is entered in a hash table once for each granule of memory that it touches.
 *
 * Signals:  every function may run in a handler.
 * Threads:  entering and removing need the ledger lock. Readers need no lock: they hold a pin (see
 *           objects.h), and what has been removed is freed only once no pin is held.
 * Ordering: links are sequentially consistent, as the pins are.
 */
#pragma once

#include "target/base/objects.h"

struct hc_granule {
    struct hc_granule *_Atomic next;
    const struct hc_compiled *code;
};

struct hc_compiled {
    hotcharge_compile id;
    uintptr_t start;
    size_t size;
    bool is_frameless;
    struct hc_granule granules[];
};

/* How many bytes a struct hc_compiled needs for this range. */
size_t hc_compiled_bytes(uintptr_t start, size_t size);

/* Returns false, changing nothing, if it overlaps code that is in the table. */
bool hc_compiled_enter(struct hc_compiled *code);
void hc_compiled_remove(struct hc_compiled *code);

/* Whether any has ever been entered. */
bool hc_compiled_code_exists(void);

/* Whether the address is in compiled code that never sets a frame pointer. */
bool hc_compiled_is_frameless(uintptr_t address);

/* Turns the native frames that lie in compiled code into HC_FRAME_COMPILED. */
void hc_compiled_mark_frames(struct hc_frame *frames, int depth);
