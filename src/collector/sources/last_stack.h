/* last_stack.h - the nodes of the last sample, as the next mostly has the same outer frames. */
#pragma once

#include "collector/naming/naming.h"

struct hc_last_stack {
    const struct hc_code_map *code;
    enum hc_stack_end end;
    GArray *outermost_first;
};

void hc_last_stack_init(struct hc_last_stack *last);
void hc_last_stack_clear(struct hc_last_stack *last);

/* For when a frame may have come to mean something else, or a node may be dropped. */
void hc_last_stack_forget(struct hc_last_stack *last);

/* Keeps the outer frames that it shares with these, and returns how many. Sets their node. */
size_t hc_last_stack_match(struct hc_last_stack *last, const struct hc_code_map *code,
                           enum hc_stack_end end, const struct hc_frame *innermost_first,
                           size_t depth, const struct hc_node **node);

/* Adds the next frame inwards, unless one has been left out before it. */
void hc_last_stack_add(struct hc_last_stack *last, size_t callers, const struct hc_frame *frame,
                       const struct hc_node *node);
