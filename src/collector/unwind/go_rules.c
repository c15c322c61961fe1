#include "collector/unwind/go_rules.h"

#include <glib.h>

enum { WORD = sizeof(uintptr_t) };

/* The runtime's own work starts in these, on a stack of the thread's and not a goroutine's. */
static const char *const system_stack_roots[] = {"runtime.systemstack", "runtime.mcall",
                                                 "runtime.morestack", NULL};

/* A signal's handler makes it seem that the interrupted instruction called these. */
static const char *const injected_calls[] = {"runtime.asyncPreempt", "runtime.sigpanic0",
                                             "runtime.sigpanic", NULL};

static void describe_call(struct hc_rule *rule, int32_t frame_size)
{
    const struct hc_source unchanged = {.base = HC_BASE_FRAME_POINTER};

    rule->cfa_base = HC_BASE_STACK_POINTER;
    rule->spare_register = (struct hc_source){.base = HC_BASE_ZERO};
    if (!HC_HAS_LINK_REGISTER) {
        rule->cfa_offset = frame_size + WORD;
        rule->return_address = hc_source_at(HC_BASE_CFA, true, -WORD);
        rule->frame_pointer = frame_size ? hc_source_at(HC_BASE_CFA, true, -2 * WORD) : unchanged;
    } else if (frame_size > 0) {
        rule->cfa_offset = frame_size;
        rule->return_address = hc_source_at(HC_BASE_STACK_POINTER, true, 0);
        /* Each frame saves it just below itself, and so points it there. */
        rule->frame_pointer = hc_source_at(HC_BASE_CFA, false, -WORD);
    } else {
        rule->return_address = hc_source_at(hc_base_of(HC_LINK_REGISTER), false, 0);
        rule->frame_pointer = unchanged;
    }
}

static enum hc_rule_kind kind_of(const char *name, struct hc_go_frame frame)
{
    if (frame.is_outermost || g_strv_contains(system_stack_roots, name))
        return HC_RULE_OUTERMOST;
    if (frame.changes_stack || frame.size > INT32_MAX - WORD)
        return HC_RULE_UNKNOWN;
    if (g_strv_contains(injected_calls, name))
        return HC_HAS_LINK_REGISTER ? HC_RULE_UNKNOWN : HC_RULE_SIGNAL;
    return HC_RULE_CALL;
}

bool hc_go_rule(const struct hc_go_table *table, uint64_t address, struct hc_rule *rule)
{
    struct hc_go_frame frame;
    const struct hc_native_function *function = &frame.function;

    if (!hc_go_table_frame(table, address, &frame))
        return false;
    *rule = (struct hc_rule){.kind = kind_of(function->name, frame)};
    if (function->end - function->start < 1 << HC_RANGE_SIZE_BITS) {
        rule->offset = address - function->start;
        rule->size = function->end - function->start;
    }
    if (rule->kind == HC_RULE_CALL || rule->kind == HC_RULE_SIGNAL)
        describe_call(rule, frame.size);
    return true;
}
