/* intervals.c - finds which of many address ranges, perhaps nested, holds an address. */
#include "collector/symbols/intervals.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

GArray *hc_intervals_new(size_t expected)
{
    return g_array_sized_new(FALSE, FALSE, sizeof(struct hc_interval), expected);
}

void hc_intervals_add(GArray *intervals, uint64_t start, uint64_t end, size_t owner)
{
    struct hc_interval interval = {.start = start, .end = end, .owner = owner};
    g_array_append_val(intervals, interval);
}

/* Those with the same digit at `shift` keep their order. */
static void sort_by_digit(const struct hc_interval *from, struct hc_interval *to, size_t count,
                          int shift)
{
    size_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].start >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[places[(from[i].start >> shift) % DIGITS]++] = from[i];
}

/* A radix sort: with g_array_sort(), sorting was half the cost of reading a symbol table. */
static void sort_by_start(struct hc_interval *all, size_t count)
{
    uint64_t varying_bits = 0;
    for (size_t i = 1; i < count; i++)
        varying_bits |= all[i].start ^ all[0].start;

    g_autofree struct hc_interval *spare = g_new(struct hc_interval, count);
    struct hc_interval *sorted = all;
    for (int shift = 0; varying_bits != 0; shift += DIGIT_BITS, varying_bits >>= DIGIT_BITS) {
        struct hc_interval *other = sorted == all ? spare : all;
        sort_by_digit(sorted, other, count, shift);
        sorted = other;
    }
    if (sorted != all)
        memcpy(all, sorted, count * sizeof *all);
}

void hc_intervals_sort(GArray *intervals)
{
    sort_by_start((struct hc_interval *)intervals->data, intervals->len);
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
