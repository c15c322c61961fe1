#include "collector/sources/last_stack.h"

struct named_frame {
    struct hc_frame frame;
    const struct hc_node *node;
};

void hc_last_stack_init(struct hc_last_stack *last)
{
    *last = (struct hc_last_stack){.outermost_first =
                                       g_array_new(FALSE, FALSE, sizeof(struct named_frame))};
}

void hc_last_stack_clear(struct hc_last_stack *last)
{
    g_array_unref(last->outermost_first);
}

void hc_last_stack_forget(struct hc_last_stack *last)
{
    last->code = NULL;
}

size_t hc_last_stack_match(struct hc_last_stack *last, const struct hc_code_map *code,
                           enum hc_stack_end end, const struct hc_frame *innermost_first,
                           size_t depth, const struct hc_node **node)
{
    const struct named_frame *known = (const void *)last->outermost_first->data;
    size_t most =
        code == last->code && end == last->end ? MIN(depth, last->outermost_first->len) : 0;
    size_t shared = 0;

    while (shared < most && memcmp(&known[shared].frame, &innermost_first[depth - 1 - shared],
                                   sizeof(struct hc_frame)) == 0)
        shared++;
    *node = shared > 0 ? known[shared - 1].node : NULL;
    last->code = code;
    last->end = end;
    g_array_set_size(last->outermost_first, shared);
    return shared;
}

void hc_last_stack_add(struct hc_last_stack *last, size_t callers, const struct hc_frame *frame,
                       const struct hc_node *node)
{
    if (callers == last->outermost_first->len)
        g_array_append_vals(last->outermost_first, &(struct named_frame){*frame, node}, 1);
}
