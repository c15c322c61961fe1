/*
 * timeline.c - slices end at samples, which some logs time only by the flush that carried them.
 * Slices of a fixed length would hold now one flush and now two, and show a beat that is not there.
 */
#include "views/export/timeline.h"

#include "model/profile/weighing.h"
#include "views/shared/summary.h"

enum {
    MOST_SLICES = 400,
    MOST_CELLS = 300000,
    MOST_WAIT_PARTS = 2000000,
    LEAST_SLICE_NS = 100000000
};

struct timed_stack {
    guint64 time_ns;
    guint stack;
    struct hc_weight weight;
};

/* The entries from `first` up to, but not including, `last`. */
struct slice {
    guint64 start_ns;
    guint64 end_ns;
    guint first;
    guint last;
};

/* Entries begin with their time, so this orders both them and plain times. */
static int by_time(const void *left, const void *right)
{
    guint64 a = *(const guint64 *)left;
    guint64 b = *(const guint64 *)right;

    return (a > b) - (a < b);
}

static const struct timed_stack *entry_at(const GArray *entries, guint index)
{
    return &g_array_index(entries, struct timed_stack, index);
}

/* A wait may last through many slices, so with waits all is timed by steps of this length. */
static guint64 step_ns_of(const struct hc_window *run)
{
    double spans_ns = 0;

    for (guint i = 0; i < run->waits->len; i++) {
        const struct hc_wait *wait = hc_wait_at(run->waits, i);

        spans_ns += (double)(wait->time_ns - hc_wait_start_ns(wait));
    }

    double step_ns = MAX((double)run->wall_ns / MOST_SLICES + 1, spans_ns / MOST_WAIT_PARTS);
    return (guint64)CLAMP(step_ns, LEAST_SLICE_NS, (double)G_MAXINT64 / 2);
}

static void add_in_steps(GArray *entries, struct timed_stack entry, const struct hc_wait *wait,
                         guint64 step_ns, guint64 end_ns)
{
    struct hc_wait whole = {entry.time_ns, .count = entry.weight.count, .ns = entry.weight.cpu_ns,
                            .span_ns = wait ? wait->span_ns : 0};
    guint64 from_ns = hc_wait_start_ns(&whole) / step_ns * step_ns;

    do {
        struct hc_wait part = whole;

        entry.time_ns = from_ns + MIN(step_ns, MAX(end_ns, whole.time_ns) - from_ns);
        if (hc_wait_clip(&part, from_ns, entry.time_ns)) {
            entry.weight = (struct hc_weight){part.count, part.ns};
            g_array_append_val(entries, entry);
        }
        from_ns = entry.time_ns;
    } while (from_ns < whole.time_ns);
}

static GArray *entries_of(const struct hc_profile *profile, const struct hc_stacks *stacks)
{
    GArray *entries =
        g_array_sized_new(FALSE, FALSE, sizeof(struct timed_stack), profile->sum.samples->len);
    guint64 step_ns = step_ns_of(&profile->sum);

    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_sample *row = &g_array_index(profile->sum.samples, struct hc_sample, i);
        guint stack = stacks->of_sample ? stacks->of_sample[i] : stacks->of_node[row->node->index];
        struct timed_stack entry = {row->time_ns, stack, row->weight};

        if (profile->sum.time == HC_TIME_CPU)
            g_array_append_val(entries, entry);
        else
            add_in_steps(entries, entry, hc_wait_of_sample(&profile->sum, i), step_ns,
                         profile->sum.wall_ns);
    }
    g_array_sort(entries, by_time);
    return entries;
}

/* The median time from one sample, or flush of samples, to the next. */
static guint64 usual_gap_ns(const GArray *entries)
{
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(guint64));

    for (guint i = 0; i < entries->len; i++) {
        guint64 gap = entry_at(entries, i)->time_ns - (i ? entry_at(entries, i - 1)->time_ns : 0);

        if (gap > 0)
            g_array_append_val(gaps, gap);
    }
    g_array_sort(gaps, by_time);
    return gaps->len ? g_array_index(gaps, guint64, gaps->len / 2) : 0;
}

