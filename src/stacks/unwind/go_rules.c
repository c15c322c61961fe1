#include "stacks/unwind/go_rules.h"

#include <string.h>

enum { WORD = sizeof(uintptr_t) };

/* The runtime's own work starts in these, on a stack of the thread's and not a goroutine's. */
static const char *const system_stack_roots[] = {"runtime.systemstack", "runtime.mcall",
                                                 "runtime.morestack", NULL};

/* A signal's handler makes it seem that the interrupted instruction called these. */
static const char *const injected_calls[] = {"runtime.asyncPreempt", "runtime.sigpanic0",
                                             "runtime.sigpanic", NULL};

/* These call C or the vDSO on the thread's own stack. The frame pointer stays on the goroutine's.
 */
static const char *const calls_out[] = {"runtime.asmcgocall", "runtime.nanotime1", "time.now",
                                        NULL};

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

/* Where the function has no frame, as older releases' asmcgocall(), its caller is left out. */
static void describe_call_out(struct hc_rule *rule)
{
    describe_call(rule, WORD);
    rule->cfa_base = HC_BASE_FRAME_POINTER;
    rule->leaves_stack = true;
}

static bool is_among(const char *const *names, const char *name)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static bool is_call_out(const struct hc_go_function *function)
{
    return !HC_HAS_LINK_REGISTER && function->changes_stack && is_among(calls_out, function->name);
}

static enum hc_rule_kind kind_of(const struct hc_go_function *function, int32_t frame_size)
{
    if (function->is_outermost || is_among(system_stack_roots, function->name))
        return HC_RULE_OUTERMOST;
    if (is_call_out(function))
        return HC_RULE_CALL;
    if (function->changes_stack || frame_size < 0 || frame_size > INT32_MAX - WORD)
        return HC_RULE_UNKNOWN;
    if (is_among(injected_calls, function->name))
        return HC_HAS_LINK_REGISTER ? HC_RULE_UNKNOWN : HC_RULE_SIGNAL;
    return HC_RULE_CALL;
}

bool hc_go_rule(const struct hc_go_table *table, uint64_t address, struct hc_rule *rule)
{
    struct hc_go_function function;

    if (!hc_go_table_find(table, address, &function))
        return false;

    uint64_t offset = address - function.start;
    int32_t frame_size = hc_go_table_value(table, function.record.frame_sizes, offset);
    *rule = (struct hc_rule){.module = rule->module, .kind = kind_of(&function, frame_size)};
    if (function.end - function.start < 1 << HC_RANGE_SIZE_BITS) {
        rule->offset = offset;
        rule->size = function.end - function.start;
    }
    if (is_call_out(&function))
        describe_call_out(rule);
    else if (rule->kind == HC_RULE_CALL || rule->kind == HC_RULE_SIGNAL)
        describe_call(rule, frame_size);
    return true;
}

static bool open_in_place(const struct hc_mapped_module *module, const uint64_t *words,
                          struct hc_go_table *table)
{
    uintptr_t start = words[HC_GO_TABLE_WORD];
    const ElfW(Phdr) *holder = hc_module_segment(module, start);

    return holder && hc_go_table_open(table, words, module->bias, (const void *)start,
                                      module->bias + holder->p_vaddr + holder->p_memsz - start);
}

bool hc_go_table_of_loaded(const struct hc_mapped_module *module, struct hc_go_table *table)
{
    for (int i = module->segment_count; i-- > 0;) {
        const ElfW(Phdr) *segment = &module->segments[i];
        const uint64_t *words = (const uint64_t *)((module->bias + segment->p_vaddr) / WORD * WORD);
        bool is_data = segment->p_type == PT_LOAD && segment->p_flags & PF_W;

        for (size_t at = 0; is_data && at + HC_GO_MODULE_WORDS <= segment->p_filesz / WORD; at++)
            if (hc_may_be_go_module(words + at) && open_in_place(module, words + at, table))
                return true;
    }
    return false;
}
