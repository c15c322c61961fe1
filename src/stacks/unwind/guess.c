#include "stacks/unwind/guess.h"

enum {
    LARGEST_LEAF = 2048,  /* bytes of code */
    REGISTERS_END = 1024, /* in a signal's context, the general registers lie before this byte */
};

/* Goes by whole words, each checked, since the code may end at an unmapped page. */
static bool copy_code(struct walk *walk, uintptr_t address, unsigned char code[HC_CODE_BYTES])
{
    for (int i = 0; i < HC_CODE_BYTES; i++) {
        uintptr_t byte = address + i;
        uintptr_t word = 0;

        if (!peek(walk, byte - byte % WORD, &word))
            return false;
        code[i] = ((const unsigned char *)&word)[byte % WORD];
    }
    return true;
}

static int words_pushed(struct walk *walk, uintptr_t address)
{
    unsigned char code[HC_CODE_BYTES];

    return copy_code(walk, address, code) ? hc_words_pushed(code) : -1;
}

bool hc_follows_call(struct walk *walk, uintptr_t return_address)
{
    unsigned char before[2 * HC_CODE_BYTES] = {0};
    unsigned char *call = before + HC_CODE_BYTES;

    if (!copy_code(walk, return_address - HC_CODE_BYTES, call))
        return false;
    copy_code(walk, return_address - sizeof before, before);
    return hc_direct_callee(call, return_address) ||
           hc_follows_indirect_call(before + sizeof before);
}

/* Whether `return_address` follows a call to less than `reach` bytes before `address`. */
static bool is_in_callee(struct walk *walk, uintptr_t address, size_t reach,
                         uintptr_t return_address)
{
    unsigned char call[HC_CODE_BYTES];

    if (walk->is_frameless)
        return hc_follows_call(walk, return_address);
    if (!copy_code(walk, return_address - sizeof call, call))
        return false;

    uintptr_t callee = hc_direct_callee(call, return_address);
    bool is_own_call = HC_HAS_LINK_REGISTER && callee < return_address && return_address <= address;
    return address - callee < reach && !is_own_call;
}

/* The return address in the record that the frame pointer leads to, or 0. */
static uintptr_t recorded_return(struct walk *walk)
{
    uintptr_t word = 0;

    peek(walk, walk->bases[HC_BASE_FRAME_POINTER] + WORD, &word);
    return hc_plain_address(word);
}

/* In a stub, a leaf, a prologue or an epilogue, the frame pointer is still the caller's. */
static bool step_by_top_of_stack(struct walk *walk, uintptr_t address, const struct hc_rule *rule)
{
    /* A stale return address may well follow a call to a neighbour. */
    size_t reach = rule->is_inferred && rule->size ? rule->offset + 1 : LARGEST_LEAF;
    uintptr_t top = walk->bases[HC_BASE_STACK_POINTER];
    int words = words_pushed(walk, address);

    if (words < 0 && !(load(walk, &top) && is_in_callee(walk, address, reach, top)))
        return false;

    uintptr_t slot = walk->bases[HC_BASE_STACK_POINTER] + (words > 0 ? words * WORD : 0);
    walk->return_address = slot;
    if (!load(walk, &walk->return_address) ||
        !words_at(walk, walk->return_address / WORD * WORD, WORD))
        return false;
    walk->bases[HC_BASE_STACK_POINTER] = slot + WORD;
    return true;
}

/* The same with a link register, which also stays right for a while after the record is made. */
static bool step_by_link(struct walk *walk, uintptr_t address, bool link_is_live)
{
    uintptr_t link = link_of(walk->innermost);
    int words = words_pushed(walk, address);

    if (words < 0 && (recorded_return(walk) == link ||
                      !(link_is_live || is_in_callee(walk, address, LARGEST_LEAF, link))))
        return false;
    walk->return_address = link;
    walk->bases[HC_BASE_STACK_POINTER] += words > 0 ? words * WORD : 0;
    return words_at(walk, link / WORD * WORD, WORD) != NULL;
}

