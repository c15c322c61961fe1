#include "model/profile/waits.h"

const char *const hc_wait_kind_names[HC_WAIT_KINDS] = {"lock",  "sleep", "disk", "network",
                                                       "child", "cpu",   "other"};
const char *const hc_wait_kind_words[HC_WAIT_KINDS] = {
    "lock", "sleep", "disk", "network or pipe", "child", "waiting for a CPU", "other"};

/* A shorter break is none: the clocks that a source reads never agree exactly. */
static const guint64 LEAST_BREAK_NS = 1000000;

const struct hc_node *hc_no_stack_node(struct hc_catalog *catalog)
{
    const struct hc_object *object =
        hc_catalog_object(catalog, &(struct hc_object){.name = HC_NAME_NO_STACK});

    return hc_catalog_node(catalog, NULL, object, 0, NULL, HC_STACK_WHOLE);
}

enum hc_wait_kind hc_waited_most(const struct hc_waited *waited)
{
    enum hc_wait_kind most = 0;

    for (enum hc_wait_kind kind = 1; kind < HC_WAIT_KINDS; kind++)
        if (waited->ns[kind] > waited->ns[most])
            most = kind;
    return waited->ns[most] ? most : HC_WAIT_KINDS;
}

/* Parts that are cut from one amount in this way add up to it exactly. */
static guint64 part_between(guint64 amount, guint64 from, guint64 to, guint64 whole)
{
    return (guint64)((unsigned __int128)amount * to / whole) -
           (guint64)((unsigned __int128)amount * from / whole);
}

bool hc_wait_clip(struct hc_wait *wait, guint64 from_ns, guint64 to_ns)
{
    guint64 start_ns = hc_wait_start_ns(wait);
    guint64 span_ns = wait->time_ns - start_ns;

    if (start_ns >= from_ns && wait->time_ns <= to_ns)
        return true;
    from_ns = MAX(from_ns, start_ns);
    to_ns = MIN(to_ns, wait->time_ns);
    if (from_ns >= to_ns)
        return false;
    wait->count = part_between(wait->count, from_ns - start_ns, to_ns - start_ns, span_ns);
    wait->ns = part_between(wait->ns, from_ns - start_ns, to_ns - start_ns, span_ns);
    wait->time_ns = to_ns;
    wait->span_ns = MAX(to_ns - from_ns, wait->ns);
    return true;
}

static guint hash_place(const void *key)
{
    const struct hc_wait *wait = key;

    return (g_direct_hash(wait->node) * 31 + g_direct_hash(wait->thread)) * 7 + wait->kind;
}

static gboolean is_same_place(const void *left, const void *right)
{
    const struct hc_wait *a = left;
    const struct hc_wait *b = right;

    return a->node == b->node && a->thread == b->thread && a->kind == b->kind;
}

static bool is_unbroken(const struct hc_wait *wait)
{
    return wait->span_ns - wait->ns < MAX(LEAST_BREAK_NS, wait->span_ns / 100);
}

/* Waits that are spread out are joined only with their like, or the time would move. */
static bool goes_on(const struct hc_wait *earlier, const struct hc_wait *later)
{
    return later->time_ns >= earlier->time_ns &&
           hc_wait_start_ns(later) < earlier->time_ns + LEAST_BREAK_NS && is_unbroken(earlier) &&
           is_unbroken(later);
}

static void add_wait(struct hc_wait *sum, const struct hc_wait *more)
{
    guint64 start_ns = MIN(hc_wait_start_ns(sum), hc_wait_start_ns(more));

    sum->time_ns = MAX(sum->time_ns, more->time_ns);
    sum->count += more->count;
    sum->ns += more->ns;
    sum->span_ns = MAX(sum->time_ns - start_ns, sum->ns);
}

static void add_up(GArray *waits, guint first, bool keeps_times)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(hash_place, is_same_place);
    guint kept = first;

    for (guint i = first; i < waits->len; i++) {
        struct hc_wait wait = *hc_wait_at(waits, i);
        struct hc_wait *earlier = g_hash_table_lookup(latest, &wait);

        if (earlier && (!keeps_times || goes_on(earlier, &wait))) {
            add_wait(earlier, &wait);
        } else {
            *hc_wait_at(waits, kept) = wait;
            g_hash_table_add(latest, hc_wait_at(waits, kept++));
        }
    }
    g_array_set_size(waits, MIN(kept, waits->len));
}

void hc_waits_join(GArray *waits, guint first)
{
    add_up(waits, first, true);
}

void hc_waits_sum(GArray *waits, guint first)
{
    add_up(waits, first, false);
}
