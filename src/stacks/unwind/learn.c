#include "stacks/unwind/learn.h"

#include "base/prefetch.h"
#include "stacks/arch/arch.h"
#include "stacks/unwind/debug_frame.h"
#include "stacks/unwind/failure.h"
#include "stacks/unwind/file_sections.h"
#include "stacks/unwind/go_rules.h"
#include "stacks/unwind/infer.h"
#include "stacks/unwind/made_up_thread.h"
#include "stacks/unwind/private_libunwind.h"
#include "stacks/unwind/row.h"
#include "stacks/unwind/symbol_range.h"

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>

struct lesson {
    struct hc_made_up_thread thread;
    struct hc_unwind_row row; /* of the unwind table, for the thread's address */
    bool has_row;
    bool has_odd_row; /* of a size that we do not know */
    int spare_register;
    struct hc_rule *rule;
};

enum readiness { UNPREPARED, PREPARING, READY, FAILED };

/* Its store of READY publishes all that the set-up wrote, libunwind's own data included. */
static _Atomic enum readiness readiness;
static int failure; /* published by FAILED */

static bool encode_cfa(const struct hc_made_up_thread *thread, struct hc_term cfa,
                       struct hc_rule *rule)
{
    if (cfa.symbol >= HC_FIRST_LOAD) {
        if (!hc_fits_in_words(cfa.offset, HC_CFA_WORDS_BITS))
            return false;
        rule->cfa_is_stored = true;
        rule->cfa_words = cfa.offset / (int64_t)sizeof(uintptr_t);
        cfa = thread->loads[cfa.symbol - HC_FIRST_LOAD];
    }
    if (cfa.is_indexed && hc_base_of(cfa.index) <= 0)
        return false;
    rule->cfa_index = cfa.is_indexed ? hc_base_of(cfa.index) : 0;
    rule->cfa_base = hc_base_of(cfa.symbol);
    rule->cfa_offset = (int32_t)cfa.offset;
    return hc_base_of(cfa.symbol) >= 0 && rule->cfa_offset == cfa.offset;
}

static struct hc_source encode_source(const struct hc_made_up_thread *thread, unw_cursor_t *cursor,
                                      int number, struct hc_term cfa)
{
    const struct hc_source lost = {.base = HC_BASE_ZERO};
    unw_word_t value = 0;

    if (hc_libunwind.unw_get_reg(cursor, number, &value) < 0)
        return lost;

    struct hc_term term = hc_term_of(thread, value);
    bool is_stored = term.symbol >= HC_FIRST_LOAD && term.offset == 0;
    if (is_stored)
        term = thread->loads[term.symbol - HC_FIRST_LOAD];

    int base = hc_base_of(term.symbol);
    if (term.symbol == cfa.symbol &&
        hc_fits_in_words(term.offset - cfa.offset, HC_SOURCE_WORDS_BITS)) {
        base = HC_BASE_CFA;
        term.offset -= cfa.offset;
    }
    return term.is_indexed ? lost : hc_source_at(base, is_stored, term.offset);
}

/*
 * A saved link register lies within its frame. glibc's lazy binding puts it above the CFA instead,
 * because its unwind data leaves out what the PLT pushed.
 */
static int64_t bytes_left_out(struct hc_source link)
{
    bool is_above = link.is_stored && link.base == HC_BASE_CFA && link.words >= 0;

    return is_above ? (link.words + 1) * (int64_t)sizeof(uintptr_t) : 0;
}

/* Rows come in order of address, and an error ends them. */
static int keep_row(void *argument, void *row, size_t size, unw_word_t start, unw_word_t end)
{
    struct lesson *lesson = argument;

    if (end <= lesson->thread.address)
        return 0;
    lesson->has_odd_row = size != sizeof lesson->row;
    lesson->has_row = start <= lesson->thread.address && !lesson->has_odd_row;
    if (lesson->has_row)
        memcpy(&lesson->row, row, size);
    return -UNW_ESTOPUNWIND;
}

