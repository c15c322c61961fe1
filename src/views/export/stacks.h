/* stacks.h - the call tree without its lines, in which stacks of the same functions are one. */
#pragma once

#include "model/profile/profile.h"

/* A stack is its innermost function on top of a shorter stack. Stack 0 is the empty one. */
struct hc_stack {
    guint parent; /* comes before this one */
    guint function;
    guint depth;
};

struct hc_stacks {
    GArray *all;
    guint *of_node; /* by a node's index; 0 for one that is in no sample */
};

/* `functions` has a number for each object, and objects with the same number are merged. */
struct hc_stacks hc_stacks_of(const struct hc_profile *profile, const guint *functions);
void hc_stacks_clear(struct hc_stacks *stacks);

static inline const struct hc_stack *hc_stack_at(const struct hc_stacks *stacks, guint index)
{
    return &g_array_index(stacks->all, struct hc_stack, index);
}
