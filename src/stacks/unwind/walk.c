#include "stacks/unwind/walk.h"

#include "base/prefetch.h"
#include "stacks/arch/arch.h"
#include "stacks/unwind/guess.h"
#include "stacks/unwind/learn.h"
#include "stacks/unwind/rule_cache.h"

#include <sys/param.h>

static inline uintptr_t base_value(const struct walk *walk, unsigned base)
{
    if (__builtin_expect(base < HC_BASE_OTHER, true))
        return walk->bases[base];
    if (walk->innermost)
        return hc_context_register(walk->innermost, (int)base - HC_BASE_OTHER);
    return walk->followed->known >> base & 1 ? walk->followed->values[base] : 0;
}

static inline bool evaluate(struct walk *walk, struct hc_source source, uintptr_t *value)
{
    *value = base_value(walk, source.base) + (uintptr_t)(source.words * WORD);
    return !source.is_stored || load(walk, value);
}

/*
 * An epilogue's unwind data still says that a register is saved once it has been popped. A copy
 * that starts at the stack pointer lacks that word, but the register has it.
 */
static inline bool restore(struct walk *walk, struct hc_source source, unsigned base,
                           uintptr_t *value)
{
    if (evaluate(walk, source, value))
        return true;

    bool is_popped =
        walk->innermost &&
        walk->bases[HC_BASE_STACK_POINTER] - *value <= (uintptr_t)HC_PLAIN_WORDS * WORD &&
        *value != walk->bases[HC_BASE_STACK_POINTER];
    *value = base_value(walk, base);
    return is_popped;
}

static inline bool is_current(const struct walk *walk, uint32_t module)
{
    return module == HC_MAIN_PROGRAM || module == walk->memory->lasting_stamp ||
           module == walk->checked_modules[module % REMEMBERED_MODULES];
}

/* A rule that tells of another register is cached under an address that no code has. */
static uintptr_t key_of(struct hc_question question)
{
    return question.address ^ (uintptr_t)(question.spare_register ^ HC_SPARE_REGISTER) << 57;
}

HC_HOT static inline struct hc_rule find_answer(struct walk *walk, struct hc_question question)
{
    struct hc_memory *memory = walk->memory;
    uintptr_t key = key_of(question);
    struct hc_mapped_module module;
    struct hc_rule rule;
    bool is_cached = hc_rule_cache_find(memory->rules, key, &walk->rule_place, &rule);

    if (is_cached && is_current(walk, rule.module))
        return rule;
    if (!memory->find_module(memory, question.address, &module))
        return (struct hc_rule){.module = HC_NO_MODULE, .kind = HC_RULE_UNKNOWN};
    walk->checked_modules[module.stamp % REMEMBERED_MODULES] = module.stamp;
    if (is_cached && rule.module == module.stamp)
        return rule;
    question.address += module.shift; /* a rule holds no address, so any copy of the code will do */
    if (hc_learn_rule(&module, question, &rule))
        hc_rule_cache_add(memory->rules, key, &rule);
    return rule;
}

static struct hc_rule find_rule(struct walk *walk, uintptr_t address, bool is_in_call)
{
    return find_answer(walk, (struct hc_question){address, is_in_call, HC_SPARE_REGISTER});
}

/* For a step that may be wrong. A handler's and a fiber's return addresses follow no call. */
static bool is_return_address(struct walk *walk, uintptr_t address)
{
    address = hc_plain_address(address);
    if (address == 0)
        return false;
    if (address == walk->memory->coroutine_return || hc_follows_call(walk, address))
        return true;

    struct hc_rule rule = find_rule(walk, address - 1, true);
    bool is_planted = rule.kind == HC_RULE_OUTERMOST && rule.is_inferred;
    /* On the thread's own stack, it is more likely a pointer to a function that never returns. */
    return rule.kind == HC_RULE_SIGNAL ||
           (is_planted && !is_on_own_stack(walk, walk->bases[HC_BASE_STACK_POINTER]));
}

/* Gives the followed registers their values in the caller. The CFA must be known. */
static void follow_registers(struct walk *walk, struct hc_question question)
{
    struct followed_registers next = {.wanted = walk->followed->wanted,
                                      .depth = walk->followed->depth};

    for (int base = HC_BASE_OTHER; base < HC_BASES; base++) {
        if (!(next.wanted >> base & 1))
            continue;
        question.spare_register = base - HC_BASE_OTHER;

        struct hc_rule rule = find_answer(walk, question);
        if (rule.kind != HC_RULE_UNKNOWN &&
            restore(walk, rule.spare_register, base, &next.values[base]))
            next.known |= 1ULL << base;
    }
    *walk->followed = next;
}

