#include "stacks/unwind/dry_run.h"

#include "base/readable.h"
#include "stacks/arch/arch.h"

enum {
    WORD = sizeof(uintptr_t),
    SMALLEST_PAGE = 4096,
    LONGEST_CALL = 7, /* without its prefixes */
    MOST_STEPS = 16384,
    MOST_WAITING_PATHS = 16,
    TARGET_BITS = 9,
    MOST_CALLEES = 4,
};

/* The call that was made with the least on the stack. */
struct shallowest_call {
    bool exists;
    struct hc_value stack_pointer;
    uintptr_t callee; /* 0 if it is imported */
};

struct path {
    uintptr_t address;
    struct hc_machine machine;
    struct shallowest_call call;
    bool has_just_popped;
    uintptr_t straight_from; /* it has taken no jump since this address */
    uintptr_t
        stack_moves[2]; /* just past the last two changes to the stack pointer, newest first */
};

struct search {
    struct hc_dry_run *run;
    struct path path;
    struct path waiting[MOST_WAITING_PATHS]; /* a ring, where a new one replaces the oldest */
    unsigned oldest;
    unsigned newest;
    uint32_t targets[1 << TARGET_BITS]; /* of the jumps taken, as a hash set */
    uint32_t target_count;
    int steps;
    uintptr_t readable_page;
    bool is_lost;
    bool has_doubtful_return; /* which is in `run`, and holds only if `doubtful_callee` returns */
    uintptr_t doubtful_callee;
    bool is_in_helper; /* it has to return by itself, or by way of other helpers */
};

enum progress { GOES_ON, ENDED, ARRIVED };

static int32_t *last_offset(struct hc_value *value)
{
    return &value->offsets[value->loads];
}

static struct hc_value plus(struct hc_value value, int64_t number)
{
    *last_offset(&value) = (int32_t)(*last_offset(&value) + number);
    return value;
}

bool hc_value_distance(struct hc_value first, struct hc_value second, int64_t *distance)
{
    *distance = (int64_t)*last_offset(&first) - *last_offset(&second);
    return first.origin == second.origin && first.loads == second.loads &&
           memcmp(first.offsets, second.offsets, first.loads * sizeof *first.offsets) == 0;
}

static struct hc_value unknown_value(const struct search *search)
{
    return (struct hc_value){.origin = HC_GENERAL_REGISTERS + search->steps};
}

static struct hc_stack_slot *slot_at(struct hc_machine *machine, struct hc_value address)
{
    int64_t distance = 0;

    for (int i = 0; i < machine->slot_count; i++)
        if (hc_value_distance(machine->slots[i].address, address, &distance) && distance == 0)
            return &machine->slots[i];
    return NULL;
}

static struct hc_value load(struct search *search, struct hc_value address)
{
    const struct hc_stack_slot *slot = slot_at(&search->path.machine, address);

    if (slot)
        return slot->content;
    if (address.loads == HC_MOST_VALUE_LOADS)
        return unknown_value(search);
    address.loads++;
    return address;
}

/* Registers are saved first, so what finds no room is data. */
static void store(struct hc_machine *machine, struct hc_value address, struct hc_value content)
{
    struct hc_stack_slot *slot = slot_at(machine, address);
    int64_t unused = 0;

    if (!slot && machine->slot_count < HC_MOST_SLOTS &&
        hc_value_distance(address, machine->registers[HC_STACK_POINTER], &unused))
        slot = &machine->slots[machine->slot_count++];
    if (slot)
        *slot = (struct hc_stack_slot){address, content};
}

static struct hc_value pop(struct search *search)
{
    struct hc_machine *machine = &search->path.machine;
    struct hc_value *top = &machine->registers[HC_STACK_POINTER];
    struct hc_value content = load(search, *top);
    struct hc_stack_slot *slot = slot_at(machine, *top);

    if (slot)
        *slot = machine->slots[--machine->slot_count];
    *top = plus(*top, WORD);
    return content;
}

static void move_data(struct search *search, struct hc_instruction instruction)
{
    struct hc_machine *machine = &search->path.machine;
    struct hc_value *registers = machine->registers;
    struct hc_value *top = &registers[HC_STACK_POINTER];
    struct hc_value old_top = *top;
    struct hc_value nothing = unknown_value(search);
    struct hc_value *subject = instruction.subject < 0 ? &nothing : &registers[instruction.subject];
    struct hc_value operand =
        instruction.base < 0 ? nothing : plus(registers[instruction.base], instruction.number);
    int64_t rise = 0;

    switch (instruction.effect) {
    case HC_EFFECT_SET:
        *subject = operand;
        break;
    case HC_EFFECT_LOAD:
        *subject = load(search, operand);
        break;
    case HC_EFFECT_STORE:
        store(machine, operand, *subject);
        break;
    case HC_EFFECT_PUSH:
        store(machine, plus(*top, -WORD), *subject);
        *top = plus(*top, -WORD);
        break;
    case HC_EFFECT_POP:
        *subject = pop(search);
        break;
    default:
        *top = registers[HC_FRAME_POINTER];
        registers[HC_FRAME_POINTER] = pop(search);
    }
    if (!hc_value_distance(*top, old_top, &rise) || rise != 0) {
        search->path.has_just_popped = rise > 0 || instruction.effect == HC_EFFECT_LEAVE;
        search->path.stack_moves[1] = search->path.stack_moves[0];
        search->path.stack_moves[0] = search->path.address;
    }
}

