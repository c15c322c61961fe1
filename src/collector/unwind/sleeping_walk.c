#include "collector/unwind/sleeping_walk.h"

#include "stacks/unwind/dry_run.h"

#include <glib.h>

enum {
    WORD = sizeof(uintptr_t),
    MOST_SEARCHED_BYTES = 256 << 10,
    MOST_TRIAL_WALKS = 64,
    REMEMBERED_SHAPES = 1024,
};

/* What a function's instructions say of its frame, at one call. */
struct frame_shape {
    uintptr_t address; /* of that call */
    uint32_t module;
    bool keeps_record; /* it points the frame pointer at the caller's, and the return address */
    bool is_fixed;     /* it makes no room as it goes, as by alloca() */
    int64_t size;      /* from the stack pointer to that record, by one path; negative if unknown */
};

struct frame_search {
    struct hc_other_memory *memory;
    uintptr_t stack_pointer;
    uintptr_t program_counter;
    uintptr_t function; /* where the one that needs the frame pointer starts */
    int depth;          /* of the stack, up to and with that function */
    int trials;
};

enum call_verdict { NO_CALL, CALL_TO_FUNCTION, CALL_ELSEWHERE, CALL_TO_UNKNOWN };

static void walk_with(const struct frame_search *search, uintptr_t frame_pointer,
                      struct hc_raw_stack *stack)
{
    ucontext_t registers = {0};

    hc_context_set_frame(&registers, search->program_counter, search->stack_pointer, frame_pointer);
    hc_other_memory_walk_live(search->memory, &registers, stack);
}

/* More than one large step down may be an alloca() of a constant size, which a path can miss. */
static void read_instructions(const struct hc_mapped_module *module, struct hc_range function,
                              struct frame_shape *shape)
{
    int large_steps = 0;

    shape->is_fixed = true;
    for (uintptr_t at = function.start; at - function.start < function.size;) {
        struct hc_instruction instruction = hc_instruction_in(module, at);

        if (instruction.effect == HC_EFFECT_UNKNOWN) {
            shape->is_fixed = false;
            return;
        }
        at += instruction.length;
        if (instruction.effect != HC_EFFECT_SET)
            continue;
        if (instruction.subject == HC_FRAME_POINTER && instruction.base == HC_STACK_POINTER)
            shape->keeps_record = true;
        if (instruction.subject != HC_STACK_POINTER || instruction.base == HC_FRAME_POINTER)
            continue;
        large_steps += instruction.number < -WORD;
        if (instruction.base != HC_STACK_POINTER || large_steps > 1)
            shape->is_fixed = false;
    }
}

static struct frame_shape shape_of(struct hc_other_memory *memory, const struct hc_frame *frame)
{
    static struct frame_shape remembered[REMEMBERED_SHAPES];
    struct hc_mapped_module module;

    struct frame_shape *shape = &remembered[frame->address % REMEMBERED_SHAPES];
    if (shape->address == frame->address && shape->module == frame->module)
        return *shape;
    *shape = (struct frame_shape){frame->address, frame->module, .size = -1};
    if (frame->size == 0 || !hc_other_memory_module(memory, frame->address, &module))
        return *shape;

    struct hc_dry_run run = {.module = &module,
                             .start = frame->address + module.shift - frame->offset,
                             .guesses_jumps = true,
                             .goal = frame->address + module.shift};
    const struct hc_value *registers = run.machine.registers;
    read_instructions(&module, (struct hc_range){run.start, frame->size}, shape);
    if (shape->keeps_record && (hc_dry_run(&run) != HC_RUN_ARRIVED ||
                                !hc_value_distance(registers[HC_FRAME_POINTER],
                                                   registers[HC_STACK_POINTER], &shape->size)))
        shape->size = -1;
    return *shape;
}

static bool read_word(const struct frame_search *search, uintptr_t address, uintptr_t *word)
{
    struct hc_memory *memory = hc_other_memory_live(search->memory);
    const void *bytes = memory->bytes_at(memory, address, WORD);

    if (bytes)
        memcpy(word, bytes, WORD);
    return bytes != NULL;
}

/* Where a call or jump through a pointer at a fixed place goes, given the address of its end. */
static uintptr_t imported_target(const struct frame_search *search,
                                 const struct hc_mapped_module *module, uintptr_t end)
{
    int32_t distance = 0;
    uintptr_t target = 0;

    memcpy(&distance, (const void *)(end - sizeof distance), sizeof distance);
    read_word(search, end - module->shift + distance, &target);
    return target;
}