/* Makes slices of whole flushes, each at most `length_ns` long unless it has only one. */
static void cut(const GArray *entries, guint64 gap_ns, guint64 length_ns, GArray *slices)
{
    struct slice slice = {0};

    g_array_set_size(slices, 0);
    while (slice.last < entries->len) {
        guint64 first_ns = entry_at(entries, slice.last)->time_ns;
        bool after_idling = (first_ns - slice.end_ns) / 2 > gap_ns;

        slice.start_ns = after_idling ? first_ns - gap_ns : slice.end_ns;
        slice.first = slice.last;
        for (; slice.last < entries->len; slice.last++) {
            guint64 time_ns = entry_at(entries, slice.last)->time_ns;

            if (time_ns > first_ns && time_ns - slice.start_ns > length_ns)
                break;
            slice.end_ns = time_ns;
        }
        g_array_append_val(slices, slice);
    }
}

/* How many stacks the slices have, counting each once in each slice. */
static guint count_cells(const GArray *entries, const GArray *slices, guint stacks)
{
    g_autofree guint *latest_slice = g_new0(guint, stacks);
    guint cells = 0;

    for (guint number = 1; number <= slices->len; number++) {
        const struct slice *slice = &g_array_index(slices, struct slice, number - 1);

        for (guint i = slice->first; i < slice->last; i++) {
            guint *latest = &latest_slice[entry_at(entries, i)->stack];

            cells += *latest != number;
            *latest = number;
        }
    }
    return cells;
}

/* `sums` has a weight for each stack, which is zero before and after. */
static json_t *cells_of(const GArray *entries, const struct slice *slice, struct hc_weight *sums)
{
    json_t *cells = json_array();

    for (guint i = slice->first; i < slice->last; i++)
        hc_weight_add(&sums[entry_at(entries, i)->stack], entry_at(entries, i)->weight);
    for (guint i = slice->first; i < slice->last; i++) {
        guint stack = entry_at(entries, i)->stack;

        if (sums[stack].count == 0 && sums[stack].cpu_ns == 0)
            continue;
        json_array_append_new(cells, json_integer(stack));
        json_array_append_new(cells, json_integer((json_int_t)sums[stack].count));
        json_array_append_new(cells, json_integer((json_int_t)((sums[stack].cpu_ns + 500) / 1000)));
        sums[stack] = (struct hc_weight){0};
    }
    return cells;
}

static GArray *slices_of(const GArray *entries, guint stacks)
{
    GArray *slices = g_array_new(FALSE, FALSE, sizeof(struct slice));

    if (entries->len == 0)
        return slices;

    guint64 gap_ns = usual_gap_ns(entries);
    guint64 span_ns = entry_at(entries, entries->len - 1)->time_ns - entry_at(entries, 0)->time_ns;
    guint64 length_ns = MAX(span_ns / MOST_SLICES + 1, LEAST_SLICE_NS);
    do {
        cut(entries, gap_ns, length_ns, slices);
        length_ns += length_ns / 2 + 1;
    } while (slices->len > 1 &&
             (slices->len > MOST_SLICES || count_cells(entries, slices, stacks) > MOST_CELLS));
    return slices;
}

json_t *hc_timeline_of(const struct hc_profile *profile, const struct hc_stacks *stacks)
{
    g_autoptr(GArray) entries = entries_of(profile, stacks);
    g_autoptr(GArray) slices = slices_of(entries, stacks->all->len);
    g_autofree struct hc_weight *sums = g_new0(struct hc_weight, stacks->all->len);
    json_t *timeline = json_array();

    for (guint i = 0; i < slices->len; i++) {
        const struct slice *slice = &g_array_index(slices, struct slice, i);

        json_array_append_new(timeline,
                              json_pack("{sf sf so}", "start", hc_seconds(slice->start_ns), "end",
                                        hc_seconds(slice->end_ns), "cells",
                                        cells_of(entries, slice, sums)));
    }
    return timeline;
}
