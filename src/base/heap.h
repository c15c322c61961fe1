/*
 * heap.h - a priority queue that is linked through its members, so it owns no memory.
 *
 * It is a pairing heap: adding and raising take constant time, and removing takes logarithmic time
 * on average. Every function may run in a handler; the user lets one call in at a time.
 */
#pragma once

#include <stdint.h>

struct hc_heap_node {
    double priority;
    uint64_t arrival; /* of equal priorities, the earlier comes first */
    struct hc_heap_node *child;
    struct hc_heap_node *next;
    struct hc_heap_node *previous; /* the parent, for a first child */
};

/* All zero is empty. */
struct hc_heap {
    struct hc_heap_node *first;
    uint64_t arrivals;
};

void hc_heap_add(struct hc_heap *heap, struct hc_heap_node *node, double priority);

/* Does nothing unless `priority` is higher than the member's. */
void hc_heap_raise(struct hc_heap *heap, struct hc_heap_node *node, double priority);

void hc_heap_remove(struct hc_heap *heap, struct hc_heap_node *node);
