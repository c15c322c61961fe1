/* intervals.h - finds which of many address ranges, perhaps nested, holds an address. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct hc_interval {
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* the greatest end so far, which tells a backward search when to stop */
    size_t owner;   /* the caller's number for it */
};

/* An array of struct hc_interval: add them all, with rising owners; sort once; then search. */
GArray *hc_intervals_new(size_t expected);
void hc_intervals_add(GArray *intervals, uint64_t start, uint64_t end, size_t owner);
void hc_intervals_sort(GArray *intervals);

/* How many start at or before `address`. */
size_t hc_intervals_up_to(const GArray *intervals, uint64_t address);

/* Of those that hold `address`, the last to start, then the highest owner; or NULL. */
const struct hc_interval *hc_intervals_find(const GArray *intervals, uint64_t address);

static inline struct hc_interval *hc_interval_at(const GArray *intervals, size_t index)
{
    return &g_array_index(intervals, struct hc_interval, index);
}
