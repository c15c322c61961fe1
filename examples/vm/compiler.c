/*
 * compiler.c - translates each instruction into a block of its own, and leaves the rest to GCC.
 *
 * Slots become locals, and constants literals. A function opens by loading its locals from the
 * interpreter's frame and jumping to where it was asked to start.
 */
#include "compiler.h"

#include "config.h"

#include GCCJIT_HEADER
#include <dlfcn.h>
#include <link.h>

struct translation {
    const struct function *source;
    gcc_jit_context *context;
    gcc_jit_type *word, *signed_word, *integer;
    gcc_jit_lvalue *locals[MAX_SLOTS];
    gcc_jit_block **blocks;
};

static gcc_jit_rvalue *literal(const struct translation *t, uint64_t value)
{
    return gcc_jit_context_new_rvalue_from_long(t->context, t->word, (long)value);
}

static gcc_jit_rvalue *value_of(const struct translation *t, slot from)
{
    if (t->source->is_constant[from])
        return literal(t, t->source->initial[from]);
    return gcc_jit_lvalue_as_rvalue(t->locals[from]);
}

static gcc_jit_rvalue *as_signed(const struct translation *t, gcc_jit_rvalue *value)
{
    return gcc_jit_context_new_cast(t->context, NULL, value, t->signed_word);
}

static gcc_jit_rvalue *binary(const struct translation *t, enum gcc_jit_binary_op op,
                              gcc_jit_rvalue *a, gcc_jit_rvalue *b)
{
    return gcc_jit_context_new_binary_op(t->context, NULL, op, gcc_jit_rvalue_get_type(a), a, b);
}

static gcc_jit_rvalue *modulo(const struct translation *t, slot from, uint64_t divisor)
{
    return binary(t, GCC_JIT_BINARY_OP_MODULO, value_of(t, from), literal(t, divisor));
}

static gcc_jit_lvalue *memory_at(const struct translation *t, slot index)
{
    gcc_jit_rvalue *memory = gcc_jit_context_new_rvalue_from_ptr(
        t->context, gcc_jit_type_get_pointer(t->word), vm.memory);

    return gcc_jit_context_new_array_access(t->context, NULL, memory,
                                            modulo(t, index, MEMORY_WORDS));
}

static gcc_jit_rvalue *shifted(const struct translation *t, slot from, slot by)
{
    gcc_jit_rvalue *result = binary(t, GCC_JIT_BINARY_OP_RSHIFT, as_signed(t, value_of(t, from)),
                                    as_signed(t, modulo(t, by, 64)));

    return gcc_jit_context_new_cast(t->context, NULL, result, t->word);
}

static gcc_jit_rvalue *call(const struct translation *t, struct function *callee, slot argument)
{
    gcc_jit_type *pointer = gcc_jit_context_get_type(t->context, GCC_JIT_TYPE_VOID_PTR);
    gcc_jit_type *parameters[] = {pointer, t->word};
    gcc_jit_type *signature =
        gcc_jit_context_new_function_ptr_type(t->context, NULL, t->word, 2, parameters, false);
    gcc_jit_rvalue *target = gcc_jit_context_new_rvalue_from_ptr(t->context, signature, vm_call);
    gcc_jit_rvalue *arguments[] = {gcc_jit_context_new_rvalue_from_ptr(t->context, pointer, callee),
                                   value_of(t, argument)};

    return gcc_jit_context_new_call_through_ptr(t->context, NULL, target, 2, arguments);
}

/* The value that an instruction gives to its slot `a`. */
static gcc_jit_rvalue *result_of(const struct translation *t, const struct instruction *in)
{
    static const enum gcc_jit_binary_op arithmetic[] = {[OP_ADD] = GCC_JIT_BINARY_OP_PLUS,
                                                        [OP_SUB] = GCC_JIT_BINARY_OP_MINUS,
                                                        [OP_MUL] = GCC_JIT_BINARY_OP_MULT,
                                                        [OP_AND] = GCC_JIT_BINARY_OP_BITWISE_AND,
                                                        [OP_XOR] = GCC_JIT_BINARY_OP_BITWISE_XOR};

    switch (in->op) {
    case OP_MOVE:
        return value_of(t, in->b);
    case OP_SHIFT:
        return shifted(t, in->b, in->c);
    case OP_LOAD:
        return gcc_jit_lvalue_as_rvalue(memory_at(t, in->b));
    case OP_CALL:
        return call(t, t->source->callees->pdata[in->c], in->b);
    default:
        return binary(t, arithmetic[in->op], value_of(t, in->b), value_of(t, in->c));
    }
}

static gcc_jit_rvalue *is_less(const struct translation *t, slot a, slot b)
{
    return gcc_jit_context_new_comparison(t->context, NULL, GCC_JIT_COMPARISON_LT,
                                          as_signed(t, value_of(t, a)),
                                          as_signed(t, value_of(t, b)));
}

static void translate_instruction(const struct translation *t, guint index)
{
    const struct instruction *in = instruction_at(t->source, index);
    gcc_jit_block *block = t->blocks[index];

    switch (in->op) {
    case OP_UNLESS_LESS:
        gcc_jit_block_end_with_conditional(block, NULL, is_less(t, in->a, in->b),
                                           t->blocks[index + 1], t->blocks[in->c]);
        return;
    case OP_LOOP:
        gcc_jit_block_end_with_jump(block, NULL, t->blocks[in->c]);
        return;
    case OP_RETURN:
        gcc_jit_block_end_with_return(block, NULL, value_of(t, in->a));
        return;
    case OP_STORE:
        gcc_jit_block_add_assignment(block, NULL, memory_at(t, in->b), value_of(t, in->a));
        break;
    default:
        gcc_jit_block_add_assignment(block, NULL, t->locals[in->a], result_of(t, in));
    }
    gcc_jit_block_end_with_jump(block, NULL, t->blocks[index + 1]);
}