/* A host may have made its code unreadable, so each page is probed. */
static size_t copy_code(const struct hc_mapped_module *module, uintptr_t address,
                        unsigned char *code, size_t size, uintptr_t *readable_page)
{
    size = hc_module_code_bytes(module, address, size);
    for (uintptr_t page = address / SMALLEST_PAGE; size && page * SMALLEST_PAGE < address + size;
         page++) {
        if (page != *readable_page && !hc_word_is_readable(page * SMALLEST_PAGE))
            return 0;
        *readable_page = page;
    }
    memcpy(code, (const void *)address, size);
    return size;
}

static struct hc_instruction decode_at(const struct hc_mapped_module *module, uintptr_t address,
                                       uintptr_t *readable_page)
{
    unsigned char code[HC_LONGEST_INSTRUCTION];

    return hc_decode(code, copy_code(module, address, code, sizeof code, readable_page));
}

struct hc_instruction hc_instruction_in(const struct hc_mapped_module *module, uintptr_t address)
{
    uintptr_t readable_page = 0;

    return decode_at(module, address, &readable_page);
}

struct hc_instruction hc_call_before(const struct hc_mapped_module *module, uintptr_t address)
{
    unsigned char code[LONGEST_CALL];
    uintptr_t readable_page = 0;

    if (copy_code(module, address - sizeof code, code, sizeof code, &readable_page) != sizeof code)
        return (struct hc_instruction){.effect = HC_EFFECT_UNKNOWN};

    struct hc_instruction found = {.effect = HC_EFFECT_UNKNOWN};
    for (int length = 2; length <= LONGEST_CALL && found.effect != HC_EFFECT_CALL; length++) {
        struct hc_instruction call = hc_decode(code + sizeof code - length, length);

        if (hc_is_call(call.effect) && call.length == length)
            found = call;
    }
    return found;
}

/* The path is just past the call. One through a computed pointer is taken to return. */
static void note_call(struct path *path, struct hc_instruction call)
{
    struct hc_value top = path->machine.registers[HC_STACK_POINTER];
    int64_t rise = 0;

    if (call.effect != HC_EFFECT_COMPUTED_CALL &&
        (!path->call.exists ||
         (hc_value_distance(top, path->call.stack_pointer, &rise) && rise >= 0)))
        path->call = (struct shallowest_call){
            true, top, call.effect == HC_EFFECT_CALL ? path->address + call.number : 0};
}

/*
 * After a call that never returns comes the next function, whose `ret` is not ours. It shows as a
 * call made with the stack out of alignment, which otherwise only a private helper gets.
 */
static enum progress take_return(struct search *search, int dropped_bytes)
{
    struct path *path = &search->path;
    struct hc_value return_address = pop(search);
    struct hc_value *top = &path->machine.registers[HC_STACK_POINTER];
    int64_t frame_size = 0;
    bool is_doubtful =
        path->call.exists &&
        (search->is_in_helper || (hc_value_distance(*top, path->call.stack_pointer, &frame_size) &&
                                  frame_size % HC_CALL_ALIGNMENT != 0));
    bool is_below_start = top->origin == HC_STACK_POINTER && !top->loads && top->offsets[0] <= 0;

    if (search->run->goal || is_below_start ||
        (is_doubtful && (search->has_doubtful_return || !path->call.callee)))
        return ENDED;
    *top = plus(*top, dropped_bytes);
    search->run->machine = path->machine;
    search->run->return_address = return_address;
    search->has_doubtful_return = is_doubtful;
    search->doubtful_callee = path->call.callee;
    return is_doubtful ? ENDED : ARRIVED;
}

static enum progress lose_path(struct search *search)
{
    search->is_lost = true;
    return ENDED;
}

static bool is_new_target(struct search *search, uintptr_t address)
{
    const uint32_t places = 1 << TARGET_BITS;
    uint32_t key = (uint32_t)address;
    uint32_t place = key * 0x9e3779b1 >> (32 - TARGET_BITS);

    for (; search->targets[place]; place = (place + 1) % places)
        if (search->targets[place] == key)
            return false;
    if (search->target_count == places - 1) {
        lose_path(search);
        return false;
    }
    search->target_count++;
    search->targets[place] = key;
    return true;
}

