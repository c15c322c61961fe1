#include "collector/unwind/go_chain.h"

#include "stacks/unwind/file_sections.h"
#include "stacks/unwind/go_rules.h"

/* Returns false unless the code is Go's. */
static bool find_go_rule(struct hc_memory *memory, uint64_t address, struct hc_rule *rule)
{
    struct hc_mapped_module module;

    if (!memory->find_module(memory, address, &module))
        return false;

    const struct hc_go_table *table = hc_file_sections_of(&module).go_table;
    *rule = (struct hc_rule){.module = module.stamp};
    return table && hc_go_rule(table, address + module.shift - module.bias, rule);
}

/* Passes what the walk has had: C's frames, and the one that left the goroutine's stack. */
static size_t first_on_goroutine(struct hc_memory *memory, struct hc_call_chain chain)
{
    struct hc_rule rule;
    size_t i = 0;

    while (i < chain.count &&
           (!find_go_rule(memory, chain.addresses[i] - 1, &rule) || rule.leaves_stack))
        i++;
    return i;
}

/* Passes the frames of the walk, which the chain must agree with, or else all of the chain. */
static size_t first_beyond_walk(struct hc_call_chain chain, const struct hc_raw_stack *stack)
{
    size_t next = 0;

    for (int depth = 1; depth < stack->depth && next < chain.count; depth++) {
        if (chain.addresses[next] - 1 == stack->innermost_first[depth].address)
            next++;
        else if (depth > 1) /* the chain does lack the caller of a leaf that has no frame */
            return chain.count;
    }
    return next;
}

/* Where the chain has the caller of the walk's last frame; at its end if that is not known. */
static size_t first_new_frame(struct hc_memory *memory, struct hc_call_chain chain,
                              const struct hc_raw_stack *stack)
{
    struct hc_rule last;

    if (HC_HAS_LINK_REGISTER || stack->end != HC_STACK_BROKEN ||
        !find_go_rule(memory, stack->innermost_first[stack->depth - 1].address, &last))
        return chain.count;
    if (last.leaves_stack)
        return first_on_goroutine(memory, chain);

    bool has_frame = last.kind == HC_RULE_CALL && last.frame_pointer.is_stored;
    return has_frame ? first_beyond_walk(chain, stack) : chain.count;
}

void hc_extend_go_stack(struct hc_memory *memory, struct hc_call_chain chain,
                        struct hc_raw_stack *stack)
{
    int depth = stack->depth;
    struct hc_rule rule;

    for (size_t i = first_new_frame(memory, chain, stack);
         i < chain.count && depth < HC_MOST_FRAMES; i++) {
        uint64_t address = chain.addresses[i] - 1;

        if (!find_go_rule(memory, address, &rule))
            return;
        stack->stack_pointers[depth] = stack->stack_pointers[depth - 1];
        stack->innermost_first[depth++] =
            (struct hc_frame){address, rule.module, rule.offset, rule.size, HC_FRAME_NATIVE};
        if (rule.kind == HC_RULE_OUTERMOST) {
            stack->depth = depth;
            stack->end = HC_STACK_WHOLE;
            return;
        }
    }
}
