/* policies.c - runs the PCRE2 example: its answers, and what each policy compiles. */
#include "support/support.h"

#include <stdlib.h>

#define MATCH "\"$BUILD_DIR/examples/pcre2/match\" "

/* At a tenth of its size, `slow` is one slow rule among 500 that search two lines each. */
static struct outcome run(const char *arguments)
{
    struct outcome outcome = shell(MATCH "--scale 0.1 %s", arguments);

    ck_assert_msg(outcome.status == 0, "%s: %s", arguments, outcome.err);
    return outcome;
}

static long compiled(struct outcome outcome)
{
    const char *place = strstr(outcome.err, "compiled=");

    ck_assert_ptr_nonnull(place);
    return strtol(place + strlen("compiled="), NULL, 10);
}

START_TEST(every_policy_gives_the_same_answers)
{
    struct outcome none = run("mixed none");
    struct outcome all = run("mixed all");
    struct outcome counter = run("mixed counter");

    ck_assert_int_gt(strtol(none.out, NULL, 10), 0);
    ck_assert_str_eq(all.out, none.out);
    ck_assert_str_eq(counter.out, none.out);
    ck_assert_str_eq(run("mixed hotcharge").out, none.out);
    ck_assert_str_eq(run("mixed both").out, none.out);
    ck_assert_str_ne(run("mixed all --seed 2").out, none.out);
    ck_assert_int_eq(compiled(none), 0);
    ck_assert_int_eq(compiled(all), 551);
    ck_assert_int_eq(compiled(counter), 50);
}

START_TEST(the_trigger_finds_a_slow_rule_that_the_counter_misses)
{
    ck_assert_int_eq(compiled(run("slow counter")), 0);

    /* A sample may also land in a rule that is seldom used, and get it compiled. */
    struct outcome triggered = shell("HOTCHARGE_JITLOG=log " MATCH "--scale 0.1 slow hotcharge");
    ck_assert_int_eq(triggered.status, 0);
    ck_assert_int_lt(compiled(triggered), 100);
    ck_assert_double_gt(
        function_value(shell_json("\"$HOTCHARGE\" report --json log"), "rule 501", "triggers"), 0);
}

static const char *const mistakes[][2] = {
    {"flat", "give a rule set and a policy"},   {"steep none", "the rule set must be"},
    {"flat some", "the policy must be"},        {"flat none --scale 0", "--scale must be"},
    {"flat both --cost nan", "--cost must be"}, {"flat both --threshold 0", "--threshold must be"},
};

START_TEST(a_mistake_is_named)
{
    struct outcome outcome = shell(MATCH "%s", mistakes[_i][0]);

    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, mistakes[_i][1]);
}

TEST_CASE("pcre2")
{
    tcase_add_test(tests, every_policy_gives_the_same_answers);
    tcase_add_test(tests, the_trigger_finds_a_slow_rule_that_the_counter_misses);
    tcase_add_loop_test(tests, a_mistake_is_named, 0, G_N_ELEMENTS(mistakes));
}
