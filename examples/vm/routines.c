/* routines.c - assembles the functions that do the workloads' work. */
#include "routines.h"

enum { FRACTION_BITS = 24, ONE = 1 << FRACTION_BITS };

static void emit_fixed_product(struct function *f, slot product, slot a, slot b)
{
    emit(f, OP_MUL, product, a, b);
    emit(f, OP_SHIFT, product, product, constant(f, FRACTION_BITS));
}

/* Iterates z = z * z + c until z escapes, and adds the number of steps to `total`. */
static void emit_orbit(struct function *f, slot total, slot cx, slot cy)
{
    slot x = variable(f, 0), y = variable(f, 0), steps = variable(f, 0);
    slot xx = variable(f, 0), yy = variable(f, 0), norm = variable(f, 0);

    emit(f, OP_MOVE, x, cx, 0);
    emit(f, OP_MOVE, y, cy, 0);
    emit(f, OP_MOVE, steps, constant(f, 0), 0);
    guint orbit = when_less(f, steps, constant(f, 256));
    emit_fixed_product(f, xx, x, x);
    emit_fixed_product(f, yy, y, y);
    emit(f, OP_ADD, norm, xx, yy);
    guint bounded = when_less(f, norm, constant(f, 4 * ONE));
    emit(f, OP_ADD, x, x, x);
    emit_fixed_product(f, y, x, y);
    emit(f, OP_ADD, y, y, cy);
    emit(f, OP_SUB, x, xx, yy);
    emit(f, OP_ADD, x, x, cx);
    end_for(f, orbit);
    end_if(f, bounded); /* past the loop's end, so it is a break */
    emit(f, OP_ADD, total, total, steps);
}

struct function *mandelbrot_row(GPtrArray *program)
{
    struct function *f = function_new(program, "mandelbrot_row");
    slot total = variable(f, 0), cx = variable(f, -2 * ONE), cy = variable(f, 0);

    emit(f, OP_AND, cy, ARGUMENT, constant(f, 255));
    emit(f, OP_MUL, cy, cy, constant(f, ONE / 256));
    guint row = when_less(f, cx, constant(f, ONE / 2));
    emit_orbit(f, total, cx, cy);
    emit(f, OP_ADD, cx, cx, constant(f, ONE / 256));
    end_while(f, row);
    emit(f, OP_RETURN, total, 0, 0);
    return f;
}

struct function *collatz_steps(GPtrArray *program)
{
    struct function *f = function_new(program, "collatz_steps");
    slot steps = variable(f, 0), i = variable(f, 0), n = variable(f, 0), odd = variable(f, 0);
    slot one = constant(f, 1);

    guint numbers = when_less(f, i, constant(f, 1000));
    emit(f, OP_MUL, n, ARGUMENT, constant(f, 1000));
    emit(f, OP_ADD, n, n, i);
    guint path = when_less(f, one, n);
    emit(f, OP_AND, odd, n, one);
    guint is_odd = when_less(f, constant(f, 0), odd);
    emit(f, OP_MUL, n, n, constant(f, 3));
    emit(f, OP_ADD, n, n, one);
    end_if(f, is_odd);
    emit(f, OP_SHIFT, n, n, one);
    emit(f, OP_ADD, steps, steps, one);
    end_while(f, path);
    end_for(f, numbers);
    emit(f, OP_RETURN, steps, 0, 0);
    return f;
}

struct function *count_primes(GPtrArray *program)
{
    struct function *f = function_new(program, "count_primes");
    slot primes = variable(f, 0), limit = variable(f, 0), n = variable(f, 2);
    slot multiple = variable(f, 0), crossed = variable(f, 0), one = constant(f, 1);

    emit(f, OP_AND, limit, ARGUMENT, constant(f, 1023));
    emit(f, OP_ADD, limit, limit, constant(f, 60000));
    guint clear = when_less(f, multiple, limit);
    emit(f, OP_STORE, constant(f, 0), multiple, 0);
    end_for(f, clear);

