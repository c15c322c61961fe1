#include "stacks/unwind/infer.h"

#include "stacks/arch/arch.h"
#include "stacks/unwind/dry_run.h"

enum { WORD = sizeof(uintptr_t) };

static const struct hc_source lost = {.base = HC_BASE_ZERO};

static bool is_known(struct hc_value value)
{
    return value.origin < HC_GENERAL_REGISTERS;
}

static struct hc_source source_of(struct hc_value value, struct hc_value cfa)
{
    bool is_stored = value.loads > 0;
    int64_t offset = 0;

    if (!is_known(value) || (is_stored && value.offsets[value.loads] != 0))
        return lost;
    value.loads -= is_stored;
    if (is_stored && hc_value_distance(value, cfa, &offset) &&
        hc_fits_in_words(offset, HC_SOURCE_WORDS_BITS))
        return hc_source_at(HC_BASE_CFA, true, offset);
    return value.loads ? lost : hc_source_at(hc_base_of(value.origin), is_stored, value.offsets[0]);
}

/* What the registers are once the function has returned is just what a rule has to say. */
static bool infer_from_return(struct hc_dry_run *run, int spare_register, struct hc_rule *rule)
{
    if (hc_dry_run(run) != HC_RUN_ARRIVED)
        return false;

    const struct hc_value *registers = run->machine.registers;
    struct hc_value cfa = registers[HC_STACK_POINTER];
    if (!is_known(cfa) || cfa.loads > 1 ||
        (cfa.loads && !hc_fits_in_words(cfa.offsets[1], HC_CFA_WORDS_BITS)))
        return false;
    rule->cfa_base = hc_base_of(cfa.origin);
    rule->cfa_offset = cfa.offsets[0];
    rule->cfa_is_stored = cfa.loads;
    rule->cfa_words = cfa.loads ? cfa.offsets[1] / WORD : 0;
    rule->return_address = source_of(run->return_address, cfa);
    rule->frame_pointer = source_of(registers[HC_FRAME_POINTER], cfa);
    rule->spare_register = source_of(registers[spare_register], cfa);
    return rule->return_address.base == HC_BASE_CFA;
}

static bool is_entry_value(struct hc_value value, int number)
{
    return value.origin == number && value.loads == 0 && value.offsets[0] == 0;
}

/* For a run from the function's entry, where the CFA is one word above the stack pointer. */
static bool distance_to_cfa(struct hc_value value, int64_t *distance)
{
    const struct hc_value cfa = {.origin = HC_STACK_POINTER, .offsets = {WORD}};

    return hc_value_distance(cfa, value, distance);
}

static struct hc_source where_saved(const struct hc_machine *machine, int number)
{
    int64_t below = 0;

    for (int i = 0; i < machine->slot_count; i++)
        if (is_entry_value(machine->slots[i].content, number) &&
            distance_to_cfa(machine->slots[i].address, &below))
            return hc_source_at(HC_BASE_CFA, true, -below);
    return is_entry_value(machine->registers[number], number)
               ? hc_source_at(hc_base_of(number), false, 0)
               : lost;
}

/*
 * This serves a function that never returns, such as a main loop. A part that a compiler has split
 * off has a symbol too, but is entered with a frame: its calls seem to be out of alignment.
 */
static bool infer_from_entry(struct hc_dry_run *run, struct hc_question question,
                             struct hc_rule *rule)
{
    int64_t offset = 0;

    if (hc_dry_run(run) != HC_RUN_ARRIVED)
        return false;
    if (distance_to_cfa(run->machine.registers[HC_FRAME_POINTER], &offset) && offset == 2 * WORD)
        rule->cfa_base = HC_BASE_FRAME_POINTER;
    else if (distance_to_cfa(run->machine.registers[HC_STACK_POINTER], &offset) && offset > 0 &&
             (!question.is_in_call || offset % HC_CALL_ALIGNMENT == 0))
        rule->cfa_base = HC_BASE_STACK_POINTER;
    else
        return false;
    rule->cfa_offset = (int32_t)offset;
    rule->cfa_is_stored = false;
    rule->return_address = hc_source_at(HC_BASE_CFA, true, -WORD);
    rule->frame_pointer = where_saved(&run->machine, HC_FRAME_POINTER);
    rule->spare_register = where_saved(&run->machine, question.spare_register);
    return true;
}

static bool infer(const struct hc_mapped_module *module, struct hc_question question,
                  struct hc_rule *rule)
{
    struct hc_dry_run onward = {.module = module,
                                .start = question.address + question.is_in_call,
                                .end =
                                    rule->size ? question.address - rule->offset + rule->size : 0,
                                .is_after_call = question.is_in_call};
    struct hc_dry_run from_entry = {.module = module,
                                    .start = question.address - rule->offset,
                                    .guesses_jumps = true,
                                    .goal = question.address};

    if (infer_from_return(&onward, question.spare_register, rule) ||
        (rule->size && infer_from_entry(&from_entry, question, rule)))
        return true;
    onward.guesses_jumps = true;
    return infer_from_return(&onward, question.spare_register, rule);
}

/* Go always keeps a frame pointer, and changes stacks and return addresses as no C code does. */
static bool can_be_read(const struct hc_mapped_module *module)
{
    return HC_HAS_DECODER && !hc_module_is_go(module);
}

/* How a fiber's trampoline calls its function, which must never come back. */
static bool returns_to_trap(const struct hc_mapped_module *module, struct hc_question question)
{
    return question.is_in_call &&
           hc_call_before(module, question.address + 1).effect == HC_EFFECT_COMPUTED_CALL &&
           hc_instruction_in(module, question.address + 1).effect == HC_EFFECT_TRAP;
}

/* If it does not, the frame pointer is a caller's, and a step by it would leave that caller out. */
static bool may_set_frame_pointer(const struct hc_mapped_module *module, uintptr_t start,
                                  size_t size)
{
    enum { MOST_INSTRUCTIONS = 256 };
    uintptr_t address = start;

    for (int i = 0; i < MOST_INSTRUCTIONS && size != 0; i++) {
        struct hc_instruction instruction = hc_instruction_in(module, address);

        if (instruction.effect == HC_EFFECT_UNKNOWN ||
            (instruction.effect == HC_EFFECT_SET && instruction.subject == HC_FRAME_POINTER &&
             instruction.base == HC_STACK_POINTER))
            return true;
        address += instruction.length;
        if (address - start >= size)
            return false;
    }
    return true;
}

void hc_infer_rule(const struct hc_mapped_module *module, struct hc_question question,
                   struct hc_rule *rule)
{
    rule->cfa_index = 0;
    rule->is_plain = false;
    rule->is_inferred = can_be_read(module);
    rule->may_be_first = rule->is_inferred && returns_to_trap(module, question);
    rule->kind =
        rule->is_inferred && infer(module, question, rule) ? HC_RULE_CALL : HC_RULE_UNKNOWN;
    rule->keeps_no_record =
        rule->is_inferred && rule->kind == HC_RULE_UNKNOWN &&
        !may_set_frame_pointer(module, question.address - rule->offset, rule->size);
}

bool hc_is_planted_return(const struct hc_mapped_module *module, uintptr_t return_address)
{
    struct hc_dry_run run = {.module = module, .start = return_address};

    return HC_HAS_DECODER && !hc_is_call(hc_call_before(module, return_address).effect) &&
           can_be_read(module) && hc_dry_run(&run) == HC_RUN_NEVER_ARRIVES;
}
