/*
 * objects.h - the code objects of this process, native and registered, by id.
 *
 * An id is a place in the table and that place's generation, so a stale id finds nothing. Places
 * are never unmapped. Native objects appear as they are sampled, in a part of fixed size where a
 * new one replaces a cold one.
 *
 * Signals: every function may run in a handler.
 * Threads: hc_object_find() and the pins need no lock. All else needs the books (books.h).
 */
#pragma once

#include "core/frame.h"
#include "core/ledger.h"
#include "hotcharge.h"

#include <sys/queue.h>

enum {
    HC_NATIVE_OBJECTS = 16384,
    HC_OBJECTS_A_CHUNK = 1024,
    HC_MOST_CHUNKS = 16384,
};

struct hc_object {
    _Atomic hotcharge_code code;   /* 0 while the place is free */
    _Atomic uint32_t described_to; /* registered: the process image whose collector knows it */
    uint32_t generation;
    struct hc_account account;
    struct hc_frame frame; /* stands for the object in records: native code's first byte */
    uint32_t place;
    struct hc_object *next; /* native: in its bucket; free: in the free list */

    /* Registered objects only. */
    char *name_and_file;
    uint32_t name_and_file_size;
    int line;

    /* While a trigger awaits delivery. */
    uint64_t pending_firing;
    double fired_charge;
    double fired_share;
    TAILQ_ENTRY(hc_object) pending_link;
};

/* Returns NULL for an id that is stale or was never given. */
struct hc_object *hc_object_find(hotcharge_code code);

/* The object that a frame charges; NULL only for a stale registered one. */
struct hc_object *hc_object_for_frame(const struct hc_frame *frame, const struct hc_ledger *ledger);

/* The one object for all code with neither an unwind-table range nor a registration. */
bool hc_object_is_nameless(const struct hc_object *object);

/* Steps through the live objects: NULL gives the first, and the last gives NULL. */
struct hc_object *hc_object_after(const struct hc_object *object);

/* Adds HC_OBJECTS_A_CHUNK zeroed places for registered objects. False if the table is at its end.
 */
bool hc_objects_add_chunk(struct hc_object *chunk);

/* Takes a free place, or returns NULL. Its id is in `frame`, and works once it is published. */
struct hc_object *hc_object_take(void);
void hc_object_publish(struct hc_object *object);

/* Makes the id stale. Once no pin is held, the names may be freed and the place given back. */
void hc_object_withdraw(struct hc_object *object);
void hc_object_give_back(struct hc_object *object);

/* While a pin is held, an object that hc_object_find() gave keeps its place and its names. */
void hc_objects_pin_names(void);
void hc_objects_unpin_names(void);
bool hc_objects_are_pinned(void);

void hc_objects_after_fork(void);
