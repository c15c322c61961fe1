#include "target/api/places.h"

#include "target/common/waiting.h"
#include "target/triggers/triggers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Chunks come from the heap, so that a host's leak checker finds what they point to. */
static struct hc_object_state *new_chunk(void)
{
    const size_t size = HC_OBJECTS_A_CHUNK * sizeof(struct hc_object_state);
    void *chunk = aligned_alloc(_Alignof(struct hc_object_state), size);

    return chunk ? memset(chunk, 0, size) : NULL;
}

int hc_place_take(enum hc_frame_kind kind, struct hc_object_state **object)
{
    *object = hc_object_take(kind);
    if (*object)
        return 0;

    hc_own_ledger_unlock();
    struct hc_object_state *chunk = new_chunk();
    hc_own_ledger_lock();
    if (!chunk)
        return ENOMEM;
    if (!hc_objects_add_chunk(chunk)) {
        hc_own_ledger_unlock();
        free(chunk);
        hc_own_ledger_lock();
    }
    *object = hc_object_take(kind);
    return *object ? 0 : ENOSPC;
}

void hc_place_release(struct hc_object_state *object)
{
    hc_triggers_drop(object);
    hc_object_withdraw(object);
    hc_wait_for_pins();
    hc_object_give_back(object);
}
