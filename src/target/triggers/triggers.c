#include "target/triggers/triggers.h"

#include "base/futex.h"
#include "base/prefetch.h"
#include "target/base/assertions.h"
#include "target/base/libc.h"
#include "target/base/sender.h"
#include "target/triggers/own_time.h"

static struct hc_callback callback;
static struct hc_heap queue;

/* Hints for those without the ledger lock; relaxed, as hc_triggers_take() has the last word. */
static _Atomic int queued;
static _Atomic enum hotcharge_delivery queued_for = HOTCHARGE_ON_POLL;

static _Atomic uint32_t wakeups;
static _Atomic int under_way;
static HC_THREAD_LOCAL _Atomic int own_under_way;

struct hc_callback hc_triggers_callback(void)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    return callback;
}

static struct hc_object_state *first_in(const struct hc_heap *heap)
{
    const size_t link_offset = offsetof(struct hc_object_state, pending_link);

    return heap->first ? (struct hc_object_state *)((char *)heap->first - link_offset) : NULL;
}

/* With no cost there is nothing to rank by, so such triggers keep the order of their firing. */
static double priority_of(struct hc_object_state *object)
{
    if (object->fired_by == HOTCHARGE_BY_WARM_START)
        return object->warm_saving_ms;
    return hc_own_time_cost(object) > 0 ? hc_own_time_saving(object) : 0;
}

/* A pending trigger has yet to be answered, so its object is silenced anew, with its credit. */
static void rearm_all_but_pending(struct hc_ledger *ledger)
{
    struct hc_heap old_queue = queue;

    queue.first = NULL;
    hc_ledger_rearm_all(ledger);
    for (struct hc_object_state *object; (object = first_in(&old_queue));) {
        double credit = object->account.credit;

        object->pending_firing = hc_ledger_fire(ledger, &object->account);
        object->account.credit = credit;
        hc_heap_remove(&old_queue, &object->pending_link);
        hc_heap_add(&queue, &object->pending_link, object->pending_link.priority);
    }
}

void hc_triggers_set_callback(struct hc_ledger *ledger, struct hc_callback new_callback)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    callback = new_callback;
    atomic_store_explicit(&queued_for, callback.function ? callback.delivery : HOTCHARGE_ON_POLL,
                          memory_order_relaxed);
    if (callback.function)
        rearm_all_but_pending(ledger);
    else
        hc_triggers_drop_pending();
}

void hc_triggers_fire(struct hc_ledger *ledger, struct hc_object_state *object,
                      enum hotcharge_cause cause)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));

    uint64_t firing = hc_ledger_fire(ledger, &object->account);
    struct hc_trigger_record record = {
        .head.type = HC_RECORD_TRIGGER,
        .frame = object->frame,
        .charge = hc_ledger_charge_of(ledger, &object->account),
        .share = hc_ledger_share_of(ledger, &object->account),
        .cause = cause,
    };

    hc_send_about(&record.frame, &record.head, sizeof record, NULL, 0);
    if (!callback.function)
        return;
    object->pending_firing = firing;
    object->fired_charge = record.charge;
    object->fired_share = record.share;
    object->fired_by = cause;
    hc_heap_add(&queue, &object->pending_link, priority_of(object));
    atomic_fetch_add_explicit(&queued, 1, memory_order_relaxed);
    if (callback.delivery == HOTCHARGE_ON_THREAD)
        hc_triggers_wake_thread();
}

void hc_triggers_promote(struct hc_object_state *object)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER) && object->pending_firing);
    hc_heap_raise(&queue, &object->pending_link, priority_of(object));
}

static void dequeue(struct hc_object_state *object)
{
    hc_heap_remove(&queue, &object->pending_link);
    object->pending_firing = 0;
    atomic_fetch_sub_explicit(&queued, 1, memory_order_relaxed);
}

void hc_triggers_drop(struct hc_object_state *object)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    if (!object->pending_firing)
        return;
    hc_ledger_rearm(&object->account, object->pending_firing);
    dequeue(object);
}

void hc_triggers_drop_pending(void)
{
    hc_cold_drop_pending();
    while (queue.first)
        hc_triggers_drop(first_in(&queue));
}

static bool take_notice(enum hotcharge_delivery way, struct hc_delivery *delivery)
{
    bool is_taken = queued_for == way && hc_cold_take(&delivery->notice);

    under_way += is_taken;
    return is_taken;
}

/* A saving shrinks while its object gets no samples, so the first may have lost its place. */
static struct hc_object_state *best_pending(void)
{
    for (;;) {
        struct hc_object_state *first = first_in(&queue);
        double priority = priority_of(first);

        if (priority >= first->pending_link.priority)
            return first;
        hc_heap_remove(&queue, &first->pending_link);
        hc_heap_add(&queue, &first->pending_link, priority);
    }
}

bool hc_triggers_take(enum hotcharge_delivery way, struct hc_delivery *delivery)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));

    if (!queue.first)
        return take_notice(way, delivery);
    if (callback.delivery != way)
        return false;

    struct hc_object_state *object = best_pending();
    struct hotcharge_stats stats = hc_own_time_stats(object);
    if (object->fired_by == HOTCHARGE_BY_WARM_START)
        stats.saving_ms = object->warm_saving_ms;
    hc_payback_spend(&object->time.history);
    *delivery = (struct hc_delivery){
        .callback = callback,
        .trigger = {object->code, object->fired_charge, object->fired_share, object->data,
                    object->fired_by, stats.line, stats.interpreted_ms, stats.compiled_ms,
                    stats.saving_ms},
        .object = object,
        .firing = object->pending_firing,
    };
    dequeue(object);
    under_way++;
    return true;
}

void hc_triggers_deliver(const struct hc_delivery *delivery)
{
    HC_ASSERT(!hc_holds(HC_LOCK_LEDGER));

    const struct hc_cold_notice *notice = &delivery->notice;

    own_under_way++;
    /* The object may be gone by the answer; but its place stays, and no firing's number recurs. */
    if (notice->function)
        notice->function(notice->compile, notice->code, notice->data, notice->argument);
    else if (delivery->callback.function(&delivery->trigger, delivery->callback.argument) ==
             HOTCHARGE_REARM)
        hc_ledger_rearm(&delivery->object->account, delivery->firing);
    own_under_way--;
    under_way--;
}

HC_HOT bool hc_triggers_in_callback(void)
{
    return own_under_way > 0;
}

HC_HOT int hc_triggers_pending(enum hotcharge_delivery way)
{
    int count = atomic_load_explicit(&queued, memory_order_relaxed) + hc_cold_pending();

    return count && atomic_load_explicit(&queued_for, memory_order_relaxed) == way ? count : 0;
}

_Atomic uint32_t *hc_triggers_wakeups(void)
{
    return &wakeups;
}

void hc_triggers_wake_thread(void)
{
    wakeups++;
    hc_futex_wake_all(&wakeups);
}

void hc_triggers_set_aside_own(bool aside)
{
    under_way += aside ? -own_under_way : own_under_way;
}

bool hc_triggers_are_under_way(void)
{
    return under_way != 0;
}

void hc_triggers_after_fork(void)
{
    hc_triggers_drop_pending();
    under_way = own_under_way;
}