static bool step_out_of_stub(struct walk *walk, uintptr_t address)
{
    unsigned char code[HC_CODE_BYTES];
    int words = copy_code(walk, walk->innermost ? address : address + 1, code)
                    ? hc_words_pushed_in_stub(code)
                    : -1;
    uintptr_t slot = walk->bases[HC_BASE_STACK_POINTER] + (uintptr_t)words * WORD;

    if (words < 0 || !peek(walk, slot, &walk->return_address) ||
        !hc_follows_call(walk, walk->return_address))
        return false;
    walk->bases[HC_BASE_STACK_POINTER] = slot + WORD;
    return true;
}

static bool step_by_frame_pointer(struct walk *walk)
{
    uintptr_t frame = walk->bases[HC_BASE_FRAME_POINTER];

    if (frame - walk->bases[HC_BASE_STACK_POINTER] > LARGEST_FRAME ||
        !peek(walk, frame + WORD, &walk->return_address) ||
        !peek(walk, frame, &walk->bases[HC_BASE_FRAME_POINTER]))
        return false;
    walk->bases[HC_BASE_STACK_POINTER] = frame + 2 * WORD;
    return walk->return_address != 0;
}

enum hc_guess hc_guess_caller(struct walk *walk, uintptr_t address, const struct hc_rule *rule,
                              bool link_is_live)
{
    if (!HC_HAS_LINK_REGISTER && rule->module == HC_NO_MODULE && step_out_of_stub(walk, address))
        return HC_GUESS_BY_LAST_CALL;
    if (walk->innermost && (HC_HAS_LINK_REGISTER ? step_by_link(walk, address, link_is_live)
                                                 : step_by_top_of_stack(walk, address, rule)))
        return HC_GUESS_BY_LAST_CALL;
    return step_by_frame_pointer(walk) ? HC_GUESS_BY_FRAME_POINTER : HC_GUESS_FAILED;
}

static bool is_signal_return(struct walk *walk, uintptr_t address)
{
    unsigned char code[2 * HC_CODE_BYTES];

    return copy_code(walk, address, code) &&
           copy_code(walk, address + HC_CODE_BYTES, code + HC_CODE_BYTES) &&
           hc_is_signal_return(code);
}

void hc_guess_stack_pointer(struct walk *walk, const struct hc_rule *rule)
{
    struct hc_source saved = rule->frame_pointer;
    bool has_record = rule->kind == HC_RULE_CALL && saved.is_stored &&
                      rule->return_address.base == saved.base &&
                      rule->return_address.words == saved.words + 1;

    if (!has_record || rule->cfa_base != HC_BASE_STACK_POINTER || rule->cfa_is_stored)
        return;

    uintptr_t least = walk->bases[HC_BASE_STACK_POINTER];
    intptr_t record_offset =
        saved.words * WORD + (saved.base == HC_BASE_CFA ? rule->cfa_offset : 0);
    uintptr_t mended = walk->bases[HC_BASE_FRAME_POINTER] - record_offset;
    uintptr_t recorded =
        mended > least && mended - least < LARGEST_FRAME ? recorded_return(walk) : 0;

    /* Code without frame pointers saves the same pair when it has another use for the register. */
    if (hc_follows_call(walk, recorded) || is_signal_return(walk, recorded))
        walk->bases[HC_BASE_STACK_POINTER] = mended;
}

bool hc_guess_signal_frame(struct walk *walk, uintptr_t address, bool after_guess)
{
    uintptr_t start = walk->bases[HC_BASE_STACK_POINTER] + HC_SIGNAL_CONTEXT_OFFSET;
    /* A thread may be at either instruction. A caller's address is one byte before the first. */
    bool is_there = walk->innermost ? is_signal_return(walk, address) ||
                                          is_signal_return(walk, address - HC_CODE_BYTES)
                                    : is_signal_return(walk, address + 1);
    const ucontext_t *context = is_there ? words_at(walk, start, REGISTERS_END) : NULL;

    if (!context)
        return false;

    /* The kernel's own frame record tells whether a guess was right, and serves if not. */
    if (after_guess && link_of(context) != recorded_return(walk))
        return false;
    start_from(walk, context);
    return true;
}