    guint numbers = when_less(f, n, limit);
    emit(f, OP_LOAD, crossed, n, 0);
    guint is_prime = when_less(f, crossed, one);
    emit(f, OP_ADD, primes, primes, one);
    emit(f, OP_MUL, multiple, n, n);
    guint cross = when_less(f, multiple, limit);
    emit(f, OP_STORE, one, multiple, 0);
    emit(f, OP_ADD, multiple, multiple, n);
    end_while(f, cross);
    end_if(f, is_prime);
    end_for(f, numbers);
    emit(f, OP_RETURN, primes, 0, 0);
    return f;
}

struct function *checksum(GPtrArray *program)
{
    struct function *f = function_new(program, "checksum");
    slot crc = variable(f, UINT32_MAX), i = variable(f, 0), bit = variable(f, 0);
    slot byte = variable(f, 0), mask = variable(f, 0);

    guint bytes = when_less(f, i, constant(f, 8192));
    emit(f, OP_ADD, byte, i, ARGUMENT);
    emit(f, OP_AND, byte, byte, constant(f, 255));
    emit(f, OP_XOR, crc, crc, byte);
    emit(f, OP_MOVE, bit, constant(f, 0), 0);
    guint bits = when_less(f, bit, constant(f, 8));
    emit(f, OP_AND, mask, crc, constant(f, 1));
    emit(f, OP_MUL, mask, mask, constant(f, 0xedb88320));
    emit(f, OP_SHIFT, crc, crc, constant(f, 1));
    emit(f, OP_XOR, crc, crc, mask);
    end_for(f, bits);
    end_for(f, bytes);
    emit(f, OP_XOR, crc, crc, constant(f, UINT32_MAX));
    emit(f, OP_RETURN, crc, 0, 0);
    return f;
}

struct function *filler(GPtrArray *program, GRand *random, uint64_t trips)
{
    static const enum op ops[] = {OP_ADD, OP_SUB, OP_MUL, OP_XOR, OP_AND, OP_SHIFT};
    g_autofree char *name = g_strdup_printf("filler_%u", program->len);
    struct function *f = function_new(program, name);
    slot i = variable(f, 0), term = variable(f, 0);

    guint loop = when_less(f, i, constant(f, trips));
    for (int step = 0; step < 4; step++) {
        enum op op = ops[g_rand_int_range(random, 0, G_N_ELEMENTS(ops))];
        emit(f, op, term, i, constant(f, g_rand_int(random)));
        emit(f, step % 2 ? OP_ADD : OP_XOR, ARGUMENT, ARGUMENT, term);
    }
    end_for(f, loop);
    emit(f, OP_RETURN, ARGUMENT, 0, 0);
    return f;
}

/* Slots are few, so its steps share some constants. */
static void emit_steps(struct function *f, GRand *random, int steps, slot i, slot term)
{
    static const enum op ops[] = {OP_ADD, OP_SUB, OP_MUL, OP_XOR};

    for (int step = 0; step < steps; step++) {
        enum op op = ops[g_rand_int_range(random, 0, G_N_ELEMENTS(ops))];
        emit(f, op, term, i, constant(f, 0x9e3779b1U * g_rand_int_range(random, 1, 25)));
        emit(f, step % 2 ? OP_ADD : OP_XOR, ARGUMENT, ARGUMENT, term);
    }
}

struct function *sized_filler(GPtrArray *program, GRand *random, int steps, int looped,
                              uint64_t trips)
{
    g_autofree char *name = g_strdup_printf("filler_%u", program->len);
    struct function *f = function_new(program, name);
    slot i = variable(f, 0), term = variable(f, 0);

    guint loop = when_less(f, i, constant(f, trips));
    emit_steps(f, random, looped, i, term);
    end_for(f, loop);
    if (steps > looped)
        emit(f, OP_MOVE, i, ARGUMENT, 0); /* or the compiler would work the rest out */
    emit_steps(f, random, steps - looped, i, term);
    emit(f, OP_RETURN, ARGUMENT, 0, 0);
    return f;
}