/* Unwind data that is written by hand can be wrong, and some of it plainly so. */
static bool is_below_stack_pointer(struct hc_term cfa)
{
    return cfa.symbol == HC_STACK_POINTER && cfa.offset < 0;
}

static enum hc_rule_kind step_once(struct lesson *lesson, struct hc_rule *rule)
{
    struct hc_made_up_thread *thread = &lesson->thread;
    unw_cursor_t cursor;
    unw_word_t value = 0;

    if (!hc_made_up_thread_open(thread, &cursor))
        return HC_RULE_UNKNOWN;
    hc_libunwind.unw_reg_states_iterate(&cursor, keep_row, lesson);
    if (!lesson->has_row || !hc_unwind_row_is_safe(thread->module, &lesson->row))
        return HC_RULE_UNKNOWN;

    int stepped = hc_libunwind.unw_apply_reg_state(&cursor, &lesson->row);
    if (stepped == 0)
        return HC_RULE_OUTERMOST;
    if (stepped < 0 || hc_libunwind.unw_get_reg(&cursor, UNW_REG_SP, &value) < 0)
        return HC_RULE_UNKNOWN;

    struct hc_term cfa = hc_term_of(thread, value);
    if (HC_HAS_LINK_REGISTER)
        cfa.offset += bytes_left_out(encode_source(thread, &cursor, UNW_REG_IP, cfa));
    rule->return_address = encode_source(thread, &cursor, UNW_REG_IP, cfa);
    rule->frame_pointer = encode_source(thread, &cursor, HC_FRAME_POINTER, cfa);
    rule->spare_register = encode_source(thread, &cursor, lesson->spare_register, cfa);
    if (!encode_cfa(thread, cfa, rule) || is_below_stack_pointer(cfa) ||
        rule->return_address.base == HC_BASE_ZERO)
        return HC_RULE_UNKNOWN;
    return hc_libunwind.unw_is_signal_frame(&cursor) > 0 ? HC_RULE_SIGNAL : HC_RULE_CALL;
}

/* Some kernels give it unwind data that skips the interrupted function; guess.c does better. */
static bool is_signal_return(const struct hc_mapped_module *module, uintptr_t address)
{
    uintptr_t code = (address + 1) / HC_CODE_BYTES * HC_CODE_BYTES;

    return hc_module_segment(module, code) &&
           hc_module_segment(module, code + 2 * HC_CODE_BYTES - 1) &&
           hc_is_signal_return((const void *)code);
}

static bool is_pushed(struct hc_source source)
{
    return source.is_stored && source.base == HC_BASE_CFA && source.words < 0 &&
           source.words >= -HC_PLAIN_WORDS;
}

static bool is_kept_or_pushed(struct hc_source source, enum hc_base itself)
{
    return is_pushed(source) || (!source.is_stored && source.base == itself && source.words == 0);
}

static bool is_plain(const struct hc_rule *rule)
{
    return rule->kind == HC_RULE_CALL && !rule->cfa_is_stored &&
           (rule->cfa_base == HC_BASE_STACK_POINTER || rule->cfa_base == HC_BASE_FRAME_POINTER) &&
           is_pushed(rule->return_address) &&
           is_kept_or_pushed(rule->frame_pointer, HC_BASE_FRAME_POINTER) &&
           is_kept_or_pushed(rule->spare_register, HC_BASE_SPARE_REGISTER);
}

static void learn(void *argument)
{
    struct lesson *lesson = argument;

    lesson->rule->kind = step_once(lesson, lesson->rule);
    lesson->rule->is_plain = is_plain(lesson->rule);
}