static inline bool is_following(const struct walk *walk, int depth)
{
    return depth < walk->followed->depth;
}

/* The bases that the rule's CFA needs, beyond those that a caller always has. */
static inline uint64_t other_bases(const struct walk *walk, const struct hc_rule *rule)
{
    uint64_t bases = 1ULL << rule->cfa_base | 1ULL << rule->cfa_index;

    return walk->innermost ? 0 : bases >> HC_BASE_OTHER << HC_BASE_OTHER;
}

/* Leaves the registers as they were if it fails. */
static inline bool step_by_rule(struct walk *walk, const struct hc_rule *rule,
                                struct hc_question question, int depth)
{
    uintptr_t cfa = base_value(walk, rule->cfa_base) + (uintptr_t)rule->cfa_offset;
    uintptr_t frame_pointer = 0;
    uintptr_t spare_register = 0;

    if (rule->return_address.base >= HC_BASE_OTHER && !walk->innermost)
        return false; /* a leaf is no caller */
    if (rule->cfa_is_stored) {
        if (rule->cfa_index)
            cfa += base_value(walk, rule->cfa_index) * WORD;
        if (!load(walk, &cfa))
            return false;
        cfa += (uintptr_t)(rule->cfa_words * WORD);
    } else if (cfa - walk->bases[HC_BASE_STACK_POINTER] > LARGEST_FRAME && !rule->leaves_stack) {
        return false; /* an offset cannot lead down, or to another stack */
    }
    walk->bases[HC_BASE_CFA] = cfa;
    if (!evaluate(walk, rule->return_address, &walk->return_address) ||
        !restore(walk, rule->frame_pointer, HC_BASE_FRAME_POINTER, &frame_pointer) ||
        !restore(walk, rule->spare_register, HC_BASE_SPARE_REGISTER, &spare_register))
        return false;
    /* Unwind data does not say when a callee overwrites a register that it need not keep. */
    if ((rule->is_inferred || other_bases(walk, rule)) &&
        !is_return_address(walk, walk->return_address))
        return false;
    if (is_following(walk, depth))
        follow_registers(walk, question);
    walk->bases[HC_BASE_STACK_POINTER] = cfa;
    walk->bases[HC_BASE_FRAME_POINTER] = frame_pointer;
    walk->bases[HC_BASE_SPARE_REGISTER] = spare_register;
    return true;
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
    return word_in_place(cfa + (uintptr_t)(words * WORD));
}

/*
 * A short cut through the frames that have a cached, plain rule and can be read in place, which in
 * a handler is nearly all. Returns the address of the first that it leaves to the general step.
 */
HC_HOT __attribute__((noinline)) static uintptr_t
pass_plain_frames(struct walk *walk, uintptr_t address, struct hc_raw_stack *stack)
{
    uintptr_t stack_pointer = walk->bases[HC_BASE_STACK_POINTER];
    uintptr_t frame_pointer = walk->bases[HC_BASE_FRAME_POINTER];
    uintptr_t spare_register = walk->bases[HC_BASE_SPARE_REGISTER];
    struct hc_frame *frame = stack->innermost_first + stack->depth;
    uintptr_t *frame_bottom = stack->stack_pointers + stack->depth;
    struct hc_rule_cache *rules = walk->memory->rules;
    uint32_t place = walk->rule_place;
    uintptr_t highest_cfa = walk->trusted_low + walk->trusted_size;
    struct hc_rule rule;

    if (!is_trusted(walk, stack_pointer - HC_PLAIN_WORDS * WORD))
        return address;
    while (frame < stack->innermost_first + HC_MOST_FRAMES &&
           (hc_rule_cache_read(rules, ++place, address, &rule) ||
            hc_rule_cache_find(rules, address, &place, &rule)) &&
           rule.is_plain && is_current(walk, rule.module)) {
        uintptr_t cfa = (rule.cfa_base == HC_BASE_STACK_POINTER ? stack_pointer : frame_pointer) +
                        (uintptr_t)rule.cfa_offset;

        hc_rule_cache_prefetch_after(rules, place);
        fill_frame(frame, address, &rule); /* early, to free the registers that hold it */
        *frame_bottom++ = stack_pointer;
        if (cfa < stack_pointer || cfa > highest_cfa)
            break;

        uintptr_t caller = hc_plain_address(pushed_at(cfa, rule.return_address.words));
        if (caller == 0 || caller == walk->memory->coroutine_return)
            break;
        if (rule.frame_pointer.words)
            frame_pointer = pushed_at(cfa, rule.frame_pointer.words);
        if (rule.spare_register.words)
            spare_register = pushed_at(cfa, rule.spare_register.words);
        stack_pointer = cfa;
        frame++;
        address = caller - 1;
    }
    walk->bases[HC_BASE_STACK_POINTER] = stack_pointer;
    walk->bases[HC_BASE_FRAME_POINTER] = frame_pointer;
    walk->bases[HC_BASE_SPARE_REGISTER] = spare_register;
    stack->depth = (int)(frame - stack->innermost_first);
    return address;
}

