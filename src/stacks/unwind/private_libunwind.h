/*
 * private_libunwind.h - the calls that we make into our private copy of libunwind, and the few that
 * it may make back. Nothing else of libc is within its reach, so a step is safe in a handler.
 */
#pragma once

#include <libunwind.h>
#include <stdbool.h>

/* Exported but not declared by libunwind: finds an address's entry in a binary-search table. */
#define unw_search_table UNW_OBJ(dwarf_search_unwind_table)
int unw_search_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table,
                     unw_proc_info_t *procedure, int need_unwind_info, void *argument);

// clang-format off
#define HC_LIBUNWIND_CALLS(EACH) \
    EACH(unw_apply_reg_state) EACH(unw_create_addr_space) EACH(unw_get_reg) EACH(unw_init_remote) \
    EACH(unw_is_signal_frame) EACH(unw_reg_states_iterate) EACH(unw_search_table) \
    EACH(unw_set_caching_policy)
// clang-format on

#define HC_LIBUNWIND_POINTER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)

/* Filled by hc_libunwind_link(). */
extern struct hc_libunwind {
    HC_LIBUNWIND_CALLS(HC_LIBUNWIND_POINTER)
} hc_libunwind;

/* At start-up. Returns 0 or an errno value. */
int hc_libunwind_map(void);

/* Once, at any later time, in a handler too. Returns 0 or an errno value, the map's included. */
int hc_libunwind_link(void);

/*
 * Calls `work`, which uses libunwind. Each step holds the lock of libunwind's memory pool for a few
 * instructions. If the holder has been preempted, the work is given up and this returns false.
 * It is also given up, for good, where libunwind would abort, or calls what it was not given.
 */
bool hc_libunwind_try(void (*work)(void *), void *argument);

void hc_libunwind_after_fork(void);
