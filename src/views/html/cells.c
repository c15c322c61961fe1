#include "views/html/cells.h"

#include "model/profile/weighing.h"
#include "views/html/packing.h"

struct page_cell {
    guint thread;
    guint state; /* 0 on a CPU, or 1 + the wait's kind */
    guint first;
    guint last;
    guint frame;
    struct hc_weight weight;
};

struct hc_cells hc_cells_new(guint64 period_ns)
{
    return (struct hc_cells){g_byte_array_new(), g_byte_array_new(), 0, period_ns};
}

void hc_cells_clear(struct hc_cells *cells)
{
    g_byte_array_unref(cells->groups);
    g_byte_array_unref(cells->cells);
}

static int compare(guint a, guint b)
{
    return (a > b) - (a < b);
}

static int by_group(const struct page_cell *a, const struct page_cell *b)
{
    return compare(a->thread, b->thread)
               ?: compare(a->state, b->state)
                  ?: compare(a->first, b->first) ?: compare(a->last, b->last);
}

static int by_group_and_frame(const void *left, const void *right)
{
    const struct page_cell *a = left;
    const struct page_cell *b = right;

    return by_group(a, b) ?: compare(a->frame, b->frame);
}

static void add_part(GArray *list, struct page_cell cell, struct hc_wait wait, guint64 from_ns,
                     guint64 to_ns)
{
    if (hc_wait_clip(&wait, from_ns, to_ns) && wait.ns > 0) {
        cell.weight.cpu_ns = wait.ns;
        g_array_append_val(list, cell);
    }
}

/* In three parts at most: its first slice, those that it fills, and its last. */
static void add_wait(GArray *list, const struct hc_axis *axis, struct hc_wait wait, guint frame)
{
    guint run = wait.thread->process->run;
    guint first = hc_axis_slice(axis, hc_axis_time(axis, run, hc_wait_start_ns(&wait)) + 1);
    guint last = MAX(first, hc_axis_slice(axis, hc_axis_time(axis, run, wait.time_ns)));
    struct page_cell cell = {wait.thread->index, 1 + wait.kind, first, first, frame, {0, 0}};

    wait.span_ns = wait.time_ns - hc_wait_start_ns(&wait);
    wait.time_ns = hc_axis_time(axis, run, wait.time_ns);
    add_part(list, cell, wait, 0, first < last ? hc_axis_edge(axis, first + 1) : G_MAXUINT64);
    if (first == last)
        return;
    cell.first = first + 1;
    cell.last = last - 1;
    add_part(list, cell, wait, hc_axis_edge(axis, first + 1), hc_axis_edge(axis, last));
    cell.first = cell.last = last;
    add_part(list, cell, wait, hc_axis_edge(axis, last), G_MAXUINT64);
}

/*
 * How far its frame is past the group's previous one; twice its samples, plus 1 unless each took
 * a period; and in that case its nanoseconds. Most cells are two or three bytes.
 */
static void pack_cell(struct hc_cells *cells, guint frames_on, struct hc_weight weight)
{
    bool is_uneven = weight.cpu_ns != weight.count * cells->period_ns;

    hc_pack(cells->cells, frames_on);
    hc_pack(cells->cells, 2 * weight.count + is_uneven);
    if (is_uneven)
        hc_pack(cells->cells, weight.cpu_ns);
    cells->count++;
}

/* Packs the group that `first` begins, and returns the cell after it. */
static const struct page_cell *pack_group(struct hc_cells *cells, const struct page_cell *first,
                                          const struct page_cell *end)
{
    const struct page_cell *cell = first;
    guint count_before = cells->count;

    for (guint previous = 0; cell < end && by_group(cell, first) == 0;) {
        const struct page_cell *same = cell;
        struct hc_weight sum = {0};

        for (; cell < end && by_group_and_frame(cell, same) == 0; cell++)
            hc_weight_add(&sum, cell->weight);
        pack_cell(cells, same->frame - previous, sum);
        previous = same->frame;
    }
    hc_pack(cells->groups, first->thread);
    hc_pack(cells->groups, first->state);
    hc_pack(cells->groups, first->first);
    hc_pack(cells->groups, first->last - first->first);
    hc_pack(cells->groups, cells->count - count_before);
    return cell;
}

void hc_cells_add(struct hc_cells *cells, const struct hc_axis *axis, const struct hc_window *sum,
                  const guint *frames)
{
    g_autoptr(GArray) list =
        g_array_sized_new(FALSE, FALSE, sizeof(struct page_cell), sum->samples->len + 1);

    for (guint i = 0; i < sum->samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(sum, i);
        const struct hc_wait *wait = hc_wait_of_sample(sum, i);
        guint slice = hc_axis_slice(axis, hc_axis_sample_time(axis, sample));
        struct page_cell cell = {sample->thread->index, 0, slice, slice, frames[i], sample->weight};

        if (wait)
            add_wait(list, axis, *wait, frames[i]);
        else
            g_array_append_val(list, cell);
    }
    g_array_sort(list, by_group_and_frame);

    const struct page_cell *end = &g_array_index(list, struct page_cell, list->len);
    for (const struct page_cell *cell = &g_array_index(list, struct page_cell, 0); cell < end;)
        cell = pack_group(cells, cell, end);
}

void hc_cells_put(const struct hc_cells *cells, json_t *style)
{
    json_object_set_new(style, "groups", hc_packed_json(cells->groups));
    json_object_set_new(style, "cells", hc_packed_json(cells->cells));
    json_object_set_new(style, "cellCount", json_integer(cells->count));
    json_object_set_new(style, "period", json_real((double)cells->period_ns));
}