static bool is_amid_own_stack(const struct walk *walk)
{
    uintptr_t stack_pointer = walk->bases[HC_BASE_STACK_POINTER];

    return stack_pointer >= walk->bounds.low && stack_pointer + 2 * WORD < walk->bounds.high;
}

/* Code with no unwind data ends a stack by a null link in a chain, or by being at the very top. */
static bool is_outermost(const struct walk *walk, const struct hc_rule *rule,
                         enum hc_guess last_guess)
{
    return (last_guess == HC_GUESS_BY_FRAME_POINTER && walk->bases[HC_BASE_FRAME_POINTER] == 0) ||
           walk->bounds.high - walk->bases[HC_BASE_STACK_POINTER] <= 2 * WORD ||
           (rule->may_be_first && !is_amid_own_stack(walk));
}

/* The running function has none, so such a link cannot be left over from a call that it made. */
static bool link_has_unwind_data(struct walk *walk)
{
    return HC_HAS_LINK_REGISTER && walk->innermost &&
           find_rule(walk, link_of(walk->innermost) - 1, true).kind != HC_RULE_UNKNOWN;
}

/* Code that could be read may well hold data in the frame pointer, so its guess is checked. */
static enum hc_guess guess_caller(struct walk *walk, uintptr_t address, const struct hc_rule *rule)
{
    struct walk guessed = *walk;
    enum hc_guess guess = hc_guess_caller(&guessed, address, rule, link_has_unwind_data(walk));

    if (guess == HC_GUESS_BY_FRAME_POINTER && rule->keeps_no_record)
        return HC_GUESS_FAILED;
    if (guess && rule->is_inferred && !is_return_address(&guessed, guessed.return_address))
        return HC_GUESS_FAILED;
    *walk = guessed;
    walk->followed->known = 0;
    return guess;
}

/* Returns true if they were not being followed, and so the walk must start again. */
static bool start_following(struct walk *walk, uint64_t bases, int depth)
{
    struct followed_registers *followed = walk->followed;

    if (!(bases & ~followed->wanted) && depth <= followed->depth)
        return false;
    followed->depth = followed->wanted ? HC_MOST_FRAMES : depth;
    followed->wanted |= bases;
    return true;
}

/* Returns HC_STACK_ENDS, which is no end, to be called again. */
static enum hc_stack_end walk_frames(struct walk *walk, uintptr_t address,
                                     struct hc_raw_stack *stack)
{
    enum hc_guess guess = HC_GUESS_FAILED;
    int guessed_depth = -1; /* the depth that the last guess led to */
    int interrupted_depth = 0;