static void load_locals(struct translation *t, gcc_jit_block *opening, gcc_jit_rvalue *slots)
{
    for (int i = 0; i < t->source->slot_count; i++) {
        g_autofree char *name = g_strdup_printf("slot_%d", i);
        gcc_jit_lvalue *saved =
            gcc_jit_context_new_array_access(t->context, NULL, slots, literal(t, i));

        t->locals[i] =
            gcc_jit_function_new_local(gcc_jit_block_get_function(opening), NULL, t->word, name);
        gcc_jit_block_add_assignment(opening, NULL, t->locals[i], gcc_jit_lvalue_as_rvalue(saved));
    }
}

static void jump_to_start(const struct translation *t, gcc_jit_block *opening,
                          gcc_jit_rvalue *start)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new();

    for (guint i = 0; i < t->source->instructions->len; i++) {
        const struct instruction *in = instruction_at(t->source, i);
        if (in->op != OP_LOOP)
            continue;
        gcc_jit_rvalue *header = gcc_jit_context_new_rvalue_from_int(t->context, t->integer, in->c);
        g_ptr_array_add(cases,
                        gcc_jit_context_new_case(t->context, header, header, t->blocks[in->c]));
    }
    gcc_jit_block_end_with_switch(opening, NULL, start, t->blocks[0], cases->len,
                                  (gcc_jit_case **)cases->pdata);
}

static void translate(gcc_jit_context *context, const struct function *source)
{
    guint length = source->instructions->len;
    struct translation t = {.source = source,
                            .context = context,
                            .word = gcc_jit_context_get_int_type(context, 8, false),
                            .signed_word = gcc_jit_context_get_int_type(context, 8, true),
                            .integer = gcc_jit_context_get_type(context, GCC_JIT_TYPE_INT),
                            .blocks = g_new(gcc_jit_block *, length)};
    gcc_jit_param *parameters[] = {
        gcc_jit_context_new_param(context, NULL, gcc_jit_type_get_pointer(t.word), "slots"),
        gcc_jit_context_new_param(context, NULL, t.integer, "start")};
    gcc_jit_function *function = gcc_jit_context_new_function(
        context, NULL, GCC_JIT_FUNCTION_EXPORTED, t.word, source->name, 2, parameters, false);
    gcc_jit_block *opening = gcc_jit_function_new_block(function, NULL);

    for (guint i = 0; i < length; i++)
        t.blocks[i] = gcc_jit_function_new_block(function, NULL);
    load_locals(&t, opening, gcc_jit_param_as_rvalue(parameters[0]));
    jump_to_start(&t, opening, gcc_jit_param_as_rvalue(parameters[1]));
    for (guint i = 0; i < length; i++)
        translate_instruction(&t, i);
    g_free(t.blocks);
}

/* Output and waiting are left to the interpreter. */
static char *reason_to_refuse(const struct function *f)
{
    for (guint i = 0; i < f->instructions->len; i++) {
        enum op op = instruction_at(f, i)->op;
        if (op == OP_PRINT || op == OP_SLEEP)
            return g_strdup_printf("the compiler does not take %s",
                                   op == OP_PRINT ? "OP_PRINT" : "OP_SLEEP");
    }
    return NULL;
}

/* libgccjit gives no size, but its code is in a shared library, whose symbols have one. */
static void find_code(struct compile *compile, gcc_jit_result *library)
{
    void *start = gcc_jit_result_get_code(library, compile->function->name);
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;

    if (dladdr1(start, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol) {
        compile->entry = start;
        compile->size = symbol->st_size;
    } else {
        compile->refusal = g_strdup("its code has no symbol");
    }
}

static gcc_jit_result *build(const GPtrArray *accepted)
{
    const struct compile *first = accepted->pdata[0];
    gcc_jit_context *context = gcc_jit_context_acquire();

    gcc_jit_context_set_int_option(context, GCC_JIT_INT_OPTION_OPTIMIZATION_LEVEL,
                                   first->tier == TIER_BEST ? 3 : 1);
    for (guint i = 0; i < accepted->len; i++)
        translate(context, ((struct compile *)accepted->pdata[i])->function);

    gcc_jit_result *library = gcc_jit_context_compile(context);
    for (guint i = 0; i < accepted->len; i++) {
        struct compile *compile = accepted->pdata[i];
        if (library)
            find_code(compile, library);
        else
            compile->refusal = g_strdup(gcc_jit_context_get_first_error(context));
    }
    gcc_jit_context_release(context);
    return library;
}

void *compiler_run(const GPtrArray *batch)
{
    g_autoptr(GPtrArray) accepted = g_ptr_array_new();

    for (guint i = 0; i < batch->len; i++) {
        struct compile *compile = batch->pdata[i];
        compile->refusal = reason_to_refuse(compile->function);
        if (!compile->refusal)
            g_ptr_array_add(accepted, compile);
    }
    return accepted->len ? build(accepted) : NULL;
}

double compiler_cost_ms(const struct function *f)
{
    return 4 + 0.15 * f->instructions->len;
}

void compiler_release(void *library)
{
    gcc_jit_result_release(library);
}