/* A libunwind whose rows or needs are not those that we know fails on a function's entry. */
static void set_up_and_try_out(void *error)
{
    struct hc_mapped_module libc;
    struct hc_rule rule = {0};
    struct lesson lesson = {.thread = {.module = &libc, .address = (uintptr_t)__errno_location},
                            .spare_register = HC_SPARE_REGISTER,
                            .rule = &rule};

    if (!hc_made_up_threads_init() || !hc_module_find(lesson.thread.address, &libc) ||
        !hc_has_search_table(&libc))
        return;
    learn(&lesson);
    if (lesson.has_odd_row || (lesson.has_row && !hc_unwind_row_is_of_entry(&lesson.row)))
        *(int *)error = HC_UNKNOWN_LIBUNWIND_LAYOUT;
    else if (rule.kind == HC_RULE_CALL && rule.cfa_base == HC_BASE_STACK_POINTER)
        *(int *)error = 0;
}

static int set_up(void)
{
    int error = hc_libunwind_link();

    if (error)
        return error;
    error = ELIBBAD;
    hc_libunwind_try(set_up_and_try_out, &error);
    return error;
}

bool hc_learner_prepare(void)
{
    enum readiness unprepared = UNPREPARED;

    if (readiness == UNPREPARED &&
        atomic_compare_exchange_strong(&readiness, &unprepared, PREPARING)) {
        int saved_errno = errno;

        failure = set_up();
        readiness = failure ? FAILED : READY;
        errno = saved_errno;
    }
    return readiness == READY;
}

HC_HOT int hc_learner_failure(void)
{
    return readiness == FAILED ? failure : 0;
}

static void set_range(struct hc_rule *rule, uintptr_t address, struct hc_range range)
{
    if (address - range.start < range.size && range.size < 1 << HC_RANGE_SIZE_BITS) {
        rule->offset = address - range.start;
        rule->size = range.size;
    }
}

/* Not inlined, so that libunwind's needs of the stack and a dry run's do not add up. */
__attribute__((noinline)) static bool ask_libunwind(const struct hc_mapped_module *module,
                                                    struct hc_question question,
                                                    struct hc_rule *rule)
{
    if (!hc_learner_prepare())
        return readiness == FAILED;

    struct lesson lesson = {.thread = {.module = module, .address = question.address},
                            .spare_register = question.spare_register,
                            .rule = rule};
    bool is_final = hc_libunwind_try(learn, &lesson);
    uintptr_t start = lesson.thread.range_start;

    set_range(rule, question.address, (struct hc_range){start, lesson.thread.range_end - start});
    return is_final;
}

/* Go's does not tell of the frame pointer, which is all that leads across its stacks. */
__attribute__((noinline)) static bool ask_with_debug_frame(const struct hc_mapped_module *module,
                                                           struct hc_question question,
                                                           struct hc_rule *rule)
{
    struct hc_debug_frame_copy copy;

    return hc_module_is_go(module) || !hc_debug_frame_copy(module, question.address, &copy) ||
           ask_libunwind(&copy.module, question, rule);
}

bool hc_learn_rule(const struct hc_mapped_module *module, struct hc_question question,
                   struct hc_rule *rule)
{
    const struct hc_go_table *go_table = hc_file_sections_of(module).go_table;
    uintptr_t address = question.address;

    *rule = (struct hc_rule){.module = module->stamp, .kind = HC_RULE_UNKNOWN};
    if (go_table && hc_go_rule(go_table, address - module->bias, rule))
        return true;
    if (HC_HAS_LINK_REGISTER && is_signal_return(module, address))
        return true;
    if (hc_has_search_table(module) && !ask_libunwind(module, question, rule))
        return false;
    if (rule->size == 0 && !ask_with_debug_frame(module, question, rule))
        return false;
    if (hc_learner_failure())
        return true;
    if (rule->size == 0)
        set_range(rule, address, hc_symbol_range(module, address));
    if (question.is_in_call && rule->kind != HC_RULE_SIGNAL &&
        hc_is_planted_return(module, address + 1)) {
        rule->kind = HC_RULE_OUTERMOST;
        rule->is_inferred = true;
        rule->is_plain = false;
    } else if (rule->kind == HC_RULE_UNKNOWN) {
        hc_infer_rule(module, question, rule);
    }
    return true;
}
