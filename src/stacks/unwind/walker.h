/* walker.h - the state of one walk, and its checked reads. Only for walk.c and guess.c. */
#pragma once

#include "base/readable.h"
#include "stacks/arch/arch.h"
#include "stacks/unwind/memory.h"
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
    struct hc_memory *memory;
    struct hc_stack_bounds bounds;
    uintptr_t bases[HC_BASE_OTHER]; /* indexed by enum hc_base */
    uintptr_t return_address;
    const ucontext_t *innermost; /* all registers of an interrupted frame; NULL in a caller */
    struct followed_registers *followed;
    uintptr_t trusted_low; /* from here, `trusted_size` bytes can be read in place, with no probe */
    uintptr_t trusted_size;
    uintptr_t probed_page;
    bool has_left_copy;  /* it has needed a part of the stack that was not copied */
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

static inline bool is_on_own_stack(const struct walk *walk, uintptr_t address)
{
    return address >= walk->bounds.low && address < walk->bounds.high;
}

static inline bool probe(struct walk *walk, uintptr_t address)
{
    uintptr_t page = address / SMALLEST_PAGE;

    if (page != walk->probed_page && !hc_word_is_readable(address))
        return false;
    walk->probed_page = page;
    return true;
}

/* Where aligned words, less than a page of them, can be read; or NULL. */
static inline const void *words_at(struct walk *walk, uintptr_t address, size_t size)
{
    if (address < SMALLEST_PAGE || address % WORD != 0)
        return NULL;
    if (!walk->memory->bytes_at)
        return probe(walk, address) && probe(walk, address + size - WORD) ? (const void *)address
                                                                          : NULL;

    const void *copy = walk->memory->bytes_at(walk->memory, address, size);
    walk->has_left_copy |=
        !copy && address >= walk->bases[HC_BASE_STACK_POINTER] && is_on_own_stack(walk, address);
    return copy;
}

__attribute__((no_sanitize("address", "undefined"))) static inline uintptr_t
word_in_place(uintptr_t address)
{
    return *(const uintptr_t *)address;
}

static inline bool is_trusted(const struct walk *walk, uintptr_t address)
{
    return __builtin_expect(address - walk->trusted_low < walk->trusted_size, true);
}

/* For a guess. It probes even the thread's own stack, where a host may have put guards. */
static inline bool peek(struct walk *walk, uintptr_t address, uintptr_t *value)
{
    const void *word = words_at(walk, address, WORD);

    if (word)
        *value = word_in_place((uintptr_t)word);
    return word != NULL;
}

static inline bool load(struct walk *walk, uintptr_t *address_then_value)
{
    if (!is_trusted(walk, *address_then_value))
        return peek(walk, *address_then_value, address_then_value);
    *address_then_value = word_in_place(*address_then_value);
    return true;
}
