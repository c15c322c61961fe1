#include "target/triggers/warm.h"

#include "base/pages.h"
#include "base/prefetch.h"
#include "target/base/libc.h"
#include "target/triggers/triggers.h"

enum { MOST_HELD = 64 };

/* A ring, oldest first. It has ids, as an object may be unregistered while it is held. */
HC_LARGE static struct held {
    hotcharge_code code;
    uint64_t until_ns;
} held[MOST_HELD];
static unsigned first_held;
static unsigned held_count;

void hc_warm_fire(struct hc_ledger *ledger, struct hc_object_state *object)
{
    if (!object || !object->is_warm || !hc_triggers_callback().function)
        return;
    object->is_warm = false;
    if (!object->pending_firing && hc_ledger_is_armed(ledger, &object->account))
        hc_triggers_fire(ledger, object, HOTCHARGE_BY_WARM_START);
}

void hc_warm_fire_all(struct hc_ledger *ledger)
{
    for (struct hc_object_state *object = NULL; (object = hc_object_after(object));)
        hc_warm_fire(ledger, object);
}

static void fire_oldest(struct hc_ledger *ledger)
{
    hc_warm_fire(ledger, hc_object_find(held[first_held].code));
    first_held = (first_held + 1) % MOST_HELD;
    held_count--;
}

void hc_warm_fire_new(struct hc_ledger *ledger, struct hc_object_state *object)
{
    struct hc_callback callback = hc_triggers_callback();

    if (!callback.function || callback.delivery == HOTCHARGE_ON_POLL) {
        hc_warm_fire(ledger, object);
        return;
    }
    if (held_count == MOST_HELD)
        fire_oldest(ledger);
    held[(first_held + held_count++) % MOST_HELD] =
        (struct held){object->code, hc_nanoseconds(CLOCK_MONOTONIC) + HC_WARM_HOLD_MS * 1000000ULL};
    if (held_count == 1)
        hc_triggers_wake_thread();
}

HC_HOT bool hc_warm_fire_overdue(struct hc_ledger *ledger)
{
    while (held_count > 0 && held[first_held].until_ns <= hc_nanoseconds(CLOCK_MONOTONIC))
        fire_oldest(ledger);
    return held_count > 0;
}
