/* spans.c - finds which of many address ranges, perhaps nested, holds an address. */
#include "symbols/spans.h"

GArray *hc_spans_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct hc_span));
}

void hc_spans_add(GArray *spans, uint64_t start, uint64_t end, size_t owner)
{
    struct hc_span span = {.start = start, .end = end, .owner = owner};
    g_array_append_val(spans, span);
}

static int by_start_then_owner(const void *left, const void *right)
{
    const struct hc_span *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->owner > b->owner) - (a->owner < b->owner);
}

void hc_spans_sort(GArray *spans)
{
    g_array_sort(spans, by_start_then_owner);
    uint64_t reach = 0;
    for (size_t i = 0; i < spans->len; i++) {
        struct hc_span *span = hc_span_at(spans, i);
        reach = MAX(reach, span->end);
        span->reach = reach;
    }
}

size_t hc_spans_up_to(const GArray *spans, uint64_t address)
{
    size_t low = 0, high = spans->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (hc_span_at(spans, middle)->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct hc_span *hc_spans_find(const GArray *spans, uint64_t address)
{
    for (size_t i = hc_spans_up_to(spans, address); i > 0; i--) {
        const struct hc_span *span = hc_span_at(spans, i - 1);
        if (span->reach <= address)
            break;
        if (span->end > address)
            return span;
    }
    return NULL;
}
