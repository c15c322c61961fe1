/*
 * made_up_thread.h - a thread for libunwind to step through, whose registers hold tags.
 *
 * A tag is an address that no process can have. It names a symbol, and survives having an offset
 * added. A load through a tag gives a new tag, so every value that libunwind works out says how it
 * was reached. The only real memory that the thread has is one module's, for its unwind data.
 *
 * Signals: every call may run in a handler. Those that use libunwind go inside hc_libunwind_try().
 */
#pragma once

#include "stacks/unwind/module.h"
#include "stacks/unwind/signing.h"

#include <dwarf.h>
#include <libunwind.h>

/* The head of .eh_frame_hdr, and the one encoding that linkers write. */
struct hc_search_table_head {
    uint8_t version;
    uint8_t frames_encoding;
    uint8_t count_encoding;
    uint8_t entry_encoding;
    int32_t frames;
    uint32_t count;
};

#define HC_SEARCH_TABLE_HEAD                                                                       \
    {                                                                                              \
        1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4,  \
            0, 0                                                                                   \
    }

/* The symbols below HC_FIRST_LOAD are registers; the rest are the words loaded so far. */
enum { HC_FIRST_LOAD = 128, HC_MOST_LOADS = 16 };

struct hc_term {
    int symbol; /* -1 for a value that is no tag */
    int64_t offset;
    bool is_indexed; /* only in the address of a load: register `index` counts words to add */
    uint8_t index;
};

/* Set the first two fields, and zero the rest. */
struct hc_made_up_thread {
    const struct hc_mapped_module *module; /* one that hc_has_search_table() */
    uintptr_t address;                     /* of the instruction that it has stopped at */
    uintptr_t range_start; /* what the unwind data for that address covers, once found */
    uintptr_t range_end;
    struct hc_term loads[HC_MOST_LOADS]; /* where each came from */
    int load_count;
    int reads;
    uintptr_t readable_start; /* the segment that was last read */
    size_t readable_size;
    struct hc_signing_filter shared_instructions; /* the CIE's */
    struct hc_signing_filter own_instructions;    /* the FDE's */
};

/* Once, before any thread is opened. */
bool hc_made_up_threads_init(void);

bool hc_has_search_table(const struct hc_mapped_module *module);

/* Points `cursor` at the thread's only frame. */
bool hc_made_up_thread_open(struct hc_made_up_thread *thread, unw_cursor_t *cursor);

struct hc_term hc_term_of(const struct hc_made_up_thread *thread, unw_word_t value);
