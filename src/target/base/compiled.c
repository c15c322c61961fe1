#include "target/base/compiled.h"

#include "base/pages.h"
#include "base/prefetch.h"
#include "target/base/assertions.h"

enum { GRANULE_BITS = 10, BUCKET_BITS = 16 };

HC_LARGE static struct hc_granule *_Atomic buckets[1 << BUCKET_BITS];

/* Bounds on all the code so far, which spare most frames a look in the table. */
static _Atomic uintptr_t lowest = UINTPTR_MAX;
static _Atomic uintptr_t highest;

static _Atomic bool any_is_done;

/* Neighbours get neighbouring buckets, so that a small VM touches few of the table's pages. */
static struct hc_granule *_Atomic *bucket_of(uintptr_t granule)
{
    return &buckets[(granule + (granule >> BUCKET_BITS) * 0x9e37) % (1 << BUCKET_BITS)];
}

static size_t granules_in(uintptr_t start, size_t size)
{
    return size ? ((start + size - 1) >> GRANULE_BITS) - (start >> GRANULE_BITS) + 1 : 0;
}

size_t hc_compiled_bytes(uintptr_t start, size_t size)
{
    return sizeof(struct hc_compiled) + granules_in(start, size) * sizeof(struct hc_granule);
}

static const struct hc_compiled *find_overlap(uintptr_t granule, uintptr_t start, size_t size)
{
    for (const struct hc_granule *entry = *bucket_of(granule); entry; entry = entry->next)
        if (start - entry->code->start < entry->code->size || entry->code->start - start < size)
            return entry->code;
    return NULL;
}

bool hc_compiled_enter(struct hc_compiled *code)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    uintptr_t first = code->start >> GRANULE_BITS;
    size_t count = granules_in(code->start, code->size);

    for (size_t i = 0; i < count; i++)
        if (find_overlap(first + i, code->start, code->size))
            return false;
    for (size_t i = 0; i < count; i++) {
        code->granules[i].code = code;
        code->granules[i].next = *bucket_of(first + i);
        *bucket_of(first + i) = &code->granules[i];
    }
    any_is_done = true;
    if (count > 0 && code->start < lowest)
        lowest = code->start;
    if (code->start + code->size > highest)
        highest = code->start + code->size;
    return true;
}

void hc_compiled_remove(struct hc_compiled *code)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    for (size_t i = 0; i < granules_in(code->start, code->size); i++) {
        struct hc_granule *_Atomic *link = bucket_of((code->start >> GRANULE_BITS) + i);

        while (*link != &code->granules[i])
            link = &(*link)->next;
        *link = code->granules[i].next;
    }
}

HC_HOT bool hc_compiled_code_exists(void)
{
    return atomic_load_explicit(&highest, memory_order_relaxed) != 0;
}

HC_HOT bool hc_compiled_any_is_done(void)
{
    return atomic_load_explicit(&any_is_done, memory_order_relaxed);
}

HC_HOT bool hc_compiled_is_frameless(uintptr_t address)
{
    if (address >= highest || address < lowest)
        return false;
    hc_objects_pin();

    const struct hc_compiled *code = find_overlap(address >> GRANULE_BITS, address, 1);
    bool is_frameless = code && code->is_frameless;
    hc_objects_unpin();
    return is_frameless;
}

HC_HOT void hc_compiled_mark_frames(struct hc_frame *frames, int depth)
{
    uintptr_t low = lowest;
    uintptr_t high = highest;

    if (!hc_compiled_code_exists())
        return;
    hc_objects_pin();
    for (struct hc_frame *frame = frames; frame < frames + depth; frame++) {
        const struct hc_compiled *code =
            frame->address >= low && frame->address < high
                ? find_overlap(frame->address >> GRANULE_BITS, frame->address, 1)
                : NULL;

        if (code)
            *frame = hc_compiled_frame(code->id, frame->address - code->start);
    }
    hc_objects_unpin();
}

HC_HOT void hc_compiled_mark_finished(struct hc_frame *frame)
{
    if (frame->kind != HC_FRAME_REGISTERED || !hc_compiled_any_is_done())
        return;
    hc_objects_pin();

    const struct hc_object_state *object = hc_object_find(frame->address);
    hotcharge_compile finished = object ? object->finished : 0;
    if (hc_compile_find(finished)) {
        frame->address = finished;
        frame->kind = HC_FRAME_COMPILED;
    }
    hc_objects_unpin();
}

HC_HOT const struct hc_frame *hc_compiled_running(const struct hc_frame *innermost_first, int depth)
{
    for (const struct hc_frame *frame = innermost_first; frame < innermost_first + depth; frame++)
        if (frame->kind != HC_FRAME_NATIVE && frame->kind != HC_FRAME_PYTHON)
            return frame->kind == HC_FRAME_COMPILED ? frame : NULL;
    return NULL;
}
