#include "target/triggers/own_ledger.h"

#include "base/lazy_table.h"
#include "base/pages.h"
#include "base/prefetch.h"
#include "base/ring.h"
#include "target/base/assertions.h"
#include "target/base/compiled.h"
#include "target/base/libc.h"
#include "target/base/sender.h"
#include "target/clock/clock.h"
#include "target/triggers/own_time.h"
#include "target/triggers/triggers.h"
#include "target/triggers/warm.h"

#include <string.h>
#include <sys/param.h>

enum { BACKLOG_WRITER = 1 };

struct posted_sample {
    double ms;
    struct hc_frame innermost_first[];
};

static HC_THREAD_LOCAL char thread_mark;
static void *_Atomic holder;
static struct hc_ledger ledger;

/* Between holders, `holder` points to this count while it is not 0. The lock guards both. */
static int forks_under_way;
static void (*after_unlocking)(void);

/* Copies for those who do not hold the ledger lock. */
static _Atomic double settings[HC_NUMERIC_SETTINGS];
static _Atomic int reach;
static _Atomic uint32_t resets;

static struct hc_control *_Atomic control;
static struct hc_panel *_Atomic panel;
static _Atomic uint32_t orders_seen;
static uint32_t obeyed[HC_SUBJECTS]; /* the number of the last order about each */

struct backlog {
    struct hc_ring_reader reader;
    struct hc_ring ring;
};

static struct hc_lazy_table
    backlog_table; /* mapped by the first sample that finds the ledger locked */
static _Atomic bool backlog_has_news;

/* Scratch for the holder, kept off the stack as a host's may be small. */
HC_LARGE static struct hc_account *accounts[HC_MOST_FRAMES];

static void publish_settings(void)
{
    struct hc_panel *shown = panel;

    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++) {
        atomic_store_explicit(&settings[id], ledger.settings[id], memory_order_relaxed);
        if (shown)
            shown->settings[id] = ledger.settings[id];
    }
    hc_own_time_use_settings(ledger.settings);

    bool counts_totals = ledger.settings[HC_FRAMES] == HOTCHARGE_FRAMES_SCRIPT;
    atomic_store_explicit(&reach,
                          counts_totals ? HC_MOST_FRAMES : hc_ledger_reach(&ledger, HC_MOST_FRAMES),
                          memory_order_relaxed);
}

void hc_own_ledger_init(void)
{
    hc_ledger_init(&ledger);
    publish_settings();
}

/* Checked with the ledger locked, so that a sample in flight fires nothing after the last stop. */
static bool charge_sample(const struct hc_frame *innermost_first, int depth, double ms)
{
    return !hc_clocks_are_on() || hc_own_ledger_charge(innermost_first, depth, ms);
}

static void charge_posted(const void *record, size_t size, void *unused)
{
    const struct posted_sample *sample = record;

    (void)unused;
    charge_sample(sample->innermost_first, (int)((size - sizeof *sample) / sizeof(struct hc_frame)),
                  sample->ms);
}

void hc_own_ledger_use_control(struct hc_control *new_control, struct hc_panel *new_panel)
{
    control = new_control;
    panel = new_panel;
    publish_settings();
    for (int subject = 0; new_panel && subject < HC_SUBJECTS; subject++)
        new_panel->obeyed[subject] = obeyed[subject];
}

static bool has_new_orders(void)
{
    const struct hc_control *shared = atomic_load_explicit(&control, memory_order_relaxed);

    return shared && shared->orders_posted != orders_seen;
}

/* Anything of the user's can write orders, so their values are checked again. */
static void obey(int subject, double value)
{
    if (subject == HC_SUBJECT_RESET)
        hc_own_ledger_reset();
    else if (hc_panel_can_set(subject) && hc_setting_accepts(subject, value))
        hc_own_ledger_set(subject, value);
}

static void obey_new_orders(void)
{
    orders_seen = control->orders_posted;
    for (int subject = 0; subject < HC_SUBJECTS; subject++) {
        const struct hc_order *order = hc_order_in_force(control, panel, subject);
        uint32_t number = order->number;

        if (number <= obeyed[subject])
            continue;
        obey(subject, order->value);
        obeyed[subject] = number;
        if (panel)
            panel->obeyed[subject] = number;
    }
}