static void go_to(struct path *path, uintptr_t address)
{
    if (address == path->address)
        return;
    path->address = path->straight_from = address;
    path->stack_moves[0] = path->stack_moves[1] = 0;
}

/* Such a loop goes round an unknown number of times, and the path has been round it once. */
static bool closes_loop_that_moves_stack(const struct path *path, uintptr_t target)
{
    return path->straight_from <= target && path->stack_moves[1] <= target &&
           target < path->stack_moves[0];
}

static void add_waiting_path(struct search *search, uintptr_t address)
{
    struct path *path = &search->waiting[search->newest++ % MOST_WAITING_PATHS];

    if (search->newest - search->oldest > MOST_WAITING_PATHS) {
        search->oldest++;
        lose_path(search);
    }
    *path = search->path;
    go_to(path, address);
}

/* Of two ways, the one that leads towards the goal is tried first. */
static void branch(struct search *search, uintptr_t target)
{
    struct path *path = &search->path;

    if (closes_loop_that_moves_stack(path, target))
        path->machine.registers[HC_STACK_POINTER] = unknown_value(search);
    if (!is_new_target(search, target))
        return;
    if (path->address < target && target <= search->run->goal) {
        add_waiting_path(search, path->address);
        go_to(path, target);
    } else {
        add_waiting_path(search, target);
    }
}

static enum progress step(struct search *search)
{
    struct path *path = &search->path;
    struct hc_instruction instruction =
        decode_at(search->run->module, path->address, &search->readable_page);

    if (search->run->goal - path->address < (uintptr_t)instruction.length) {
        search->run->machine = path->machine;
        return ARRIVED;
    }
    path->address += instruction.length;
    switch (instruction.effect) {
    case HC_EFFECT_UNKNOWN:
        return lose_path(search);
    case HC_EFFECT_NONE:
        return GOES_ON;
    case HC_EFFECT_SYSTEM_CALL: /* it may be the return from a signal */
        search->is_lost = true;
        return GOES_ON;
    case HC_EFFECT_CALL:
    case HC_EFFECT_IMPORTED_CALL:
    case HC_EFFECT_COMPUTED_CALL:
        note_call(path, instruction);
        return path->address == search->run->end ? ENDED : GOES_ON;
    case HC_EFFECT_JUMP:
        go_to(path, path->address + instruction.number);
        return is_new_target(search, path->address) ? GOES_ON : ENDED;
    case HC_EFFECT_BRANCH:
        branch(search, path->address + instruction.number);
        return GOES_ON;
    case HC_EFFECT_IMPORTED_JUMP:
        return search->is_in_helper ? ENDED : take_return(search, 0);
    case HC_EFFECT_COMPUTED_JUMP:
        if (!search->run->guesses_jumps)
            return lose_path(search);
        if (path->has_just_popped)
            return take_return(search, 0);
        return path->address == search->run->end ? lose_path(search) : GOES_ON;
    case HC_EFFECT_RETURN:
        return take_return(search, instruction.number);
    case HC_EFFECT_TRAP:
        return ENDED;
    default:
        move_data(search, instruction);
        return GOES_ON;
    }
}

static void begin(struct search *search, struct hc_dry_run *run, bool is_in_helper)
{
    memset(search, 0, sizeof *search);
    search->run = run;
    search->is_in_helper = is_in_helper;
    go_to(&search->path, run->start);
    for (int i = 0; i < HC_GENERAL_REGISTERS; i++)
        search->path.machine.registers[i].origin = i;
    if (run->is_after_call)
        note_call(&search->path, hc_call_before(run->module, run->start));
}

static enum hc_dry_run_end try_every_path(struct search *search)
{
    while (search->steps++ < MOST_STEPS) {
        enum progress progress = step(search);

        if (progress == ARRIVED)
            return HC_RUN_ARRIVED;
        if (progress == ENDED && search->newest == search->oldest)
            return search->is_lost ? HC_RUN_LOST : HC_RUN_NEVER_ARRIVES;
        if (progress == ENDED)
            search->path = search->waiting[--search->newest % MOST_WAITING_PATHS];
    }
    return HC_RUN_LOST;
}

enum hc_dry_run_end hc_dry_run(struct hc_dry_run *run)
{
    struct search search;

    if (run->is_after_call && run->start == run->end)
        return HC_RUN_NEVER_ARRIVES;
    begin(&search, run, false);

    enum hc_dry_run_end end = try_every_path(&search);
    for (int i = 0; end != HC_RUN_ARRIVED && search.has_doubtful_return && i < MOST_CALLEES; i++) {
        struct hc_dry_run callee = {.module = run->module,
                                    .start = search.doubtful_callee,
                                    .guesses_jumps = run->guesses_jumps};

        begin(&search, &callee, true);

        enum hc_dry_run_end callees_end = try_every_path(&search);
        if (callees_end != HC_RUN_NEVER_ARRIVES)
            end = callees_end;
    }
    return end;
}
