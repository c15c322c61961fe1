/* policies.c - the policies that hotcharge is compared with. */
#include "policies.h"

#include "compiler.h"

/* A scaled counter gives the plain threshold to a function of this cost: a small one. */
#define USUAL_COST_MS 5.8

static void request(struct function *f)
{
    queue_add(&f, 1, TIER_BEST);
}

static void request_and_wait(struct function *f)
{
    request(f);
    queue_wait();
}

static void start_counter(const GPtrArray *program, const struct policy_options *options)
{
    for (guint i = 0; i < program->len; i++) {
        struct function *f = program->pdata[i];
        double factor = options->scaled ? compiler_cost_ms(f) / USUAL_COST_MS : 1;
        f->threshold = CLAMP(options->threshold * factor, 1, 0x1p63);
    }
    vm.on_threshold = options->wait ? request_and_wait : request;
}

static void start_oracle(const GPtrArray *program, const struct policy_options *options)
{
    g_autoptr(GPtrArray) hot = g_ptr_array_new();

    for (guint i = 0; i < program->len; i++) {
        struct function *f = program->pdata[i];
        if (f->known_hot)
            g_ptr_array_add(hot, f);
    }
    queue_add((struct function **)hot->pdata, hot->len, TIER_BEST);
    if (options->wait)
        queue_wait();
}

const struct policy *policy_find(const char *name)
{
    static const struct policy never = {.name = "never"};
    static const struct policy counter = {.name = "counter", .start = start_counter};
    static const struct policy oracle = {.name = "oracle", .start = start_oracle};
    static const struct policy *const policies[] = {&never, &counter, &hotcharge_policy, &oracle};

    for (size_t i = 0; i < G_N_ELEMENTS(policies); i++)
        if (g_str_equal(name, policies[i]->name))
            return policies[i];
    return NULL;
}
