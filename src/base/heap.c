#include "base/heap.h"

#include <stdbool.h>
#include <stddef.h>

static bool comes_before(const struct hc_heap_node *a, const struct hc_heap_node *b)
{
    return a->priority != b->priority ? a->priority > b->priority : a->arrival < b->arrival;
}

/* Makes one tree of two, either of which may be NULL. A root's own links mean nothing. */
static struct hc_heap_node *join(struct hc_heap_node *a, struct hc_heap_node *b)
{
    if (!a || !b)
        return a ? a : b;

    struct hc_heap_node *parent = comes_before(a, b) ? a : b;
    struct hc_heap_node *child = parent == a ? b : a;
    child->previous = parent;
    child->next = parent->child;
    if (child->next)
        child->next->previous = child;
    parent->child = child;
    return parent;
}

/* In pairs, and then from the last pair back: that is what keeps later removals cheap. */
static struct hc_heap_node *join_siblings(struct hc_heap_node *sibling)
{
    struct hc_heap_node *pairs = NULL;
    struct hc_heap_node *root = NULL;

    while (sibling) {
        struct hc_heap_node *rest = sibling->next ? sibling->next->next : NULL;
        struct hc_heap_node *pair = join(sibling, sibling->next);

        pair->next = pairs;
        pairs = pair;
        sibling = rest;
    }
    while (pairs) {
        struct hc_heap_node *rest = pairs->next;

        root = join(root, pairs);
        pairs = rest;
    }
    return root;
}

/* Takes the node out, with all that is below it. */
static void cut(struct hc_heap *heap, struct hc_heap_node *node)
{
    if (node == heap->first) {
        heap->first = NULL;
        return;
    }
    if (node->previous->child == node)
        node->previous->child = node->next;
    else
        node->previous->next = node->next;
    if (node->next)
        node->next->previous = node->previous;
}

void hc_heap_add(struct hc_heap *heap, struct hc_heap_node *node, double priority)
{
    *node = (struct hc_heap_node){.priority = priority, .arrival = heap->arrivals++};
    heap->first = join(heap->first, node);
}

void hc_heap_raise(struct hc_heap *heap, struct hc_heap_node *node, double priority)
{
    if (priority <= node->priority)
        return;
    cut(heap, node);
    node->priority = priority;
    heap->first = join(heap->first, node);
}

void hc_heap_remove(struct hc_heap *heap, struct hc_heap_node *node)
{
    cut(heap, node);
    heap->first = join(heap->first, join_siblings(node->child));
}
