#include "unwind/walk.h"

#include "arch/arch.h"
#include "core/pages.h"
#include "unwind/guess.h"
#include "unwind/learn.h"
#include "unwind/rule_cache.h"

HC_LARGE static struct hc_rule_cache cache;
static uintptr_t coroutine_return;
static uint32_t libc_stamp; /* every stack has libc, and it cannot be unloaded */

void hc_walk_init(void)
{
    uintptr_t unused_stack[32];
    ucontext_t coroutine = {.uc_stack = {.ss_sp = unused_stack, .ss_size = sizeof unused_stack}};

    makecontext(&coroutine, hc_modules_init, 0);
    coroutine_return = hc_coroutine_return(&coroutine);
    hc_modules_init();

    struct hc_module libc;
    if (hc_module_find(coroutine_return, &libc))
        libc_stamp = libc.stamp;
}

static inline uintptr_t base_value(const struct walk *walk, unsigned base)
{
    if (__builtin_expect(base < HC_BASE_OTHER, true))
        return walk->bases[base];
    return walk->innermost ? hc_context_register(walk->innermost, (int)base - HC_BASE_OTHER) : 0;
}

static inline bool evaluate(struct walk *walk, struct hc_source source, uintptr_t *value)
{
    *value = base_value(walk, source.base) + (uintptr_t)(source.words * WORD);
    return !source.is_stored || load(walk, value);
}

static inline bool step_by_rule(struct walk *walk, const struct hc_rule *rule)
{
    uintptr_t cfa = base_value(walk, rule->cfa_base) + (uintptr_t)rule->cfa_offset;
    uintptr_t frame_pointer = 0;
    uintptr_t spare_register = 0;

    if (rule->return_address.base >= HC_BASE_OTHER && !walk->innermost)
        return false; /* a leaf is no caller */
    if (rule->cfa_is_stored) {
        if (!load(walk, &cfa))
            return false;
        cfa += (uintptr_t)(rule->cfa_words * WORD);
    } else if (cfa - walk->bases[HC_BASE_STACK_POINTER] > LARGEST_FRAME) {
        return false; /* only a stored pointer can lead down, or to another stack */
    }
    walk->bases[HC_BASE_CFA] = cfa;
    if (!evaluate(walk, rule->return_address, &walk->return_address) ||
        !evaluate(walk, rule->frame_pointer, &frame_pointer) ||
        !evaluate(walk, rule->spare_register, &spare_register))
        return false;
    walk->bases[HC_BASE_STACK_POINTER] = cfa;
    walk->bases[HC_BASE_FRAME_POINTER] = frame_pointer;
    walk->bases[HC_BASE_SPARE_REGISTER] = spare_register;
    return true;
}

static inline bool is_current(const struct walk *walk, uint32_t module)
{
    return module == HC_MAIN_PROGRAM || module == libc_stamp ||
           module == walk->checked_modules[module % REMEMBERED_MODULES];
}

static struct hc_rule find_rule(struct walk *walk, uintptr_t address)
{
    struct hc_module module;
    struct hc_rule rule;
    bool is_cached = hc_rule_cache_find(&cache, address, &walk->rule_place, &rule);

    if (is_cached && is_current(walk, rule.module))
        return rule;
    if (!hc_module_find(address, &module))
        return (struct hc_rule){.module = HC_NO_MODULE, .kind = HC_RULE_UNKNOWN};
    walk->checked_modules[module.stamp % REMEMBERED_MODULES] = module.stamp;
    if (is_cached && rule.module == module.stamp)
        return rule;
    if (hc_learn_rule(&module, address, &rule))
        hc_rule_cache_add(&cache, address, &rule);
    return rule;
}

/* Field by field: gcc would build a literal on the stack, and stall on reading it back. */
static inline void fill_frame(struct hc_frame *frame, uintptr_t address, const struct hc_rule *rule)
{
    frame->address = address;
    frame->module = rule->module;
    frame->offset = rule->offset;
    frame->size = rule->size;
    frame->kind = HC_FRAME_NATIVE;
}

static inline uintptr_t pushed_at(uintptr_t cfa, intptr_t words)
{
    return word_at(cfa + (uintptr_t)(words * WORD));
}

/*
 * A short cut through the frames that have a cached, plain rule and lie on the thread's own stack,
 * which is nearly all. Returns the address of the first that it leaves to the general step.
 */
__attribute__((noinline)) static uintptr_t pass_plain_frames(struct walk *walk, uintptr_t address,
                                                             struct hc_stack *stack)
{
    uintptr_t stack_pointer = walk->bases[HC_BASE_STACK_POINTER];
    uintptr_t frame_pointer = walk->bases[HC_BASE_FRAME_POINTER];
    uintptr_t spare_register = walk->bases[HC_BASE_SPARE_REGISTER];
    struct hc_frame *frame = stack->innermost_first + stack->depth;
    uint32_t place = walk->rule_place;
    uintptr_t highest_cfa = walk->trusted_low + walk->trusted_size;
    struct hc_rule rule;

