/* programs.c - the first seven have the shapes of examples/vm's workloads. */
#include "simulator/programs.h"

static const double SMALL_COST_MS = 5.8;

static void add_function(struct program *program, double cost_ms, double call_ms)
{
    struct function function = {cost_ms, call_ms, 0};

    g_array_append_val(program->functions, function);
}

static void add_phase(struct program *program, guint first, guint count, guint rounds)
{
    struct phase phase = {first, count, rounds};

    g_array_append_val(program->phases, phase);
    for (guint i = first; i < first + count; i++)
        g_array_index(program->functions, struct function, i).calls += rounds;
}

static void run_latest(struct program *program, guint count, guint rounds)
{
    add_phase(program, program->functions->len - count, count, rounds);
}

static void run_alike(struct program *program, guint count, double cost_ms, double call_ms,
                      guint rounds)
{
    for (guint i = 0; i < count; i++)
        add_function(program, cost_ms, call_ms);
    run_latest(program, count, rounds);
}

static void run_once_each(struct program *program, guint count, GRand *random)
{
    for (guint i = 0; i < count; i++)
        add_function(program, SMALL_COST_MS, 0.0016 * (1 << g_rand_int_range(random, 0, 12)));
    run_latest(program, count, 1);
}

static void kernel(struct program *program, GRand *random G_GNUC_UNUSED)
{
    run_alike(program, 1, 10, 1, 5000);
}

static void phases(struct program *program, GRand *random G_GNUC_UNUSED)
{
    for (int i = 0; i < 3; i++)
        run_alike(program, 1, 10, 1, 20000);
}

static void flat(struct program *program, GRand *random G_GNUC_UNUSED)
{
    run_alike(program, 200, SMALL_COST_MS, 0.04, 400);
}

static void startup(struct program *program, GRand *random)
{
    run_once_each(program, 2000, random);
    run_alike(program, 1, 10, 1, 1000);
}

static void server(struct program *program, GRand *random G_GNUC_UNUSED)
{
    run_alike(program, 1, 10, 2.5, 300);
}

static void tail(struct program *program, GRand *random G_GNUC_UNUSED)
{
    for (int rank = 1; rank <= 1000; rank++)
        add_function(program, SMALL_COST_MS, 2.0 / rank);
    run_latest(program, 1000, 200);
}

static void costs(struct program *program, GRand *random)
{
    for (int i = 0; i < 40; i++) {
        int instructions = 4 + (8 << g_rand_int_range(random, 0, 9));

        add_function(program, 4 + 0.15 * instructions,
                     0.02 * (1 << g_rand_int_range(random, 0, 7)));
    }
    run_latest(program, 40, 200);
}

/* A few hot functions are no sign that the code after them will come back. */
static void loader(struct program *program, GRand *random)
{
    run_alike(program, 4, SMALL_COST_MS, 0.2, 500);
    startup(program, random);
}

/* Code that runs once, but for long enough to be sampled several times. */
static void bursts(struct program *program, GRand *random G_GNUC_UNUSED)
{
    run_alike(program, 200, 30, 12, 1);
}

/*
 * An hour of CPU time, compiled. Each minute has a new hot set and code that runs once, and calls
 * 2,000 old functions too briefly for a compile to pay.
 */
static void hour(struct program *program, GRand *random)
{
    const guint rare = 2000;

    run_alike(program, rare, 30, 0.2, 1);
    for (int minute = 0; minute < 60; minute++) {
        add_phase(program, 0, rare, 1);
        run_once_each(program, 500, random);
        run_alike(program, 100, 30, 20, 290);
    }
}

static const char *const names[] = {"kernel", "phases", "flat",   "startup", "server", "tail",
                                    "costs",  "loader", "bursts", "hour",    NULL};
static void (*const writers[])(struct program *, GRand *) = {
    kernel, phases, flat, startup, server, tail, costs, loader, bursts, hour};

const char *const *program_names(void)
{
    return names;
}

struct program program_new(const char *name, GRand *random)
{
    struct program program = {g_array_new(FALSE, FALSE, sizeof(struct function)),
                              g_array_new(FALSE, FALSE, sizeof(struct phase))};

    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++)
        if (g_str_equal(name, names[i]))
            writers[i](&program, random);
    return program;
}

void program_clear(struct program *program)
{
    g_array_unref(program->functions);
    g_array_unref(program->phases);
}
