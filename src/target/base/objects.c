#include "target/base/objects.h"

#include "base/lazy_table.h"
#include "base/pages.h"
#include "base/prefetch.h"
#include "target/base/assertions.h"

#include <string.h>

enum { BUCKET_BITS = 12, NAMELESS_PLACE = 0, EVICTION_CANDIDATES = 32 };

/* Set in a compile attempt's id, where it puts the place past the end of the table. */
static const uint32_t COMPILE_MARK = 1U << 31;

/* Native objects fill their chunks in order, and most programs need only the first. */
HC_LARGE static struct hc_object_state first_native_chunk[HC_OBJECTS_A_CHUNK];
static struct hc_lazy_table later_native_chunks[HC_NATIVE_OBJECTS / HC_OBJECTS_A_CHUNK - 1];
static uint32_t native_count = NAMELESS_PLACE + 1;
HC_LARGE static uint16_t buckets[1 << BUCKET_BITS]; /* places, to be small; 0 ends a chain */
static uint32_t eviction_hand;

HC_LARGE static struct hc_object_state *_Atomic chunks[HC_MOST_CHUNKS];
static uint32_t chunk_count;
static struct hc_object_state *free_places;
static _Atomic uint32_t pins;

static struct hc_lazy_table *later_chunk_of(uint32_t place)
{
    return &later_native_chunks[place / HC_OBJECTS_A_CHUNK - 1];
}

/* NULL if its chunk is not mapped, which is never so below `native_count`. */
static struct hc_object_state *native_at(uint32_t place)
{
    struct hc_object_state *chunk =
        place < HC_OBJECTS_A_CHUNK ? first_native_chunk : later_chunk_of(place)->start;

    return chunk ? &chunk[place % HC_OBJECTS_A_CHUNK] : NULL;
}

static struct hc_object_state *object_at(uint32_t place)
{
    if (place < HC_NATIVE_OBJECTS)
        return native_at(place);
    place -= HC_NATIVE_OBJECTS;
    if (place / HC_OBJECTS_A_CHUNK >= HC_MOST_CHUNKS)
        return NULL;

    struct hc_object_state *chunk =
        atomic_load_explicit(&chunks[place / HC_OBJECTS_A_CHUNK], memory_order_acquire);
    return chunk ? &chunk[place % HC_OBJECTS_A_CHUNK] : NULL;
}

static struct hc_object_state *find(uint64_t id, uint32_t place)
{
    struct hc_object_state *object = object_at(place);

    /* Sequentially consistent with the pins: either this fails, or the withdrawer sees the pin. */
    return id && object && atomic_load(&object->code) == id ? object : NULL;
}

HC_HOT struct hc_object_state *hc_object_find(hotcharge_code code)
{
    return find(code, (uint32_t)code);
}

HC_HOT bool hc_object_is_registered(hotcharge_code code)
{
    return (uint32_t)code >= HC_NATIVE_OBJECTS && hc_object_find(code);
}

/* A caller's object is read up to `caller_bytes`; the innermost's own time is counted too. */
static inline void prefetch(const struct hc_object_state *object, size_t caller_bytes,
                            bool is_innermost)
{
    hc_prefetch((uintptr_t)object,
                is_innermost ? offsetof(struct hc_object_state, fired_charge) : caller_bytes);
}

HC_HOT void hc_object_prefetch(hotcharge_code code, bool is_innermost)
{
    prefetch(object_at((uint32_t)code), HC_CACHE_LINE, is_innermost);
}

struct hc_object_state *hc_compile_find(hotcharge_compile id)
{
    return find(id, (uint32_t)id ^ COMPILE_MARK);
}

hotcharge_code hc_compile_origin(hotcharge_compile id)
{
    hc_objects_pin();
    const struct hc_object_state *attempt = hc_compile_find(id);
    hotcharge_code origin = attempt ? attempt->origin : 0;
    hc_objects_unpin();
    return origin;
}

/* Empties a place and returns its next id. */
static hotcharge_code renew(struct hc_object_state *object, uint32_t place)
{
    const size_t kept = offsetof(struct hc_object_state, account);

    /* The fields before the account may be read without the ledger lock, even now. */
    object->code = 0;
    object->described_to = 0;
    memset((char *)object + kept, 0, sizeof *object - kept);
    object->place = place;
    return (hotcharge_code)++object->generation << 32 | place;
}

