/* spans.h - finds which of many address ranges, perhaps nested, holds an address. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct hc_span {
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* the greatest end so far, which tells a backward search when to stop */
    size_t owner;   /* the caller's number for it */
};

/* An array of struct hc_span: add them all, sort once, then search. */
GArray *hc_spans_new(void);
void hc_spans_add(GArray *spans, uint64_t start, uint64_t end, size_t owner);
void hc_spans_sort(GArray *spans);

/* How many start at or before `address`. */
size_t hc_spans_up_to(const GArray *spans, uint64_t address);

/* Of those that hold `address`, the last to start, then the highest owner; or NULL. */
const struct hc_span *hc_spans_find(const GArray *spans, uint64_t address);

static inline struct hc_span *hc_span_at(const GArray *spans, size_t index)
{
    return &g_array_index(spans, struct hc_span, index);
}
