/* policies.c - this is all that the example asks of hotcharge. */
#include "policies.h"

#include <stdlib.h>
#include <time.h>

/* A search calls no other, so one frame is enough. */
static struct hotcharge_frame frames[1];
static struct hotcharge_stack stack = {frames, G_N_ELEMENTS(frames), 0};

/* A program in service would carry on. This one is a measurement, which a failure would falsify. */
#define MUST(call) must(call, #call)

static void must(int result, const char *call)
{
    if (result >= 0)
        return;
    g_printerr("match: %s: %s\n", call, g_strerror(-result));
    exit(EXIT_FAILURE);
}

static double thread_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void compile(struct rule *rule, struct results *results)
{
    hotcharge_compile attempt = 0;
    size_t bytes = 0;

    if (rule->is_compiled) /* the counter and the trigger may both ask */
        return;
    if (rule->code)
        MUST(hotcharge_compile_begin(rule->code, &attempt));

    double began = thread_ms();
    int error = pcre2_jit_compile(rule->pattern, PCRE2_JIT_COMPLETE);
    if (error)
        fail_in_pcre2("JIT-compile a pattern", error);
    results->compile_ms += thread_ms() - began;

    if (attempt)
        MUST(hotcharge_compile_finish(attempt)); /* PCRE2 does not say where its code is */
    pcre2_pattern_info(rule->pattern, PCRE2_INFO_JITSIZE, &bytes);
    results->code_bytes += bytes;
    results->compiled++;
    rule->is_compiled = true;
}

static enum hotcharge_verdict on_trigger(const struct hotcharge_trigger *trigger, void *results)
{
    compile(trigger->data, results);
    return HOTCHARGE_DONE;
}

static void start_triggers(struct rule_set *set, double cost_ms, struct results *results)
{
    MUST(hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST));
    MUST(hotcharge_set("cost", cost_ms));
    for (guint i = 0; i < set->rules->len; i++) {
        struct rule *rule = &g_array_index(set->rules, struct rule, i);
        char name[32];

        g_snprintf(name, sizeof name, "rule %u", i + 1);
        MUST(hotcharge_code_register(name, NULL, 0, &rule->code));
        MUST(hotcharge_code_set_data(rule->code, rule));
    }
    MUST(hotcharge_stack_use(&stack));
    MUST(hotcharge_on_trigger(on_trigger, results, HOTCHARGE_ON_POLL));
    MUST(hotcharge_start());
}

static void stop_triggers(void)
{
    MUST(hotcharge_stop());
    MUST(hotcharge_on_trigger(NULL, NULL, HOTCHARGE_ON_POLL));
}

/* pcre2_match() runs a pattern's machine code if it has any. No pattern matches an empty text. */
static void find_all(const struct search *search, pcre2_match_data *match, struct results *results)
{
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(match);

    for (PCRE2_SIZE from = 0;; from = bounds[1]) {
        int found = pcre2_match(search->rule->pattern, (PCRE2_SPTR)search->subject, search->length,
                                from, 0, match, NULL);
        if (found == PCRE2_ERROR_NOMATCH)
            return;
        if (found < 0)
            fail_in_pcre2("search", found);
        results->matches++;
        results->checksum = results->checksum * 31 + bounds[0] + bounds[1];
    }
}

struct results policy_run(const struct policy *policy, struct rule_set *set)
{
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    struct results results = {0};
    bool has_triggers = policy->cost_ms > 0;

    if (!match)
        fail_in_pcre2("search", PCRE2_ERROR_NOMEMORY);
    for (guint i = 0; policy->compiles_all && i < set->rules->len; i++)
        compile(&g_array_index(set->rules, struct rule, i), &results);
    if (has_triggers)
        start_triggers(set, policy->cost_ms, &results);

    for (guint i = 0; i < set->searches->len; i++) {
        const struct search *search = &g_array_index(set->searches, struct search, i);

        if (++search->rule->searches == policy->threshold)
            compile(search->rule, &results);
        if (has_triggers) {
            hotcharge_stack_push(&stack, search->rule->code);
            find_all(search, match, &results);
            hotcharge_stack_pop(&stack);
            hotcharge_poll();
        } else {
            find_all(search, match, &results);
        }
    }

    if (has_triggers)
        stop_triggers();
    pcre2_match_data_free(match);
    return results;
}
