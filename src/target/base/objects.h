/*
 * objects.h - the code objects of this process, native and registered, by id.
 *
 * An id is a place in the table and that place's generation, so a stale id finds nothing. Places
 * are never unmapped. Native objects appear as they are sampled, in a part of bounded size where a
 * new one replaces a cold one.
 *
 * Signals: every function may run in a handler.
 * Threads: finding by id and the pins need no lock. All else needs the ledger lock (own_ledger.h).
 */
#pragma once

#include "base/frame.h"
#include "base/heap.h"
#include "base/hot_lines.h"
#include "base/ledger.h"
#include "base/payback.h"
#include "hotcharge.h"

enum {
    HC_NATIVE_OBJECTS = 16384,
    HC_OBJECTS_A_CHUNK = 1024,
    HC_MOST_CHUNKS = 16384,
};

/* The samples in which an object was innermost. See own_time.h. */
struct hc_own_time {
    uint64_t era; /* the count of resets when these began */
    struct hc_payback_history history;
    double interpreted_ms;
    double compiled_ms;
    double total_ms;      /* on the stack at all; only for a script */
    uint64_t last_sample; /* that added to it, so that recursion counts once */
    struct hc_hot_lines lines;
};

/* A sample comes with cold caches, so all that it needs of a caller is in the first line. */
struct __attribute__((aligned(64))) hc_object_state {
    _Atomic hotcharge_code code;   /* 0 while the place is free */
    _Atomic uint32_t described_to; /* registered: the audience (sender.h) that knows it */
    uint32_t generation;
    struct hc_account account;
    double watermark;        /* its own, or 0 */
    uint64_t pending_firing; /* while a trigger awaits delivery */

    struct hc_frame frame; /* stands for the object in records: native code's first byte */
    uint32_t place;
    enum hotcharge_cause fired_by; /* of the pending trigger */
    union {
        uint16_t next_in_bucket; /* if it is native */
        struct hc_object_state *next_free;
    };

    union {
        struct {                 /* a code object */
            char *name_and_file; /* if it is registered */
            uint32_t name_and_file_size;
            int line;
            void *data;
            _Atomic hotcharge_compile finished; /* the code, with no address, that it now runs */
            double own_ms;                      /* undecayed, since it was armed */
            bool is_warm;   /* a warm list names it, and it has yet to fire for that */
            bool is_script; /* see triggers/scripts.h */
            int warm_saving_ms;
            uint64_t own_ms_era; /* the ledger's count of re-armings, when they began */
        };
        struct { /* a compile attempt */
            _Atomic hotcharge_code origin;
            struct hc_frame origin_frame;
            struct hc_open_attempt *open;         /* until its outcome */
            struct hc_compiled *_Atomic compiled; /* NULL until it is done */
        };
    };

    double cost; /* its own, or 0 */
    struct hc_own_time time;

    /* While a trigger awaits delivery. */
    double fired_charge;
    double fired_share;
    struct hc_heap_node pending_link;
};

/* Returns NULL for an id that is stale or was never given. */
struct hc_object_state *hc_object_find(hotcharge_code code);

bool hc_object_is_registered(hotcharge_code code);

/* Asks for what a sample needs of an object, which is more if it is the innermost. Needs no lock.
 */
void hc_object_prefetch(hotcharge_code code, bool is_innermost);

/* The same for the objects of a stack's native frames. */
void hc_objects_prefetch_native(const struct hc_frame *innermost_first, int depth);

/* Compile attempts have places in the same table, with ids that are never a code object's. */
struct hc_object_state *hc_compile_find(hotcharge_compile id);

/* What an attempt compiles, or 0 if its id is stale. */
hotcharge_code hc_compile_origin(hotcharge_compile id);

/* The object that a frame charges; NULL where an id has gone stale. */
struct hc_object_state *hc_object_for_frame(const struct hc_frame *frame,
                                            const struct hc_ledger *ledger);

/* The one object for all code with no unwind data, symbol or registration. */
bool hc_object_is_nameless(const struct hc_object_state *object);

/* Steps through the live objects, but no attempts: NULL gives the first, and the last NULL. */
struct hc_object_state *hc_object_after(const struct hc_object_state *object);

/* Adds HC_OBJECTS_A_CHUNK zeroed places for registered objects. False if the table is full. */
bool hc_objects_add_chunk(struct hc_object_state *chunk);

/* Takes a free place, or returns NULL. Its id is in `frame`, and works once it is published. */
struct hc_object_state *hc_object_take(enum hc_frame_kind kind);
void hc_object_publish(struct hc_object_state *object);

/* Makes the id stale. Once no pin is held, its parts may be freed and the place given back. */
void hc_object_withdraw(struct hc_object_state *object);
void hc_object_give_back(struct hc_object_state *object);

/* While a pin is held, an object that was found keeps its place and all that it points to. */
void hc_objects_pin(void);
void hc_objects_unpin(void);
bool hc_objects_are_pinned(void);

void hc_objects_after_fork(void);
