/* interpreter.c - the dispatch loop, and the two ways from it into compiled code. */
#include "interpreter.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

struct interpreter vm;

/* Runs at each call and back edge. Returns the code to move into, if there is any. */
static inline machine_code checkpoint(struct function *f)
{
    struct compile *compiled = atomic_load_explicit(&f->compiled, memory_order_acquire);

    if (compiled) {
        compiled->entered = true;
        return compiled->entry;
    }
    if (vm.on_threshold && ++f->count == f->threshold)
        vm.on_threshold(f);
    return NULL;
}

static uint64_t interpret(struct function *f, uint64_t *slots)
{
    const struct instruction *first = instruction_at(f, 0);

    for (const struct instruction *next = first;;) {
        const struct instruction *in = next++;

        switch (in->op) {
        case OP_MOVE:
            slots[in->a] = slots[in->b];
            break;
        case OP_ADD:
            slots[in->a] = slots[in->b] + slots[in->c];
            break;
        case OP_SUB:
            slots[in->a] = slots[in->b] - slots[in->c];
            break;
        case OP_MUL:
            slots[in->a] = slots[in->b] * slots[in->c];
            break;
        case OP_AND:
            slots[in->a] = slots[in->b] & slots[in->c];
            break;
        case OP_XOR:
            slots[in->a] = slots[in->b] ^ slots[in->c];
            break;
        case OP_SHIFT:
            slots[in->a] = (int64_t)slots[in->b] >> slots[in->c] % 64;
            break;
        case OP_LOAD:
            slots[in->a] = vm.memory[slots[in->b] % MEMORY_WORDS];
            break;
        case OP_STORE:
            vm.memory[slots[in->b] % MEMORY_WORDS] = slots[in->a];
            break;
        case OP_UNLESS_LESS:
            if ((int64_t)slots[in->a] >= (int64_t)slots[in->b])
                next = first + in->c;
            break;
        case OP_LOOP: {
            machine_code code = checkpoint(f);
            if (code) {
                vm.loop_entries++;
                return code(slots, in->c);
            }
            next = first + in->c;
            break;
        }
        case OP_CALL:
            slots[in->a] = vm_call(f->callees->pdata[in->c], slots[in->b]);
            break;
        case OP_RETURN:
            return slots[in->a];
        case OP_PRINT:
            printf("%" PRIu64 "\n", slots[in->a]);
            break;
        case OP_SLEEP:
            g_usleep(slots[in->a]);
            break;
        }
    }
}

uint64_t vm_call(struct function *f, uint64_t argument)
{
    struct hotcharge_stack *shadow = vm.shadow;
    uint64_t slots[MAX_SLOTS];

    memcpy(slots, f->initial, sizeof slots);
    slots[ARGUMENT] = argument;

    if (shadow)
        hotcharge_stack_push(shadow, f->code);
    machine_code code = checkpoint(f);
    uint64_t result = code ? code(slots, 0) : interpret(f, slots);
    if (shadow)
        hotcharge_stack_pop(shadow);
    return result;
}