    if (!is_trusted(walk, stack_pointer - HC_PLAIN_WORDS * WORD))
        return address;
    while (frame < stack->innermost_first + HC_MOST_FRAMES &&
           (hc_rule_cache_read(&cache, ++place, address, &rule) ||
            hc_rule_cache_find(&cache, address, &place, &rule)) &&
           rule.is_plain && is_current(walk, rule.module)) {
        uintptr_t cfa = (rule.cfa_base == HC_BASE_STACK_POINTER ? stack_pointer : frame_pointer) +
                        (uintptr_t)rule.cfa_offset;

        if (cfa < stack_pointer || cfa > highest_cfa)
            break;

        uintptr_t caller = hc_plain_address(pushed_at(cfa, rule.return_address.words));
        if (caller == 0 || caller == coroutine_return)
            break;
        if (rule.frame_pointer.words)
            frame_pointer = pushed_at(cfa, rule.frame_pointer.words);
        if (rule.spare_register.words)
            spare_register = pushed_at(cfa, rule.spare_register.words);
        stack_pointer = cfa;
        fill_frame(frame++, address, &rule);
        address = caller - 1;
    }
    walk->bases[HC_BASE_STACK_POINTER] = stack_pointer;
    walk->bases[HC_BASE_FRAME_POINTER] = frame_pointer;
    walk->bases[HC_BASE_SPARE_REGISTER] = spare_register;
    stack->depth = (int)(frame - stack->innermost_first);
    return address;
}

/* Code with no unwind data ends a stack by a null link in a chain, or by being at the very top. */
static bool is_outermost(const struct walk *walk, struct hc_stack_bounds bounds, bool after_guess)
{
    return (after_guess && walk->bases[HC_BASE_FRAME_POINTER] == 0) ||
           bounds.high - walk->bases[HC_BASE_STACK_POINTER] <= 2 * WORD;
}

/* The running function has none, so such a link cannot be left over from a call that it made. */
static bool link_has_unwind_data(struct walk *walk)
{
    return HC_HAS_LINK_REGISTER && walk->innermost &&
           find_rule(walk, link_of(walk->innermost) - 1).kind != HC_RULE_UNKNOWN;
}

static enum hc_stack_end walk_frames(struct walk *walk, uintptr_t address,
                                     struct hc_stack_bounds bounds, struct hc_stack *stack)
{
    int guessed_depth = -1; /* the depth that the last guess led to */

    for (stack->depth = 0; stack->depth < HC_MOST_FRAMES;) {
        bool after_guess = stack->depth == guessed_depth;
        struct hc_rule rule = find_rule(walk, address);

        fill_frame(&stack->innermost_first[stack->depth++], address, &rule);
        if (rule.kind == HC_RULE_OUTERMOST)
            return HC_STACK_WHOLE;
        if (rule.kind != HC_RULE_UNKNOWN) {
            if (HC_HAS_LINK_REGISTER && after_guess)
                hc_guess_stack_pointer(walk, &rule);
            if (!step_by_rule(walk, &rule))
                return HC_STACK_BROKEN;
        } else if (HC_HAS_LINK_REGISTER && hc_guess_signal_frame(walk, address, after_guess)) {
            address = hc_context_register(walk->innermost, HC_PROGRAM_COUNTER);
            continue;
        } else if (hc_guess_caller(walk, address, link_has_unwind_data(walk))) {
            guessed_depth = stack->depth;
        } else {
            return is_outermost(walk, bounds, after_guess) ? HC_STACK_WHOLE : HC_STACK_BROKEN;
        }
        walk->innermost = NULL;
        address = hc_plain_address(walk->return_address);
        if (address == 0 || address == coroutine_return)
            return HC_STACK_WHOLE;
        /* A call can be a function's last instruction, so look inside it, not after it. */
        address -= rule.kind != HC_RULE_SIGNAL;
        /* The short cut would not mend a guessed stack pointer. */
        if (!HC_HAS_LINK_REGISTER || rule.kind != HC_RULE_UNKNOWN)
            address = pass_plain_frames(walk, address, stack);
    }
    return HC_STACK_TOO_DEEP;
}

void hc_walk(const ucontext_t *context, struct hc_stack_bounds bounds, bool is_frameless,
             struct hc_stack *stack)
{
    uintptr_t stack_pointer = hc_context_register(context, HC_STACK_POINTER);
    struct walk walk = {.is_frameless = is_frameless};

    start_from(&walk, context);
    if (stack_pointer >= bounds.low + HC_PLAIN_WORDS * WORD && stack_pointer < bounds.high) {
        walk.trusted_low = stack_pointer - HC_PLAIN_WORDS * WORD;
        walk.trusted_size = bounds.high - walk.trusted_low;
    }
    stack->end =
        walk_frames(&walk, hc_context_register(context, HC_PROGRAM_COUNTER), bounds, stack);

    /* An address in no file that led nowhere was most likely never a return address. */
    if (stack->end == HC_STACK_BROKEN && stack->depth > 1 &&
        stack->innermost_first[stack->depth - 1].module == HC_NO_MODULE)
        stack->depth--;
}
