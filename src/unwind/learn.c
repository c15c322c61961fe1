#include "unwind/learn.h"

#include "arch/arch.h"
#include "unwind/private_libunwind.h"
#include "unwind/row.h"
#include "unwind/signing.h"

#include <dwarf.h>
#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>

/*
 * A tag is an address that no process can have. It names a symbol, and survives having an offset
 * added. The symbols below FIRST_LOAD are registers; the rest are the words loaded so far.
 */
#define TAG_MARK 0x5a00000000000000
enum { SYMBOL_SHIFT = 40, FIRST_LOAD = 128, MOST_LOADS = 16 };

/* Wrong unwind data can loop for ever. The largest real functions need a tenth of this. */
enum { MOST_READS = 400000 };

struct term {
    int symbol; /* -1 for a value that is no tag */
    int64_t offset;
};

struct lesson {
    const struct hc_module *module;
    uintptr_t address;
    struct hc_rule *rule;
    uintptr_t readable_start; /* the segment that was last read */
    size_t readable_size;
    int reads;
    struct term loads[MOST_LOADS]; /* where each came from */
    int load_count;
    uintptr_t range_start;
    uintptr_t range_end;
    struct hc_row row;
    bool has_row;
    struct hc_signing_filter shared_instructions; /* the CIE's */
    struct hc_signing_filter own_instructions;    /* the FDE's */
};

/* How libunwind's account of a procedure's unwind data begins. */
struct instructions {
    unw_word_t shared_start;
    unw_word_t shared_end;
    unw_word_t own_start;
    unw_word_t own_end;
};

/* The head of .eh_frame_hdr in the one encoding that linkers write. */
struct unwind_table {
    uint8_t version;
    uint8_t frames_encoding;
    uint8_t count_encoding;
    uint8_t entry_encoding;
    int32_t frames;
    uint32_t count;
};

enum readiness { UNPREPARED, PREPARING, READY, FAILED };

/* Its store of READY publishes the space, and all of libunwind's own data. */
static _Atomic enum readiness readiness;
static unw_addr_space_t made_up_space;
static int failure; /* published by FAILED */

static unw_word_t tag_for(int symbol)
{
    return TAG_MARK + ((unw_word_t)symbol << SYMBOL_SHIFT);
}

static struct term term_of(const struct lesson *lesson, unw_word_t value)
{
    unw_word_t symbol = (value - TAG_MARK + (1ULL << (SYMBOL_SHIFT - 1))) >> SYMBOL_SHIFT;

    if (symbol >= (unw_word_t)FIRST_LOAD + lesson->load_count)
        return (struct term){.symbol = -1};
    return (struct term){(int)symbol, (int64_t)(value - tag_for((int)symbol))};
}

static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *procedure,
                          int need_unwind_info, void *argument)
{
    struct lesson *lesson = argument;
    const struct unwind_table *table = lesson->module->unwind_table;
    unw_dyn_info_t search = {
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .end_ip = UINTPTR_MAX,
        .u.rti = {.segbase = (uintptr_t)table,
                  .table_data = (uintptr_t)(table + 1),
                  .table_len = table->count},
    };

    /* Not UNW_ENOINFO, which would set libunwind guessing. */
    if (address != lesson->address ||
        hc_libunwind.unw_search_table(space, address, &search, procedure, need_unwind_info,
                                      argument) < 0)
        return -UNW_EINVAL;
    lesson->range_start = procedure->start_ip;
    lesson->range_end = procedure->end_ip;
    if (HC_HAS_SIGNED_RETURNS && need_unwind_info) {
        const struct instructions *found = procedure->unwind_info;

        lesson->shared_instructions =
            hc_signing_filter_for(lesson->module, found->shared_start, found->shared_end);
        lesson->own_instructions =
            hc_signing_filter_for(lesson->module, found->own_start, found->own_end);
    }
    return 0;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *procedure, void *argument)
{
    (void)space, (void)procedure, (void)argument;
}

static int find_no_dynamic_code(unw_addr_space_t space, unw_word_t *list, void *argument)
{
    (void)space, (void)list, (void)argument;
    return -UNW_ENOINFO;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                         void *argument)
{
    const struct lesson *lesson = argument;

    (void)space;
    if (write || number < 0 || number >= FIRST_LOAD)
        return -UNW_EBADREG;
    *value = number == HC_PROGRAM_COUNTER ? lesson->address : tag_for(number);
    return 0;
}

static int read_no_float(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int write,
                         void *argument)
{
    (void)space, (void)number, (void)value, (void)write, (void)argument;
    return -UNW_EBADREG;
}

/* An aligned word that starts inside a segment ends inside its last page. */
__attribute__((no_sanitize("address"))) static unw_word_t unwind_data_at(struct lesson *lesson,
                                                                         unw_word_t address)
{
    unw_word_t word = *(const unw_word_t *)address;

    if (HC_HAS_SIGNED_RETURNS)
        word &= ~(hc_signing_bits(&lesson->shared_instructions, address) |
                  hc_signing_bits(&lesson->own_instructions, address));
    return word;
}

/* For an address outside the segment that was last read. */
static int read_elsewhere(struct lesson *lesson, unw_word_t address, unw_word_t *value)
{
    struct term source = term_of(lesson, address);

    if (source.symbol >= 0 && lesson->load_count < MOST_LOADS) {
        lesson->loads[lesson->load_count] = source;
        *value = tag_for(FIRST_LOAD + lesson->load_count++);
        return 0;
    }

    const ElfW(Phdr) *segment = hc_module_segment(lesson->module, address);
    if (!segment || address % sizeof *value != 0)
        return -UNW_EINVAL;
    lesson->readable_start = lesson->module->bias + segment->p_vaddr;
    lesson->readable_size = segment->p_memsz;
    *value = unwind_data_at(lesson, address);
    return 0;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                       void *argument)
{
    struct lesson *lesson = argument;

    (void)space;
    if (write || ++lesson->reads > MOST_READS)
        return -UNW_EINVAL;
    if (address - lesson->readable_start >= lesson->readable_size || address % sizeof *value != 0)
        return read_elsewhere(lesson, address, value);
    *value = unwind_data_at(lesson, address);
    return 0;
}

