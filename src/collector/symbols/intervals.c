/* intervals.c - finds which of many address ranges, perhaps nested, holds an address. */
#include "collector/symbols/intervals.h"

GArray *hc_intervals_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct hc_interval));
}

void hc_intervals_add(GArray *intervals, uint64_t start, uint64_t end, size_t owner)
{
    struct hc_interval interval = {.start = start, .end = end, .owner = owner};
    g_array_append_val(intervals, interval);
}

static int by_start_then_owner(const void *left, const void *right)
{
    const struct hc_interval *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->owner > b->owner) - (a->owner < b->owner);
}

void hc_intervals_sort(GArray *intervals)
{
    g_array_sort(intervals, by_start_then_owner);
    uint64_t reach = 0;
    for (size_t i = 0; i < intervals->len; i++) {
        struct hc_interval *interval = hc_interval_at(intervals, i);
        reach = MAX(reach, interval->end);
        interval->reach = reach;
    }
}

size_t hc_intervals_up_to(const GArray *intervals, uint64_t address)
{
    size_t low = 0, high = intervals->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (hc_interval_at(intervals, middle)->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct hc_interval *hc_intervals_find(const GArray *intervals, uint64_t address)
{
    for (size_t i = hc_intervals_up_to(intervals, address); i > 0; i--) {
        const struct hc_interval *interval = hc_interval_at(intervals, i - 1);
        if (interval->reach <= address)
            break;
        if (interval->end > address)
            return interval;
    }
    return NULL;
}