/* Follows a call through the stub of an import, if it goes to one. */
static uintptr_t direct_target(const struct frame_search *search,
                               const struct hc_mapped_module *module, uintptr_t callee)
{
    uintptr_t at = callee;
    struct hc_instruction first = hc_instruction_in(module, at);

    if (first.effect == HC_EFFECT_NONE) { /* endbr64 */
        at += first.length;
        first = hc_instruction_in(module, at);
    }
    return first.effect == HC_EFFECT_IMPORTED_JUMP
               ? imported_target(search, module, at + first.length)
               : callee - module->shift;
}

static enum call_verdict call_before(const struct frame_search *search, uintptr_t return_address)
{
    struct hc_mapped_module module;

    if (!hc_other_memory_module(search->memory, return_address - 1, &module))
        return NO_CALL;

    uintptr_t end = return_address + module.shift;
    struct hc_instruction call = hc_call_before(&module, end);
    if (call.effect != HC_EFFECT_CALL && call.effect != HC_EFFECT_IMPORTED_CALL)
        return call.effect == HC_EFFECT_COMPUTED_CALL ? CALL_TO_UNKNOWN : NO_CALL;

    uintptr_t target = call.effect == HC_EFFECT_CALL
                           ? direct_target(search, &module, end + call.number)
                           : imported_target(search, &module, end);
    return target == search->function ? CALL_TO_FUNCTION : CALL_ELSEWHERE;
}

static enum call_verdict call_of_record(const struct frame_search *search, uintptr_t record)
{
    uintptr_t return_address = 0;

    return read_word(search, record + WORD, &return_address) ? call_before(search, return_address)
                                                             : NO_CALL;
}

static bool leads_to_whole_stack(struct frame_search *search, uintptr_t record,
                                 struct hc_raw_stack *scratch)
{
    search->trials++;
    walk_with(search, record, scratch);
    return scratch->depth > search->depth && scratch->end != HC_STACK_BROKEN;
}

/*
 * For a frame of unknown size, whose unused parts may hold the records of calls that have returned.
 * The lowest record that could be its own must be of a call to it, and the only such. Or returns 0.
 */
static uintptr_t search_for_record(struct frame_search *search, uintptr_t bottom,
                                   struct hc_raw_stack *scratch)
{
    uintptr_t top = bottom + MOST_SEARCHED_BYTES;
    uintptr_t found = 0;
    uintptr_t word = 0;

    for (uintptr_t record = bottom; record < top && read_word(search, record + WORD, &word);
         record += WORD) {
        enum call_verdict call = call_before(search, word);

        if (search->trials > MOST_TRIAL_WALKS)
            return 0;
        if ((call != CALL_TO_FUNCTION && (call != CALL_TO_UNKNOWN || found)) ||
            !leads_to_whole_stack(search, record, scratch))
            continue;
        if (found || call == CALL_TO_UNKNOWN)
            return 0;
        found = record;
        top = MIN(top, scratch->stack_pointers[scratch->depth - 1]);
    }
    return found;
}

/* Returns the frame pointer of the last frame of a stack that was cut, or 0. Spoils the stack. */
static uintptr_t find_record(struct frame_search *search, struct frame_shape shape,
                             struct hc_raw_stack *stack)
{
    uintptr_t bottom = stack->stack_pointers[stack->depth - 1];

    /* The call may be to any function, as that may have ended with a jump to this one. */
    if (shape.is_fixed && shape.size >= 0)
        return call_of_record(search, bottom + shape.size) != NO_CALL ? bottom + shape.size : 0;
    return search_for_record(search, bottom, stack);
}

void hc_walk_sleeping(struct hc_other_memory *memory, uintptr_t stack_pointer,
                      uintptr_t program_counter, struct hc_raw_stack *stack)
{
    struct frame_search search = {
        .memory = memory, .stack_pointer = stack_pointer, .program_counter = program_counter};

    walk_with(&search, 0, stack);
    if (!HC_HAS_DECODER || stack->end != HC_STACK_BROKEN)
        return;

    /* A walk that stops for want of the register has passed it through every callee unchanged. */
    const struct hc_frame *last = &stack->innermost_first[stack->depth - 1];
    struct frame_shape shape = shape_of(memory, last);
    if (!shape.keeps_record)
        return;
    search.function = last->address - last->offset;
    search.depth = stack->depth;
    walk_with(&search, find_record(&search, shape, stack), stack);
}
