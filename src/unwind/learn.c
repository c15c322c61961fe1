#include "unwind/learn.h"

#include "arch/arch.h"
#include "unwind/made_up_thread.h"
#include "unwind/private_libunwind.h"
#include "unwind/row.h"

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>

struct lesson {
    struct hc_made_up_thread thread;
    struct hc_row row; /* of the unwind table, for the thread's address */
    bool has_row;
    struct hc_rule *rule;
};

enum readiness { UNPREPARED, PREPARING, READY, FAILED };

/* Its store of READY publishes all that the set-up wrote, libunwind's own data included. */
static _Atomic enum readiness readiness;
static int failure; /* published by FAILED */

/* Returns -1 for a symbol that a walk cannot know. */
static int base_of(int symbol)
{
    switch (symbol) {
    case HC_STACK_POINTER:
        return HC_BASE_STACK_POINTER;
    case HC_FRAME_POINTER:
        return HC_BASE_FRAME_POINTER;
    case HC_SPARE_REGISTER:
        return HC_BASE_SPARE_REGISTER;
    default:
        return symbol >= 0 && symbol < HC_PROGRAM_COUNTER && symbol < HC_BASES - HC_BASE_OTHER
                   ? HC_BASE_OTHER + symbol
                   : -1;
    }
}

static bool fits_in_words(int64_t bytes, int bits)
{
    int64_t limit = (int64_t)sizeof(uintptr_t) << (bits - 1);

    return bytes % (int64_t)sizeof(uintptr_t) == 0 && bytes >= -limit && bytes < limit;
}

static bool encode_cfa(const struct hc_made_up_thread *thread, struct hc_term cfa,
                       struct hc_rule *rule)
{
    if (cfa.symbol >= HC_FIRST_LOAD) {
        if (!fits_in_words(cfa.offset, HC_CFA_WORDS_BITS))
            return false;
        rule->cfa_is_stored = true;
        rule->cfa_words = cfa.offset / (int64_t)sizeof(uintptr_t);
        cfa = thread->loads[cfa.symbol - HC_FIRST_LOAD];
    }
    rule->cfa_base = base_of(cfa.symbol);
    rule->cfa_offset = (int32_t)cfa.offset;
    return base_of(cfa.symbol) >= 0 && rule->cfa_offset == cfa.offset;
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

    int base = base_of(term.symbol);
    if (term.symbol == cfa.symbol &&
        fits_in_words(term.offset - cfa.offset, HC_SOURCE_WORDS_BITS)) {
        base = HC_BASE_CFA;
        term.offset -= cfa.offset;
    }
    if (base < 0 || !fits_in_words(term.offset, HC_SOURCE_WORDS_BITS))
        return lost;
    return (struct hc_source){base, is_stored, term.offset / (int64_t)sizeof(uintptr_t)};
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
    lesson->has_row = start <= lesson->thread.address && size == sizeof lesson->row;
    if (lesson->has_row)
        memcpy(&lesson->row, row, size);
    return -UNW_ESTOPUNWIND;
}

static enum hc_rule_kind step_once(struct lesson *lesson, struct hc_rule *rule)
{
    struct hc_made_up_thread *thread = &lesson->thread;
    unw_cursor_t cursor;
    unw_word_t value = 0;

    if (!hc_made_up_thread_open(thread, &cursor))
        return HC_RULE_UNKNOWN;
    hc_libunwind.unw_reg_states_iterate(&cursor, keep_row, lesson);
    if (!lesson->has_row || !hc_row_is_safe(thread->module, &lesson->row))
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
    rule->spare_register = encode_source(thread, &cursor, HC_SPARE_REGISTER, cfa);
    if (!encode_cfa(thread, cfa, rule) || rule->return_address.base == HC_BASE_ZERO)
        return HC_RULE_UNKNOWN;
    return hc_libunwind.unw_is_signal_frame(&cursor) > 0 ? HC_RULE_SIGNAL : HC_RULE_CALL;
}

/* Some kernels give it unwind data that skips the interrupted function; guess.c does better. */
static bool is_signal_return(const struct hc_module *module, uintptr_t address)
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
static void set_up_and_try_out(void *works)
{
    struct hc_module libc;
    struct hc_rule rule = {0};
    struct lesson lesson = {.thread = {.module = &libc, .address = (uintptr_t)__errno_location},
                            .rule = &rule};

    if (!hc_made_up_threads_init() || !hc_module_find(lesson.thread.address, &libc) ||
        !hc_has_search_table(&libc))
        return;
    learn(&lesson);
    *(bool *)works = rule.kind == HC_RULE_CALL && rule.cfa_base == HC_BASE_STACK_POINTER;
}

static int set_up(void)
{
    bool works = false;
    int error = hc_libunwind_link();

    if (error)
        return error;
    hc_libunwind_try(set_up_and_try_out, &works);
    return works ? 0 : ELIBBAD;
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

int hc_learner_failure(void)
{
    return readiness == FAILED ? failure : 0;
}

bool hc_learn_rule(const struct hc_module *module, uintptr_t address, struct hc_rule *rule)
{
    struct lesson lesson = {.thread = {.module = module, .address = address}, .rule = rule};

    *rule = (struct hc_rule){.module = module->stamp, .kind = HC_RULE_UNKNOWN};
    if (!hc_has_search_table(module) || (HC_HAS_LINK_REGISTER && is_signal_return(module, address)))
        return true;
    if (!hc_learner_prepare())
        return readiness == FAILED;

    bool is_final = hc_libunwind_try(learn, &lesson);
    size_t size = lesson.thread.range_end - lesson.thread.range_start;
    if (size != 0 && size <= UINT32_MAX) {
        rule->offset = address - lesson.thread.range_start;
        rule->size = size;
    }
    return is_final;
}