    stack->depth = 0;
    if (!is_following(walk, 0))
        address = pass_plain_frames(walk, address, stack);
    if (stack->depth > 0)
        walk->innermost = NULL;
    while (stack->depth < HC_MOST_FRAMES) {
        enum hc_guess last_guess = stack->depth == guessed_depth ? guess : HC_GUESS_FAILED;
        struct hc_question question = {address, stack->depth != interrupted_depth,
                                       HC_SPARE_REGISTER};
        struct hc_rule rule = find_answer(walk, question);
        bool has_stepped = false;

        /* Before a planted address that is a function's start lies some other function. */
        if (rule.kind == HC_RULE_OUTERMOST && rule.is_inferred && rule.offset + 1 >= rule.size &&
            stack->depth > 0)
            return HC_STACK_WHOLE;
        stack->stack_pointers[stack->depth] = walk->bases[HC_BASE_STACK_POINTER];
        fill_frame(&stack->innermost_first[stack->depth++], address, &rule);
        if (rule.kind == HC_RULE_OUTERMOST)
            return HC_STACK_WHOLE;
        if (rule.kind != HC_RULE_UNKNOWN) {
            if (other_bases(walk, &rule) &&
                start_following(walk, other_bases(walk, &rule), stack->depth))
                return HC_STACK_ENDS;
            if (HC_HAS_LINK_REGISTER && last_guess)
                hc_guess_stack_pointer(walk, &rule);
            has_stepped = step_by_rule(walk, &rule, question, stack->depth);
            if (!has_stepped && (!rule.is_inferred || walk->has_left_copy))
                return HC_STACK_BROKEN;
        } else if (HC_HAS_LINK_REGISTER && hc_guess_signal_frame(walk, address, last_guess)) {
            address = hc_context_register(walk->innermost, HC_PROGRAM_COUNTER);
            interrupted_depth = stack->depth;
            continue;
        }
        if (!has_stepped) {
            guess = guess_caller(walk, address, &rule);
            if (!guess)
                return is_outermost(walk, &rule, last_guess) ? HC_STACK_WHOLE : HC_STACK_BROKEN;
            guessed_depth = stack->depth;
        }
        walk->innermost = NULL;
        address = hc_plain_address(walk->return_address);
        /* A fiber's stack may end with a null. Amid a thread's own, it is a wrong read. */
        if (address == 0)
            return is_amid_own_stack(walk) ? HC_STACK_BROKEN : HC_STACK_WHOLE;
        if (address == walk->memory->coroutine_return)
            return HC_STACK_WHOLE;
        /* A call can be a function's last instruction, so look inside it, not after it. */
        if (rule.kind == HC_RULE_SIGNAL)
            interrupted_depth = stack->depth;
        else
            address--;
        /* The short cut would neither mend a guessed stack pointer nor follow other registers. */
        if ((!HC_HAS_LINK_REGISTER || has_stepped) && !is_following(walk, stack->depth))
            address = pass_plain_frames(walk, address, stack);
    }
    return HC_STACK_TOO_DEEP;
}

/* What a stack of usual depth is read from, and the first lines that it is written to. */
static inline void prefetch_for_walk(const struct walk *walk, const struct hc_raw_stack *stack)
{
    enum { USUAL_STACK_BYTES = 2048, USUAL_DEPTH = 16 };

    hc_prefetch(walk->trusted_low, MIN(walk->trusted_size, USUAL_STACK_BYTES));
    hc_prefetch((uintptr_t)stack->innermost_first, USUAL_DEPTH * sizeof *stack->innermost_first);
    hc_prefetch((uintptr_t)stack->stack_pointers, USUAL_DEPTH * sizeof *stack->stack_pointers);
}

HC_HOT void hc_walk(struct hc_memory *memory, const ucontext_t *context,
                    struct hc_stack_bounds bounds, bool is_frameless, struct hc_raw_stack *stack)
{
    uintptr_t stack_pointer = hc_context_register(context, HC_STACK_POINTER);
    struct followed_registers followed; /* its values are not cleared, for speed */
    struct walk walk = {
        .memory = memory, .bounds = bounds, .is_frameless = is_frameless, .followed = &followed};

    followed.wanted = followed.known = 0;
    followed.depth = 0;
    if (!memory->bytes_at && stack_pointer >= bounds.low + HC_PLAIN_WORDS * WORD &&
        stack_pointer < bounds.high) {
        walk.trusted_low = stack_pointer - HC_PLAIN_WORDS * WORD;
        walk.trusted_size = bounds.high - walk.trusted_low;
        prefetch_for_walk(&walk, stack);
    }
    do {
        start_from(&walk, context);
        stack->end = walk_frames(&walk, hc_context_register(context, HC_PROGRAM_COUNTER), stack);
    } while (stack->end == HC_STACK_ENDS);

    /* An address in no file that led nowhere was most likely never a return address. */
    if (stack->end == HC_STACK_BROKEN && stack->depth > 1 &&
        stack->innermost_first[stack->depth - 1].module == HC_NO_MODULE)
        stack->depth--;
}
