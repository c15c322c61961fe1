/*
 * triggers.c - the hotcharge policy. With the push and pop in vm_call(), this is all that the VM
 * asks of the library.
 *
 * It says what each function costs to compile, and samples faster. A function gets the
 * best tier, as under the other policies. With --tiered, its first trigger gets it the quick tier,
 * and it is re-armed with a higher watermark for a second.
 */
#include "policies.h"

#include "compiler.h"
#include "gathering.h"

#include <stdlib.h>

#define BEST_TIER_WATERMARK 0.3

/* A sample at the default rate weighs 4 ms, which is about what a small function costs. */
#define SAMPLES_A_SECOND 1000

static bool is_tiered;
static struct hotcharge_frame frames[256];
static struct hotcharge_stack shadow = {frames, G_N_ELEMENTS(frames), 0};

/* A VM in service would carry on. This one is a measurement, which a failure would falsify. */
#define MUST(call) must(call, #call)

static void must(int result, const char *call)
{
    if (result >= 0)
        return;
    g_printerr("vm: %s: %s\n", call, g_strerror(-result));
    _Exit(EXIT_FAILURE); /* exit() would run libgccjit's destructors under a compile */
}

static enum hotcharge_verdict on_trigger(const struct hotcharge_trigger *trigger,
                                         G_GNUC_UNUSED void *unused)
{
    struct function *f = trigger->data;

    if (trigger->cause == HOTCHARGE_BY_PAYBACK && !f->is_requested) {
        gathering_add(f, trigger->saving_ms);
        return f->is_requested ? HOTCHARGE_DONE : HOTCHARGE_REARM;
    }
    if (is_tiered || !f->is_requested)
        queue_add(&f, 1, is_tiered && !f->is_requested ? TIER_QUICK : TIER_BEST);
    f->is_requested = true;
    return HOTCHARGE_DONE;
}

static void on_begun(struct compile *compile)
{
    MUST(hotcharge_compile_begin(compile->function->code, &compile->attempt));
}

static void on_ended(struct compile *compile)
{
    const struct function *f = compile->function;
    const struct compile *old = f->compiled;

    if (!compile->entry) {
        MUST(hotcharge_compile_decline(compile->attempt, compile->refusal));
    } else if (old) {
        MUST(hotcharge_compile_replace(compile->attempt, compile->entry, compile->size,
                                       old->attempt));
    } else {
        MUST(hotcharge_compile_done(compile->attempt, compile->entry, compile->size));
    }
    if (compile->entry && compile->tier == TIER_QUICK) {
        MUST(hotcharge_code_set_watermark(f->code, BEST_TIER_WATERMARK));
        MUST(hotcharge_code_rearm(f->code));
    }
}

static void on_freed(struct compile *compile)
{
    MUST(hotcharge_compile_free(compile->attempt));
}

static void start(const GPtrArray *program, const struct policy_options *options)
{
    is_tiered = options->tiered;
    for (guint i = 0; i < program->len; i++) {
        struct function *f = program->pdata[i];
        MUST(hotcharge_code_register(f->name, NULL, 0, &f->code));
        MUST(hotcharge_code_set_data(f->code, f));
        if (!is_tiered)
            MUST(hotcharge_code_set_cost(f->code, compiler_cost_ms(f)));
    }
    /* A warm start has little left to find, so faster sampling would not repay its interrupts. */
    if (!is_tiered && !g_getenv("HOTCHARGE_HZ") && !g_getenv("HOTCHARGE_WARM"))
        hotcharge_set("hz", SAMPLES_A_SECOND); /* refused if a profiler is sampling already */
    if (options->budget > 0)
        MUST(hotcharge_set("budget", options->budget));
    MUST(hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST));
    MUST(hotcharge_stack_use(&shadow));
    vm.shadow = &shadow;
    MUST(hotcharge_on_trigger(on_trigger, NULL, HOTCHARGE_ON_THREAD));
    MUST(hotcharge_start());
}

static void stop(void)
{
    MUST(hotcharge_stop());
    MUST(hotcharge_on_trigger(NULL, NULL, HOTCHARGE_ON_THREAD));
}

static const struct compile_observer observer = {on_begun, on_ended, on_freed};

const struct policy hotcharge_policy = {"hotcharge", start, stop, &observer};
