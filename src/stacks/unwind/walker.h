/* walker.h - the state of one walk, and its checked reads. Only for walk.c and guess.c. */
#pragma once

#include "base/readable.h"
#include "stacks/arch/arch.h"
#include "stacks/unwind/rule.h"

enum {
    WORD = sizeof(uintptr_t),
    SMALLEST_PAGE = 4096,
    LARGEST_FRAME = 256 << 20,
    REMEMBERED_MODULES = 8,
};

/*
 * The registers beyond the usual three. A caller's rule rarely needs one, so they are followed from
 * frame to frame only in a second walk, after the first has found that it does.
 */
struct followed_registers {
    uint64_t wanted; /* a bit for each base */
    uint64_t known;
    int depth; /* of the last frame that needs one */
    uintptr_t values[HC_BASES];
};

struct walk {
    uintptr_t bases[HC_BASE_OTHER]; /* indexed by enum hc_base */
    uintptr_t return_address;
    const ucontext_t *innermost; /* all registers of an interrupted frame; NULL in a caller */
    struct followed_registers *followed;
    uintptr_t trusted_low; /* from here, `trusted_size` bytes can be read with no probe */
    uintptr_t trusted_size;
    uintptr_t probed_page;
    bool is_frameless;   /* the innermost code is known to keep no frame pointer */
    uint32_t rule_place; /* where in the cache the last rule was */
    uint32_t checked_modules[REMEMBERED_MODULES]; /* stamps seen to be current during this walk */
};

static inline void start_from(struct walk *walk, const ucontext_t *context)
{
    walk->bases[HC_BASE_STACK_POINTER] = hc_context_register(context, HC_STACK_POINTER);
    walk->bases[HC_BASE_FRAME_POINTER] = hc_context_register(context, HC_FRAME_POINTER);
    walk->bases[HC_BASE_SPARE_REGISTER] = hc_context_register(context, HC_SPARE_REGISTER);
    walk->innermost = context;
}

static inline uintptr_t link_of(const ucontext_t *context)
{
    return HC_HAS_LINK_REGISTER ? hc_plain_address(hc_context_register(context, HC_LINK_REGISTER))
                                : 0;
}

static inline bool is_readable(struct walk *walk, uintptr_t address)
{
    uintptr_t page = address / SMALLEST_PAGE;

    if (page == 0 || address % WORD != 0)
        return false;
    if (page != walk->probed_page && !hc_word_is_readable(address))
        return false;
    walk->probed_page = page;
    return true;
}

__attribute__((no_sanitize("address", "undefined"))) static inline uintptr_t
word_at(uintptr_t address)
{
    return *(const uintptr_t *)address;
}

static inline bool is_trusted(const struct walk *walk, uintptr_t address)
{
    return __builtin_expect(address - walk->trusted_low < walk->trusted_size, true);
}

static inline bool load(struct walk *walk, uintptr_t *address_then_value)
{
    if (!is_trusted(walk, *address_then_value) && !is_readable(walk, *address_then_value))
        return false;
    *address_then_value = word_at(*address_then_value);
    return true;
}