static uint16_t *bucket_of(uintptr_t start)
{
    return &buckets[start * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
}

static struct hc_object_state *take_from_bucket(struct hc_object_state *object)
{
    uint16_t *link = bucket_of(object->frame.address);

    while (*link != object->place)
        link = &native_at(*link)->next_in_bucket;
    *link = object->next_in_bucket;
    return object;
}

/* Frees the coldest of a few places. One that has fired is worth more: it would fire again. */
static struct hc_object_state *evict(const struct hc_ledger *ledger)
{
    struct hc_object_state *coldest = NULL;
    double least_worth = 0;

    for (int i = 0; i < EVICTION_CANDIDATES; i++) {
        struct hc_object_state *candidate = native_at(1 + eviction_hand++ % (native_count - 1));
        double worth = hc_ledger_share_of(ledger, &candidate->account) +
                       !hc_ledger_is_armed(ledger, &candidate->account);

        if (!candidate->pending_firing && (!coldest || worth < least_worth)) {
            coldest = candidate;
            least_worth = worth;
        }
    }
    return coldest ? take_from_bucket(coldest) : NULL;
}

/* NULL once the native part is full, or the host's limits let it grow no more. */
static struct hc_object_state *add_native_place(void)
{
    if (native_count == HC_NATIVE_OBJECTS ||
        (native_count >= HC_OBJECTS_A_CHUNK &&
         !hc_lazy_table_map(later_chunk_of(native_count), sizeof first_native_chunk)))
        return NULL;

    struct hc_object_state *object = native_at(native_count);
    object->place = native_count++;
    return object;
}

/*
 * `unloaded` may be NULL, or is a function that another library had at the new one's address. Its
 * place goes first, so that a host that keeps reloading its plug-ins does not fill the table.
 */
static struct hc_object_state *find_native_place(struct hc_object_state *unloaded,
                                                 const struct hc_ledger *ledger)
{
    if (unloaded && native_count >= HC_OBJECTS_A_CHUNK)
        return take_from_bucket(unloaded);
    return add_native_place() ?: evict(ledger);
}

static struct hc_object_state *nameless_object(void)
{
    struct hc_object_state *object = &first_native_chunk[NAMELESS_PLACE];

    if (!object->code)
        object->code = renew(object, NAMELESS_PLACE);
    return object;
}

static struct hc_object_state *native_object(const struct hc_frame *frame,
                                             const struct hc_ledger *ledger)
{
    uintptr_t start = frame->address - frame->offset;
    uint16_t *bucket = bucket_of(start);
    struct hc_object_state *unloaded = NULL; /* the oldest */

    for (uint16_t place = *bucket; place;) {
        struct hc_object_state *known = native_at(place);

        if (known->frame.address == start && known->frame.module == frame->module)
            return known;
        if (known->frame.address == start && !known->pending_firing)
            unloaded = known;
        place = known->next_in_bucket;
    }

    struct hc_object_state *object = find_native_place(unloaded, ledger);
    if (!object)
        return nameless_object();

    hotcharge_code code = renew(object, object->place);
    object->frame =
        (struct hc_frame){.address = start, .module = frame->module, .size = frame->size};
    object->next_in_bucket = *bucket;
    *bucket = object->place;
    object->code = code;
    return object;
}

HC_HOT struct hc_object_state *hc_object_for_frame(const struct hc_frame *frame,
                                                   const struct hc_ledger *ledger)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    if (frame->kind == HC_FRAME_REGISTERED)
        return hc_object_find(frame->address);
    if (frame->kind == HC_FRAME_COMPILED)
        return hc_object_find(hc_compile_origin(frame->address));
    return frame->size ? native_object(frame, ledger) : nameless_object();
}

HC_HOT void hc_objects_prefetch_native(const struct hc_frame *innermost_first, int depth)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    for (const struct hc_frame *frame = innermost_first; frame < innermost_first + depth; frame++)
        if (frame->kind == HC_FRAME_NATIVE)
            __builtin_prefetch(bucket_of(frame->address - frame->offset));
    for (const struct hc_frame *frame = innermost_first; frame < innermost_first + depth; frame++)
        if (frame->kind == HC_FRAME_NATIVE)
            prefetch(native_at(*bucket_of(frame->address - frame->offset)),
                     offsetof(struct hc_object_state, name_and_file), frame == innermost_first);
}

HC_HOT bool hc_object_is_nameless(const struct hc_object_state *object)
{
    return object == &first_native_chunk[NAMELESS_PLACE];
}

struct hc_object_state *hc_object_after(const struct hc_object_state *object)
{
    for (uint32_t place = object ? object->place + 1 : 0;; place++) {
        if (place == native_count)
            place = HC_NATIVE_OBJECTS;

        struct hc_object_state *next = object_at(place);
        if (!next || (atomic_load_explicit(&next->code, memory_order_relaxed) &&
                      next->frame.kind != HC_FRAME_COMPILED))
            return next;
    }
}

bool hc_objects_add_chunk(struct hc_object_state *chunk)
{
    if (chunk_count == HC_MOST_CHUNKS)
        return false;
    for (int i = HC_OBJECTS_A_CHUNK - 1; i >= 0; i--) {
        chunk[i].place = HC_NATIVE_OBJECTS + chunk_count * HC_OBJECTS_A_CHUNK + i;
        hc_object_give_back(&chunk[i]);
    }
    atomic_store_explicit(&chunks[chunk_count++], chunk, memory_order_release);
    return true;
}

struct hc_object_state *hc_object_take(enum hc_frame_kind kind)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));

    struct hc_object_state *object = free_places;

    if (object) {
        free_places = object->next_free;
        uint64_t id = renew(object, object->place) | (kind == HC_FRAME_COMPILED ? COMPILE_MARK : 0);
        object->frame = (struct hc_frame){.address = id, .kind = kind};
    }
    return object;
}

void hc_object_publish(struct hc_object_state *object)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    object->code = object->frame.address;
}

void hc_object_withdraw(struct hc_object_state *object)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    object->code = 0;
}

void hc_object_give_back(struct hc_object_state *object)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER) && !object->code && !object->pending_firing);
    if (object->generation == UINT32_MAX)
        return; /* retired, so that no id is ever given twice */
    object->next_free = free_places;
    free_places = object;
}

void hc_objects_pin(void)
{
    pins++;
}

void hc_objects_unpin(void)
{
    pins--;
}

bool hc_objects_are_pinned(void)
{
    return pins != 0;
}

void hc_objects_after_fork(void)
{
    pins = 0;
}
