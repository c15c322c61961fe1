#include "stacks/unwind/made_up_thread.h"

#include "stacks/arch/arch.h"
#include "stacks/unwind/private_libunwind.h"

#include <stddef.h>

#define TAG_MARK 0x5a00000000000000
enum { SYMBOL_SHIFT = 40 };

/* Wrong unwind data can loop for ever. The largest real functions need a tenth of this. */
enum { MOST_READS = 400000 };

/* How libunwind's private account of a procedure's unwind data, dwarf_cie_info, begins. */
struct instructions {
    unw_word_t shared_start;
    unw_word_t shared_end;
    unw_word_t own_start;
    unw_word_t own_end;
};

static unw_addr_space_t made_up_space;

bool hc_has_search_table(const struct hc_mapped_module *module)
{
    const struct hc_search_table_head *table = module->unwind_table;
    const struct hc_search_table_head usual = HC_SEARCH_TABLE_HEAD;

    return hc_module_segment(module, (uintptr_t)table) &&
           memcmp(table, &usual, offsetof(struct hc_search_table_head, frames)) == 0;
}

static unw_word_t tag_for(int symbol)
{
    return TAG_MARK + ((unw_word_t)symbol << SYMBOL_SHIFT);
}

struct hc_term hc_term_of(const struct hc_made_up_thread *thread, unw_word_t value)
{
    unw_word_t symbol = (value - TAG_MARK + (1ULL << (SYMBOL_SHIFT - 1))) >> SYMBOL_SHIFT;

    if (symbol >= (unw_word_t)HC_FIRST_LOAD + thread->load_count)
        return (struct hc_term){.symbol = -1};
    return (struct hc_term){.symbol = (int)symbol,
                            .offset = (int64_t)(value - tag_for((int)symbol))};
}

/* Code with a frame of varying size may keep its CFA at the frame's end, as OpenSSL's does. */
static struct hc_term address_term_of(const struct hc_made_up_thread *thread, unw_word_t address)
{
    struct hc_term term = hc_term_of(thread, address);

    for (int index = 0; term.symbol < 0 && index < HC_PROGRAM_COUNTER; index++) {
        struct hc_term rest = hc_term_of(thread, address - tag_for(index) * sizeof address);

        if (rest.symbol == HC_STACK_POINTER)
            term = (struct hc_term){rest.symbol, rest.offset, true, index};
    }
    return term;
}

static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *procedure,
                          int need_unwind_info, void *argument)
{
    struct hc_made_up_thread *thread = argument;
    const struct hc_search_table_head *table = thread->module->unwind_table;
    unw_dyn_info_t search = {
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .end_ip = UINTPTR_MAX,
        .u.rti = {.segbase = (uintptr_t)table,
                  .table_data = (uintptr_t)(table + 1),
                  .table_len = table->count},
    };

    /* Not UNW_ENOINFO, which would set libunwind guessing. */
    if (address != thread->address ||
        hc_libunwind.unw_search_table(space, address, &search, procedure, need_unwind_info,
                                      argument) < 0)
        return -UNW_EINVAL;
    thread->range_start = procedure->start_ip;
    thread->range_end = procedure->end_ip;
    if (HC_HAS_SIGNED_RETURNS && need_unwind_info) {
        const struct instructions *found = procedure->unwind_info;

        thread->shared_instructions =
            hc_signing_filter_for(thread->module, found->shared_start, found->shared_end);
        thread->own_instructions =
            hc_signing_filter_for(thread->module, found->own_start, found->own_end);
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
    const struct hc_made_up_thread *thread = argument;

    (void)space;
    if (write || number < 0 || number >= HC_FIRST_LOAD)
        return -UNW_EBADREG;
    *value = number == HC_PROGRAM_COUNTER ? thread->address : tag_for(number);
    return 0;
}

static int read_no_float(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int write,
                         void *argument)
{
    (void)space, (void)number, (void)value, (void)write, (void)argument;
    return -UNW_EBADREG;
}

/* An aligned word that starts inside a segment ends inside its last page. */
__attribute__((no_sanitize("address"))) static unw_word_t
unwind_data_at(struct hc_made_up_thread *thread, unw_word_t address)
{
    unw_word_t word = *(const unw_word_t *)address;

    if (HC_HAS_SIGNED_RETURNS)
        word &= ~(hc_signing_bits(&thread->shared_instructions, address) |
                  hc_signing_bits(&thread->own_instructions, address));
    return word;
}

/* For an address outside the segment that was last read. */
static int read_elsewhere(struct hc_made_up_thread *thread, unw_word_t address, unw_word_t *value)
{
    struct hc_term source = address_term_of(thread, address);

    if (source.symbol >= 0 && thread->load_count < HC_MOST_LOADS) {
        thread->loads[thread->load_count] = source;
        *value = tag_for(HC_FIRST_LOAD + thread->load_count++);
        return 0;
    }

    const ElfW(Phdr) *segment = hc_module_segment(thread->module, address);
    if (!segment || address % sizeof *value != 0)
        return -UNW_EINVAL;
    thread->readable_start = thread->module->bias + segment->p_vaddr;
    thread->readable_size = segment->p_memsz;
    *value = unwind_data_at(thread, address);
    return 0;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                       void *argument)
{
    struct hc_made_up_thread *thread = argument;

    (void)space;
    if (write || ++thread->reads > MOST_READS)
        return -UNW_EINVAL;
    if (address - thread->readable_start >= thread->readable_size || address % sizeof *value != 0)
        return read_elsewhere(thread, address, value);
    *value = unwind_data_at(thread, address);
    return 0;
}

bool hc_made_up_threads_init(void)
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

bool hc_made_up_thread_open(struct hc_made_up_thread *thread, unw_cursor_t *cursor)
{
    return hc_libunwind.unw_init_remote(cursor, made_up_space, thread) >= 0;
}
