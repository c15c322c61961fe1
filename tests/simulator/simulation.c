/* simulation.c - as in examples/vm, a compile takes effect at the function's next call. */
#include "simulator/simulation.h"

#include "base/payback.h"
#include "simulator/programs.h"

struct function_state {
    struct hc_payback_history history;
    double interpreted_ms;
    bool is_compiled;
};

struct run {
    struct policy policy;
    GRand *random;
    struct hc_payback rule;
    double cpu_ms;
    double next_sample_in_ms;
    struct score score;
};

static bool repays(const struct function *function)
{
    return function->calls * function->call_ms * HC_PART_SAVED > function->cost_ms;
}

static void compile(struct run *run, const struct function *function, struct function_state *state)
{
    state->is_compiled = true;
    run->cpu_ms += function->cost_ms;
    run->score.compiles++;
    run->score.wasted_compiles += !repays(function);
}

static void sample(struct run *run, const struct function *function, struct function_state *state)
{
    double horizon = run->policy.horizon_seconds;

    hc_payback_sample(&run->rule, &state->history, 1000 / run->policy.hz, horizon);
    if (!state->is_compiled &&
        hc_payback_gain(&run->rule, &state->history, horizon) >= function->cost_ms) {
        hc_payback_spend(&state->history);
        compile(run, function, state);
    }
}

static void call(struct run *run, const struct function *function, struct function_state *state)
{
    double ms = function->call_ms * (state->is_compiled ? 1 - HC_PART_SAVED : 1);

    run->cpu_ms += ms;
    if (run->policy.counter > 0) {
        state->interpreted_ms += ms;
        if (!state->is_compiled && state->interpreted_ms >= run->policy.counter * function->cost_ms)
            compile(run, function, state);
        return;
    }
    /* Jitter stands for the noise that keeps a real clock out of step with a program's rounds. */
    run->next_sample_in_ms -= ms;
    while (run->next_sample_in_ms <= 0) {
        sample(run, function, state);
        run->next_sample_in_ms += g_rand_double_range(run->random, 750, 1250) / run->policy.hz;
    }
}

static double oracle_ms(const struct program *program)
{
    double sum = 0;

    for (guint i = 0; i < program->functions->len; i++) {
        const struct function *function = &g_array_index(program->functions, struct function, i);
        double ms = function->calls * function->call_ms;

        sum += repays(function) ? function->cost_ms + ms * (1 - HC_PART_SAVED) : ms;
    }
    return sum;
}

struct score simulate(const char *program_name, struct policy policy, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct program program = program_new(program_name, random);
    g_autofree struct function_state *states =
        g_new0(struct function_state, program.functions->len);
    struct run run = {.policy = policy, .random = random};

    if (policy.hz > 0)
        run.next_sample_in_ms = g_rand_double(random) * 1000 / policy.hz;
    for (guint p = 0; p < program.phases->len; p++) {
        struct phase phase = g_array_index(program.phases, struct phase, p);

        for (guint round = 0; round < phase.rounds; round++)
            for (guint i = phase.first; i < phase.first + phase.count; i++)
                call(&run, &g_array_index(program.functions, struct function, i), &states[i]);
    }
    run.score.over_oracle = run.cpu_ms / oracle_ms(&program);
    program_clear(&program);
    return run.score;
}