HC_HOT static struct hc_ledger *take_from(void *expected_holder, void (*when_unlocked)(void))
{
    if (!atomic_compare_exchange_strong_explicit(&holder, &expected_holder, &thread_mark,
                                                 memory_order_acquire, memory_order_relaxed))
        return NULL;
    hc_note_lock(HC_LOCK_LEDGER, true);
    after_unlocking = when_unlocked;
    if (atomic_load_explicit(&backlog_has_news, memory_order_relaxed) &&
        atomic_exchange(&backlog_has_news, false)) {
        struct backlog *backlog = backlog_table.start;

        hc_ring_read(&backlog->ring, &backlog->reader, charge_posted, NULL);
    }
    if (has_new_orders())
        obey_new_orders();
    return &ledger;
}

struct hc_ledger *hc_own_ledger_try_lock(void)
{
    return take_from(NULL, NULL);
}

struct hc_ledger *hc_own_ledger_try_lock_during_fork(void (*when_unlocked)(void))
{
    return take_from(&forks_under_way, when_unlocked);
}

void hc_own_ledger_unlock(void)
{
    void (*when_unlocked)(void) = after_unlocking;

    HC_ASSERT(hc_own_ledger_is_mine());
    hc_note_lock(HC_LOCK_LEDGER, false);
    atomic_store_explicit(&holder, forks_under_way ? &forks_under_way : NULL, memory_order_release);
    if (when_unlocked)
        when_unlocked();
}

bool hc_own_ledger_reclaim_in_child(void)
{
    if (!hc_own_ledger_awaits_fork())
        return false;
    holder = &thread_mark;
    hc_note_lock(HC_LOCK_LEDGER, true);
    after_unlocking = NULL;
    return true;
}

int hc_own_ledger_forks(void)
{
    return forks_under_way;
}

void hc_own_ledger_set_forks(int count)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    forks_under_way = count;
}

bool hc_own_ledger_awaits_fork(void)
{
    return atomic_load_explicit(&holder, memory_order_relaxed) == &forks_under_way;
}

bool hc_own_ledger_is_mine(void)
{
    return atomic_load_explicit(&holder, memory_order_relaxed) == &thread_mark;
}

static struct hc_object_state *owner_of(struct hc_account *account)
{
    return (struct hc_object_state *)((char *)account - offsetof(struct hc_object_state, account));
}

/* Only time that comes while it is armed counts towards an object's budget. */
static bool passes_budget(struct hc_object_state *object, double ms)
{
    if (object->own_ms_era != ledger.rearmings)
        object->own_ms = 0;
    object->own_ms_era = ledger.rearmings;
    object->own_ms += ms;
    return ledger.settings[HC_BUDGET] > 0 && object->watermark == 0 &&
           object->own_ms > ledger.settings[HC_BUDGET];
}

/* A cost replaces the setting's watermark. It is read last, as it is in a colder cache line. */
static bool passes_watermark(const struct hc_object_state *object)
{
    if (object->watermark > 0)
        return hc_ledger_is_due(&ledger, &object->account, object->watermark);
    return hc_ledger_is_due(&ledger, &object->account, ledger.settings[HC_WATERMARK]) &&
           hc_own_time_cost(object) == 0;
}

static bool pays_back(struct hc_object_state *object)
{
    return hc_own_time_cost(object) > 0 && hc_own_time_saving(object) >= 0;
}

static void fire(struct hc_object_state *object, enum hotcharge_cause cause)
{
    object->own_ms = 0;
    hc_triggers_fire(&ledger, object, cause);
}

/* `own_ms` is 0 for a caller. One that is compiled code still earns the time of its helpers. */
static void fire_if_due(struct hc_object_state *object, double own_ms, bool has_earned)
{
    if (object->pending_firing && has_earned)
        hc_triggers_promote(object);
    if (object->pending_firing || hc_object_is_nameless(object) ||
        !hc_ledger_is_armed(&ledger, &object->account))
        return;

    bool is_over_budget = own_ms > 0 && passes_budget(object, own_ms);
    if (has_earned && pays_back(object))
        fire(object, HOTCHARGE_BY_PAYBACK);
    else if (passes_watermark(object))
        fire(object, HOTCHARGE_BY_WATERMARK);
    else if (is_over_budget)
        fire(object, HOTCHARGE_BY_BUDGET);
}

