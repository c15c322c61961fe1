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

#include <sys/queue.h>

struct hc_granule {
    struct hc_granule *_Atomic next;
    const struct hc_compiled *code;
};

enum hc_warmth { HC_CODE_WARM, HC_CODE_PENDING, HC_CODE_COLD };

struct hc_compiled {
    hotcharge_compile id;
    uintptr_t start;
    size_t size; /* 0 for code with no address */
    bool is_frameless;
    /* An object's pieces of code with no address, in order. It runs the newest that is left. */
    struct hc_compiled *older;
    struct hc_compiled *newer;

    /* See triggers/cold.h. */
    _Atomic uint64_t own_ns;
    _Atomic uint64_t last_run_ns;
    uint64_t listed_ns; /* last_run_ns, when it took its place in the list */
    enum hc_warmth warmth;
    TAILQ_ENTRY(hc_compiled) link;

    struct hc_granule granules[];
};

/* How many bytes a struct hc_compiled needs for this range. */
size_t hc_compiled_bytes(uintptr_t start, size_t size);

/* Returns false, changing nothing, if it overlaps code that is in the table. */
bool hc_compiled_enter(struct hc_compiled *code);
void hc_compiled_remove(struct hc_compiled *code);

/* Whether any has ever been entered: with an address, and at all. */
bool hc_compiled_code_exists(void);
bool hc_compiled_any_is_done(void);

/* Whether the address is in compiled code that never sets a frame pointer. */
bool hc_compiled_is_frameless(uintptr_t address);

/* Turns the native frames that lie in compiled code into HC_FRAME_COMPILED. */
void hc_compiled_mark_frames(struct hc_frame *frames, int depth);

/* Turns a registered frame into HC_FRAME_COMPILED, if its object runs code with no address. */
void hc_compiled_mark_finished(struct hc_frame *frame);

/* The compiled frame that is running, itself or in native helpers; NULL if there is none. */
const struct hc_frame *hc_compiled_running(const struct hc_frame *innermost_first, int depth);
