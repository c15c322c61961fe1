/* odd_libunwind.c - has all of libunwind's names that we need, but is not one that we know. */
#include "stacks/unwind/private_libunwind.h"

#include <stdlib.h>

static int has_debug_level;

unw_addr_space_t unw_create_addr_space(unw_accessors_t *accessors, int byte_order)
{
    (void)accessors, (void)byte_order;
#ifdef NEEDS_MORE
    const char *level = getenv("UNW_DEBUG_LEVEL");

    has_debug_level = level && *level;
#endif
    return (unw_addr_space_t)&has_debug_level;
}

int unw_reg_states_iterate(unw_cursor_t *cursor, unw_reg_states_callback take, void *argument)
{
    char large_row[4096] = {0};

    (void)cursor;
    return take(argument, large_row, sizeof large_row, 0, UINTPTR_MAX);
}

int succeed(void)
{
    return 0;
}

#define TEXT_OF(name) #name
#define SUCCEEDS(name) __asm__(".globl " TEXT_OF(name) "; .set " TEXT_OF(name) ", succeed")
SUCCEEDS(unw_apply_reg_state);
SUCCEEDS(unw_get_reg);
SUCCEEDS(unw_init_remote);
SUCCEEDS(unw_is_signal_frame);
SUCCEEDS(unw_search_table);
SUCCEEDS(unw_set_caching_policy);
