/* workloads.c - seven shapes of program, each with its hot set marked for the oracle. */
#include "workloads.h"

#include "compiler.h"
#include "routines.h"

/* As measured, to work out which functions of `tail` and `costs` repay their compile. */
#define MS_AN_INSTRUCTION 1.45e-6
#define PART_SAVED 0.9

struct workload {
    GPtrArray *program;
    struct function *main;
    slot answer;
    double scale;
    GRand *random;
};

static struct function *hot(struct function *f)
{
    f->known_hot = true;
    return f;
}

/* Has main add up callee(0), callee(1) and so on, with a pause before each, and print the sum. */
static void repeat(struct workload *w, struct function *callee, double calls, int pause_us)
{
    struct function *f = w->main;
    slot i = variable(f, 0), result = variable(f, 0);

    guint loop = when_less(f, i, constant(f, MAX(1, calls * w->scale)));
    if (pause_us)
        emit(f, OP_SLEEP, constant(f, pause_us), 0, 0);
    emit_call(f, result, callee, i);
    emit(f, OP_ADD, w->answer, w->answer, result);
    end_for(f, loop);
    emit(f, OP_PRINT, w->answer, 0, 0);
}

static void kernel(struct workload *w)
{
    repeat(w, hot(mandelbrot_row(w->program)), 5000, 0);
}

/* Each phase is meant to last 2 s or more, even when compiled. */
static void phases(struct workload *w)
{
    repeat(w, hot(collatz_steps(w->program)), 11000, 0);
    repeat(w, hot(count_primes(w->program)), 24000, 0);
    repeat(w, hot(checksum(w->program)), 22000, 0);
}

/* 200 functions share the time evenly, so none comes near the watermark. */
static void flat(struct workload *w)
{
    struct function *round = function_new(w->program, "round");

    for (int i = 0; i < 200; i++)
        emit_call(round, ARGUMENT, hot(filler(w->program, w->random, 500)), ARGUMENT);
    emit(round, OP_RETURN, ARGUMENT, 0, 0);
    repeat(w, round, 2000, 0);
}

/* 2,000 functions run once each, with loops of 100 to 200,000 trips, and then a kernel runs. */
static void startup(struct workload *w)
{
    for (int i = 0; i < 2000; i++) {
        double trips = (100 << g_rand_int_range(w->random, 0, 12)) * w->scale;
        emit_call(w->main, w->answer, filler(w->program, w->random, trips), w->answer);
    }
    repeat(w, hot(mandelbrot_row(w->program)), 1000, 0);
}

static void server(struct workload *w)
{
    repeat(w, hot(checksum(w->program)), 300, 10000);
}

enum { ROUNDS = 200 };

/* Has `round` call a new function, which takes about `ms` in all rounds if it is interpreted. */
static void add_to_round(struct workload *w, struct function *round, int steps, int looped,
                         double ms)
{
    double trips = ms / MS_AN_INSTRUCTION / ROUNDS / (2 * looped + 3);
    struct function *f = sized_filler(w->program, w->random, steps, looped, MAX(1, trips));

    f->known_hot = ms * PART_SAVED > compiler_cost_ms(f);
    emit_call(round, ARGUMENT, f, ARGUMENT);
}

/* 1,000 functions of one size follow Zipf's law: the nth takes 1/n of the time of the first. */
static void tail(struct workload *w)
{
    struct function *round = function_new(w->program, "round");

    for (int rank = 1; rank <= 1000; rank++)
        add_to_round(w, round, 4, 4, 400.0 / rank);
    emit(round, OP_RETURN, ARGUMENT, 0, 0);
    repeat(w, round, ROUNDS, 0);
}

/* 40 functions of 12 to 2,052 instructions take 4 to 256 ms each, whatever their size. */
static void costs(struct workload *w)
{
    struct function *round = function_new(w->program, "round");

    for (int i = 0; i < 40; i++) {
        int doublings = g_rand_int_range(w->random, 0, 9);
        int looped = 4 << g_rand_int_range(w->random, 0, doublings + 1);
        add_to_round(w, round, 4 << doublings, looped, 4 << g_rand_int_range(w->random, 0, 7));
    }
    emit(round, OP_RETURN, ARGUMENT, 0, 0);
    repeat(w, round, ROUNDS, 0);
}

static GPtrArray *assemble(void (*write_main)(struct workload *), double scale)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct workload w = {.program = program_new(), .scale = scale, .random = random};

    w.main = function_new(w.program, "main");
    w.answer = variable(w.main, 0);
    write_main(&w);
    emit(w.main, OP_RETURN, w.answer, 0, 0);
    return w.program;
}

GPtrArray *workload_new(const char *name, double scale)
{
    static const struct {
        const char *name;
        void (*write_main)(struct workload *);
    } workloads[] = {{"kernel", kernel}, {"phases", phases}, {"flat", flat},  {"startup", startup},
                     {"server", server}, {"tail", tail},     {"costs", costs}};

    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++)
        if (g_str_equal(name, workloads[i].name))
            return assemble(workloads[i].write_main, scale);
    return NULL;
}
