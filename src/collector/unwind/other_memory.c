#include "collector/unwind/other_memory.h"

#include "collector/system/procfs.h"
#include "collector/unwind/live_bytes.h"
#include "collector/unwind/other_code.h"
#include "stacks/unwind/private_libunwind.h"
#include "stacks/unwind/rule_cache.h"

#include <libelf.h>
#include <sys/uio.h>

enum { LARGEST_LIKELY_FRAME = 1 << 20, NO_STACK_TOP = 1 };

struct hc_other_memory {
    struct hc_memory interface; /* first, so that each points at the other */
    pid_t pid;
    struct hc_other_code code;
    uintptr_t main_stack_top;
    struct hc_stack_copy stack; /* during a walk */
    bool has_left_copy;         /* the last walk asked for what lies just beyond it */
    uintptr_t generated_word;
    struct hc_live_bytes live;
    bool is_live; /* whether data outside `stack` is read */
};

bool hc_other_memory_module(struct hc_other_memory *memory, uintptr_t address,
                            struct hc_mapped_module *module)
{
    return hc_other_code_module(&memory->code, address, module);
}

static bool find_module(struct hc_memory *memory, uintptr_t address,
                        struct hc_mapped_module *module)
{
    return hc_other_memory_module((struct hc_other_memory *)memory, address, module);
}

/* A walk of a copy reads only code from the process, whose data has moved on since. */
static const void *bytes_at(struct hc_memory *interface, uintptr_t address, size_t size)
{
    struct hc_other_memory *memory = (struct hc_other_memory *)interface;
    struct hc_stack_copy stack = memory->stack;
    struct hc_mapped_module module;

    if (size <= stack.size && address - stack.address <= stack.size - size)
        return (const char *)stack.bytes + (address - stack.address);
    memory->has_left_copy |=
        !memory->is_live && address - stack.address < stack.size + LARGEST_LIKELY_FRAME;
    if (size != sizeof memory->generated_word || !hc_other_code_has(&memory->code, address))
        return memory->is_live ? hc_live_bytes_at(&memory->live, address, size) : NULL;
    if (hc_other_memory_module(memory, address, &module))
        return (const void *)(address + module.shift);

    struct iovec ours = {&memory->generated_word, size};
    struct iovec theirs = {(void *)address, size};
    return process_vm_readv(memory->pid, &ours, 1, &theirs, 1, 0) == (ssize_t)size ? ours.iov_base
                                                                                   : NULL;
}

struct hc_other_memory *hc_other_memory_new(pid_t pid)
{
    static struct hc_rule_cache rules;
    static gsize has_libunwind;
    struct hc_other_memory *memory = g_new(struct hc_other_memory, 1);

    elf_version(EV_CURRENT);
    if (g_once_init_enter(&has_libunwind)) {
        hc_libunwind_map(); /* hc_learner_failure() tells how it went */
        g_once_init_leave(&has_libunwind, true);
    }
    *memory = (struct hc_other_memory){
        .interface = {.find_module = find_module, .bytes_at = bytes_at, .rules = &rules},
        .pid = pid,
    };
    hc_other_code_init(&memory->code, pid);
    hc_live_bytes_init(&memory->live, pid);
    return memory;
}

void hc_other_memory_free(struct hc_other_memory *memory)
{
    hc_other_code_clear(&memory->code);
    hc_live_bytes_clear(&memory->live);
    g_free(memory);
}

struct hc_other_memory *hc_other_memory_fork(const struct hc_other_memory *parent, pid_t pid)
{
    struct hc_other_memory *memory = hc_other_memory_new(pid);

    memory->main_stack_top = parent->main_stack_top;
    hc_other_code_inherit(&memory->code, &parent->code);
    return memory;
}

void hc_other_memory_add_code(struct hc_other_memory *memory, const struct hc_maps_line *line)
{
    hc_other_code_add(&memory->code, line);
}

bool hc_other_memory_has_code(const struct hc_other_memory *memory, uintptr_t address)
{
    return hc_other_code_has(&memory->code, address);
}

bool hc_other_memory_left_copy(const struct hc_other_memory *memory)
{
    return memory->has_left_copy;
}

bool hc_other_memory_read_maps(struct hc_other_memory *memory)
{
    if (!hc_other_code_read_maps(&memory->code))
        return false;
    memory->main_stack_top = hc_main_stack_top(memory->pid);
    return true;
}

/* The walk takes code in no module for generated, and trusts its frame pointer. */
static void cut_at_unknown_code(const struct hc_other_memory *memory, struct hc_raw_stack *stack)
{
    for (int i = 0; i < stack->depth; i++) {
        const struct hc_frame *frame = &stack->innermost_first[i];

        if (frame->module == HC_NO_MODULE &&
            !hc_other_code_is_generated(&memory->code, frame->address)) {
            stack->depth = i == 0 || hc_other_code_has(&memory->code, frame->address) ? i + 1 : i;
            stack->end = HC_STACK_BROKEN;
        }
    }
}

/* Only the main stack's top is known. Any other stack is taken to go on without end. */
static void walk(struct hc_other_memory *memory, const ucontext_t *registers,
                 struct hc_stack_copy copy, struct hc_raw_stack *stack)
{
    if (!memory->main_stack_top) /* after an exec that only hc_other_memory_add_code() told of */
        memory->main_stack_top = hc_main_stack_top(memory->pid) ?: NO_STACK_TOP;

    uintptr_t low = hc_context_register(registers, HC_STACK_POINTER);
    uintptr_t high =
        memory->main_stack_top - low < HC_MAIN_STACK_GAP ? memory->main_stack_top : UINTPTR_MAX;

    memory->stack = copy;
    memory->has_left_copy = false;
    hc_walk(&memory->interface, registers, (struct hc_stack_bounds){low, high}, false, stack);
    cut_at_unknown_code(memory, stack);
    hc_extend_go_stack(&memory->interface, copy.chain, stack);
}

void hc_other_memory_walk(struct hc_other_memory *memory, const ucontext_t *registers,
                          struct hc_stack_copy copy, struct hc_raw_stack *stack)
{
    hc_other_memory_end_look(memory);
    memory->is_live = false;
    walk(memory, registers, copy, stack);
}

void hc_other_memory_walk_live(struct hc_other_memory *memory, const ucontext_t *registers,
                               struct hc_raw_stack *stack)
{
    memory->is_live = true;
    walk(memory, registers, (struct hc_stack_copy){0}, stack);
}

struct hc_memory *hc_other_memory_live(struct hc_other_memory *memory)
{
    memory->is_live = true;
    return &memory->interface;
}

bool hc_other_memory_forget_copy(struct hc_other_memory *memory)
{
    bool had_copy = memory->stack.size > 0;

    memory->stack = (struct hc_stack_copy){0};
    hc_other_memory_end_look(memory);
    return had_copy;
}

int hc_other_memory_end_look(struct hc_other_memory *memory)
{
    hc_live_bytes_end_look(&memory->live);
    return memory->live.refusal;
}
