#include "sampler/objects.h"

#include <string.h>

enum { BUCKET_BITS = 12, NAMELESS_PLACE = 0, EVICTION_CANDIDATES = 32 };

/* Filled from the start, so that only the pages in use become resident. */
static struct hc_object native[HC_NATIVE_OBJECTS];
static uint32_t native_count = NAMELESS_PLACE + 1;
static struct hc_object *buckets[1 << BUCKET_BITS];
static uint32_t eviction_hand;

static struct hc_object *_Atomic chunks[HC_MOST_CHUNKS];
static uint32_t chunk_count;
static struct hc_object *free_places;
static _Atomic uint32_t pins;

static struct hc_object *object_at(uint32_t place)
{
    if (place < HC_NATIVE_OBJECTS)
        return &native[place];
    place -= HC_NATIVE_OBJECTS;
    if (place / HC_OBJECTS_A_CHUNK >= HC_MOST_CHUNKS)
        return NULL;

    struct hc_object *chunk =
        atomic_load_explicit(&chunks[place / HC_OBJECTS_A_CHUNK], memory_order_acquire);
    return chunk ? &chunk[place % HC_OBJECTS_A_CHUNK] : NULL;
}

struct hc_object *hc_object_find(hotcharge_code code)
{
    struct hc_object *object = object_at((uint32_t)code);

    /* Sequentially consistent with the pins: either this fails, or the withdrawer sees the pin. */
    return code && object && atomic_load(&object->code) == code ? object : NULL;
}

/* Empties a place and returns its next id. */
static hotcharge_code renew(struct hc_object *object, uint32_t place)
{
    const size_t kept = offsetof(struct hc_object, account);

    /* The fields before the account may be read without the books, even now. */
    object->code = 0;
    object->described_to = 0;
    memset((char *)object + kept, 0, sizeof *object - kept);
    object->place = place;
    return (hotcharge_code)++object->generation << 32 | place;
}

static struct hc_object **bucket_of(uintptr_t start)
{
    return &buckets[start * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
}

/* Frees the coldest of a few places. One that has fired is worth more: it would fire again. */
static struct hc_object *evict(const struct hc_ledger *ledger)
{
    struct hc_object *coldest = NULL;
    double least_worth = 0;

    for (int i = 0; i < EVICTION_CANDIDATES; i++) {
        struct hc_object *candidate = &native[1 + eviction_hand++ % (HC_NATIVE_OBJECTS - 1)];
        double worth = hc_ledger_share_of(ledger, &candidate->account) +
                       !hc_ledger_is_armed(ledger, &candidate->account);

        if (!candidate->pending_firing && (!coldest || worth < least_worth)) {
            coldest = candidate;
            least_worth = worth;
        }
    }
    if (coldest) {
        struct hc_object **link = bucket_of(coldest->frame.address);

        while (*link != coldest)
            link = &(*link)->next;
        *link = coldest->next;
    }
    return coldest;
}

static struct hc_object *nameless_object(void)
{
    struct hc_object *object = &native[NAMELESS_PLACE];

    if (!object->code)
        object->code = renew(object, NAMELESS_PLACE);
    return object;
}

static struct hc_object *native_object(const struct hc_frame *frame, const struct hc_ledger *ledger)
{
    uintptr_t start = frame->address - frame->offset;
    struct hc_object **bucket = bucket_of(start);

    for (struct hc_object *object = *bucket; object; object = object->next)
        if (object->frame.address == start && object->frame.module == frame->module)
            return object;

    struct hc_object *object =
        native_count < HC_NATIVE_OBJECTS ? &native[native_count++] : evict(ledger);
    if (!object)
        return nameless_object();

    hotcharge_code code = renew(object, (uint32_t)(object - native));
    object->frame =
        (struct hc_frame){.address = start, .module = frame->module, .size = frame->size};
    object->next = *bucket;
    *bucket = object;
    object->code = code;
    return object;
}

struct hc_object *hc_object_for_frame(const struct hc_frame *frame, const struct hc_ledger *ledger)
{
    if (frame->kind == HC_FRAME_REGISTERED)
        return hc_object_find(frame->address);
    return frame->size ? native_object(frame, ledger) : nameless_object();
}

bool hc_object_is_nameless(const struct hc_object *object)
{
    return object == &native[NAMELESS_PLACE];
}

struct hc_object *hc_object_after(const struct hc_object *object)
{
    for (uint32_t place = object ? object->place + 1 : 0;; place++) {
        if (place == native_count)
            place = HC_NATIVE_OBJECTS;

        struct hc_object *next = object_at(place);
        if (!next || atomic_load_explicit(&next->code, memory_order_relaxed))
            return next;
    }
}

bool hc_objects_add_chunk(struct hc_object *chunk)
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

struct hc_object *hc_object_take(void)
{
    struct hc_object *object = free_places;

    if (object) {
        free_places = object->next;
        hotcharge_code code = renew(object, object->place);
        object->frame = (struct hc_frame){.address = code, .kind = HC_FRAME_REGISTERED};
    }
    return object;
}

void hc_object_publish(struct hc_object *object)
{
    object->code = object->frame.address;
}

void hc_object_withdraw(struct hc_object *object)
{
    object->code = 0;
}

void hc_object_give_back(struct hc_object *object)
{
    if (object->generation == UINT32_MAX)
        return; /* retired, so that no id is ever given twice */
    object->next = free_places;
    free_places = object;
}

void hc_objects_pin_names(void)
{
    pins++;
}

void hc_objects_unpin_names(void)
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
