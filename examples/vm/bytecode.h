/*
 * bytecode.h - the VM's instructions and functions, and an assembler for them.
 *
 * A function takes one 64-bit integer and returns one. Its frame is an array of slots, which hold
 * the argument, variables and constants. Arithmetic wraps.
 */
#pragma once

#include <glib.h>
#include <hotcharge.h>
#include <stdbool.h>

enum { MAX_SLOTS = 32, ARGUMENT = 0, MEMORY_WORDS = 1 << 16 };

typedef uint16_t slot;

enum op {
    OP_MOVE,        /* a = b */
    OP_ADD,         /* a = b + c */
    OP_SUB,         /* a = b - c */
    OP_MUL,         /* a = b * c */
    OP_AND,         /* a = b & c */
    OP_XOR,         /* a = b ^ c */
    OP_SHIFT,       /* a = b >> c % 64, signed */
    OP_LOAD,        /* a = memory[b % MEMORY_WORDS] */
    OP_STORE,       /* memory[b % MEMORY_WORDS] = a */
    OP_UNLESS_LESS, /* go forward to instruction c, unless a < b, signed */
    OP_LOOP,        /* go back to instruction c, which is thereby a loop header */
    OP_CALL,        /* a = callees[c](b) */
    OP_RETURN,      /* return a */
    OP_PRINT,       /* print a */
    OP_SLEEP        /* wait for a microseconds */
};

struct instruction {
    enum op op;
    uint16_t a, b, c;
};

struct function {
    char *name;
    GArray *instructions;
    GPtrArray *callees;
    int slot_count;
    uint64_t initial[MAX_SLOTS];
    bool is_constant[MAX_SLOTS];

    /* The queue's release store pairs with the interpreter's acquire load. */
    struct compile *_Atomic compiled;

    /* Each of these belongs to one policy. */
    uint64_t count, threshold;
    hotcharge_code code;
    bool is_requested;
    bool known_hot;
};

static inline struct instruction *instruction_at(const struct function *f, guint index)
{
    return &g_array_index(f->instructions, struct instruction, index);
}

/* A program is an array that owns its functions. It starts at the first. */
GPtrArray *program_new(void);
struct function *function_new(GPtrArray *program, const char *name);

slot variable(struct function *f, uint64_t initial);
slot constant(struct function *f, uint64_t value);

void emit(struct function *f, enum op op, uint16_t a, uint16_t b, uint16_t c);
void emit_call(struct function *f, slot result, struct function *callee, slot argument);

/* Opens a block that runs if a < b. Give the result to end_if(), end_while() or end_for(). */
guint when_less(struct function *f, slot a, slot b);
void end_if(struct function *f, guint block);
void end_while(struct function *f, guint block);

/* As end_while(), after adding 1 to the block's `a`. */
void end_for(struct function *f, guint block);