HC_HOT bool hc_own_ledger_charge(const struct hc_frame *innermost_first, int depth, double ms)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));

    static uint64_t samples;
    const struct hc_frame *innermost = NULL;
    int count = 0;

    hc_objects_prefetch_native(innermost_first, depth);
    hc_warm_fire_overdue(&ledger);
    for (int k = 0; k < depth; k++) {
        struct hc_object_state *object = hc_object_for_frame(&innermost_first[k], &ledger);

        if (object && !innermost)
            innermost = &innermost_first[k];
        if (object && innermost_first[k].kind == HC_FRAME_NATIVE && hc_compiled_any_is_done() &&
            object->finished)
            hc_cold_count_unmarked(object->finished, count == 0 ? ms : 0);
        if (object)
            accounts[count++] = &object->account;
    }
    if (count == 0)
        return true;
    if (!hc_ledger_charge(&ledger, accounts, count, ms))
        return false;

    /* The time of a native helper is that of the compiled code that called it. */
    const struct hc_frame *compiled = hc_compiled_running(innermost_first, depth);
    struct hc_object_state *origin = compiled ? hc_object_for_frame(compiled, &ledger) : NULL;
    struct hc_object_state *earner = origin ?: owner_of(accounts[0]);
    if (ms > 0)
        hc_own_time_add(&ledger, earner, origin ? compiled : innermost, ms);
    samples++;
    for (int k = 0; k < count && owner_of(accounts[0])->is_script; k++)
        hc_own_time_add_to_total(owner_of(accounts[k]), samples, ms);
    for (int k = 0; k < count; k++)
        fire_if_due(owner_of(accounts[k]), k == 0 ? ms : 0,
                    ms > 0 && accounts[k] == &earner->account);
    return true;
}

static bool add_to_backlog(const struct hc_frame *innermost_first, int depth, double ms)
{
    struct backlog *backlog = hc_lazy_table_map(&backlog_table, sizeof *backlog);
    size_t frame_bytes = depth * sizeof *innermost_first;
    struct hc_ring_write write;

    if (!backlog || !hc_ring_begin(&backlog->ring, BACKLOG_WRITER,
                                   sizeof(struct posted_sample) + frame_bytes, 0, &write))
        return false;

    struct posted_sample *sample = write.record;
    sample->ms = ms;
    memcpy(sample->innermost_first, innermost_first, frame_bytes);
    hc_ring_commit(&backlog->ring, &write);
    backlog_has_news = true;
    return true;
}

HC_HOT int hc_own_ledger_reach(void)
{
    return atomic_load_explicit(&reach, memory_order_relaxed);
}

HC_HOT bool hc_own_ledger_post(const struct hc_frame *innermost_first, int depth, double ms)
{
    int deepest = hc_own_ledger_reach();

    depth = MIN(depth, deepest);
    if (!hc_own_ledger_try_lock())
        return add_to_backlog(innermost_first, depth, ms);

    bool charged = charge_sample(innermost_first, depth, ms);
    hc_own_ledger_unlock();
    return charged;
}

void hc_own_ledger_set(enum hc_setting_id id, double value)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    if (value == ledger.settings[id])
        return;
    hc_ledger_set(&ledger, id, value);
    publish_settings();
    hc_send_setting(id, value);
}

void hc_own_ledger_reset(void)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    hc_triggers_drop_pending();
    hc_ledger_reset(&ledger);
    hc_own_time_reset();
    resets++;
    hc_send_reset();
}

uint32_t hc_own_ledger_resets(void)
{
    return atomic_load_explicit(&resets, memory_order_relaxed);
}

HC_HOT double hc_own_ledger_setting(enum hc_setting_id id)
{
    if (has_new_orders() && hc_own_ledger_try_lock())
        hc_own_ledger_unlock();
    return atomic_load_explicit(&settings[id], memory_order_relaxed);
}

void hc_own_ledger_after_fork(void)
{
    struct backlog *backlog = backlog_table.start;

    if (backlog)
        hc_ring_free_lanes(&backlog->ring, BACKLOG_WRITER);
}
