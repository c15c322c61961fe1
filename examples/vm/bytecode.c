/* bytecode.c - assembles functions. */
#include "bytecode.h"

static void function_free(void *data)
{
    struct function *f = data;

    g_array_unref(f->instructions);
    g_ptr_array_unref(f->callees);
    g_free(f->name);
    g_free(f);
}

GPtrArray *program_new(void)
{
    return g_ptr_array_new_with_free_func(function_free);
}

struct function *function_new(GPtrArray *program, const char *name)
{
    struct function *f = g_new0(struct function, 1);

    f->name = g_strdup(name);
    f->instructions = g_array_new(false, false, sizeof(struct instruction));
    f->callees = g_ptr_array_new();
    f->slot_count = ARGUMENT + 1;
    g_ptr_array_add(program, f);
    return f;
}

slot variable(struct function *f, uint64_t initial)
{
    g_assert(f->slot_count < MAX_SLOTS);
    f->initial[f->slot_count] = initial;
    return f->slot_count++;
}

slot constant(struct function *f, uint64_t value)
{
    for (int known = 0; known < f->slot_count; known++)
        if (f->is_constant[known] && f->initial[known] == value)
            return known;

    slot added = variable(f, value);
    f->is_constant[added] = true;
    return added;
}

void emit(struct function *f, enum op op, uint16_t a, uint16_t b, uint16_t c)
{
    struct instruction instruction = {op, a, b, c};

    g_assert(f->instructions->len < UINT16_MAX);
    g_array_append_val(f->instructions, instruction);
}

void emit_call(struct function *f, slot result, struct function *callee, slot argument)
{
    emit(f, OP_CALL, result, argument, f->callees->len);
    g_ptr_array_add(f->callees, callee);
}

guint when_less(struct function *f, slot a, slot b)
{
    emit(f, OP_UNLESS_LESS, a, b, 0);
    return f->instructions->len - 1;
}

void end_if(struct function *f, guint block)
{
    instruction_at(f, block)->c = f->instructions->len;
}

void end_while(struct function *f, guint block)
{
    emit(f, OP_LOOP, 0, 0, block);
    end_if(f, block);
}

void end_for(struct function *f, guint block)
{
    slot index = instruction_at(f, block)->a;

    emit(f, OP_ADD, index, index, constant(f, 1));
    end_while(f, block);
}