static bool make_up_space(void)
{
    unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .put_unwind_info = release_procedure,
        .get_dyn_info_list_addr = find_no_dynamic_code,
        .access_mem = read_memory,
        .access_reg = read_register,
        .access_fpreg = read_no_float,
    };

    made_up_space = hc_libunwind.unw_create_addr_space(&accessors, 0);
    return made_up_space && hc_libunwind.unw_set_caching_policy(made_up_space, UNW_CACHE_NONE) == 0;
}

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

static bool encode_cfa(const struct lesson *lesson, struct term cfa, struct hc_rule *rule)
{
    if (cfa.symbol >= FIRST_LOAD) {
        if (!fits_in_words(cfa.offset, HC_CFA_WORDS_BITS))
            return false;
        rule->cfa_is_stored = true;
        rule->cfa_words = cfa.offset / (int64_t)sizeof(uintptr_t);
        cfa = lesson->loads[cfa.symbol - FIRST_LOAD];
    }
    rule->cfa_base = base_of(cfa.symbol);
    rule->cfa_offset = (int32_t)cfa.offset;
    return base_of(cfa.symbol) >= 0 && rule->cfa_offset == cfa.offset;
}

static struct hc_source encode_source(const struct lesson *lesson, unw_cursor_t *cursor, int number,
                                      struct term cfa)
{
    const struct hc_source lost = {.base = HC_BASE_ZERO};
    unw_word_t value = 0;

    if (hc_libunwind.unw_get_reg(cursor, number, &value) < 0)
        return lost;

    struct term term = term_of(lesson, value);
    bool is_stored = term.symbol >= FIRST_LOAD && term.offset == 0;
    if (is_stored)
        term = lesson->loads[term.symbol - FIRST_LOAD];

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

/* Rows come in order of address, and an error ends them. */
static int keep_row(void *argument, void *row, size_t size, unw_word_t start, unw_word_t end)
{
    struct lesson *lesson = argument;

    if (end <= lesson->address)
        return 0;
    lesson->has_row = start <= lesson->address && size == sizeof lesson->row;
    if (lesson->has_row)
        memcpy(&lesson->row, row, size);
    return -UNW_ESTOPUNWIND;
}

static enum hc_rule_kind step_once(struct lesson *lesson, struct hc_rule *rule)
{
    unw_cursor_t cursor;
    unw_word_t value = 0;

    if (hc_libunwind.unw_init_remote(&cursor, made_up_space, lesson) < 0)
        return HC_RULE_UNKNOWN;
    hc_libunwind.unw_reg_states_iterate(&cursor, keep_row, lesson);
    if (!lesson->has_row || !hc_row_is_safe(lesson->module, &lesson->row))
        return HC_RULE_UNKNOWN;

    int stepped = hc_libunwind.unw_apply_reg_state(&cursor, &lesson->row);
    if (stepped == 0)
        return HC_RULE_OUTERMOST;
    if (stepped < 0 || hc_libunwind.unw_get_reg(&cursor, UNW_REG_SP, &value) < 0)
        return HC_RULE_UNKNOWN;

    struct term cfa = term_of(lesson, value);
    rule->return_address = encode_source(lesson, &cursor, UNW_REG_IP, cfa);
    rule->frame_pointer = encode_source(lesson, &cursor, HC_FRAME_POINTER, cfa);
    rule->spare_register = encode_source(lesson, &cursor, HC_SPARE_REGISTER, cfa);
    if (!encode_cfa(lesson, cfa, rule) || rule->return_address.base == HC_BASE_ZERO)
        return HC_RULE_UNKNOWN;
    return hc_libunwind.unw_is_signal_frame(&cursor) > 0 ? HC_RULE_SIGNAL : HC_RULE_CALL;
}

static bool has_search_table(const struct hc_module *module)
{
    const struct unwind_table *table = module->unwind_table;

    return hc_module_segment(module, (uintptr_t)table) && table->version == 1 &&
           table->frames_encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4) &&
           table->count_encoding == DW_EH_PE_udata4 &&
           table->entry_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4);
}

/* Some kernels give this code unwind data, which skips the interrupted function. */
static bool is_signal_return(const struct hc_module *module, uintptr_t address)
{
    uintptr_t code = (address + 1) / HC_CODE_BYTES * HC_CODE_BYTES;

    return HC_HAS_LINK_REGISTER && hc_module_segment(module, code) &&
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
    struct lesson lesson = {.module = &libc, .address = (uintptr_t)__errno_location, .rule = &rule};

    if (!make_up_space() || !hc_module_find(lesson.address, &libc) || !has_search_table(&libc))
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
    struct lesson lesson = {.module = module, .address = address, .rule = rule};

    *rule = (struct hc_rule){.module = module->stamp, .kind = HC_RULE_UNKNOWN};
    if (!has_search_table(module) || is_signal_return(module, address))
        return true;
    if (!hc_learner_prepare())
        return readiness == FAILED;

    bool is_final = hc_libunwind_try(learn, &lesson);
    if (lesson.range_end && lesson.range_end - lesson.range_start <= UINT32_MAX) {
        rule->offset = address - lesson.range_start;
        rule->size = lesson.range_end - lesson.range_start;
    }
    return is_final;
}
