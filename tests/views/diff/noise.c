/* noise.c - false alarms and power, on simulated runs. */
#include "support/known.h"
#include "support/support.h"
#include "views/diff/comparison.h"

#include <math.h>

enum { PAIRS = 100, TAIL_FUNCTIONS = 100 };

/* One function, "target", and a tail in which the nth function's time goes as 1/n. */
struct workload {
    double target_seconds;
    double tail_seconds;
    double hz;
};

struct alarms {
    int any;
    int whole;
    int target;
    int tail;
};

static guint64 poisson(GRand *random, double mean)
{
    guint64 count = 0;

    while ((mean += log(1 - g_rand_double(random))) > 0)
        count++;
    return count;
}

/* The machine's speed is within 4% of usual, and each function's within 2% of that. */
static struct hc_profile *simulate(GRand *random, struct workload workload)
{
    struct hc_profile *profile = known_empty_profile();
    double speed = g_rand_double_range(random, 0.96, 1.04);
    double tail_sum = log(TAIL_FUNCTIONS) + 0.58;

    for (int i = 0; i <= TAIL_FUNCTIONS; i++) {
        g_autofree char *name = i ? g_strdup_printf("tail%d", i) : g_strdup("target");
        double seconds = i ? workload.tail_seconds / i / tail_sum : workload.target_seconds;
        guint64 count = poisson(random, seconds * workload.hz * speed *
                                            g_rand_double_range(random, 0.98, 1.02));

        known_row(profile, known_call(profile, NULL, known_object(profile, name), 0),
                  (struct hc_weight){count, (guint64)((double)count * 1e9 / workload.hz)});
    }
    return profile;
}

static struct alarms count_alarms(struct workload old, struct workload new)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct alarms alarms = {0};

    for (int pair = 0; pair < PAIRS; pair++) {
        struct hc_profile *old_profile = simulate(random, old);
        struct hc_comparison *comparison = hc_comparison_new(
            old_profile, simulate(random, new), (struct hc_comparison_rules){HC_USUAL_NOISE, NAN});
        guint target = 0;

        for (guint i = 0; i < comparison->significant; i++)
            target += g_str_equal(
                hc_difference_name(&g_array_index(comparison->functions, struct hc_difference, i)),
                "target");
        alarms.any += comparison->whole.significant || comparison->significant > 0;
        alarms.whole += comparison->whole.significant;
        alarms.target += (int)target;
        alarms.tail += comparison->significant > target;
        hc_comparison_free(comparison);
    }
    return alarms;
}

static const struct workload identical[][2] = {
    {{5, 5, 250}, {5, 5, 250}},
    {{0.1, 0.2, 250}, {0.1, 0.2, 250}},
    {{1, 2, 100}, {1, 2, 10000}},
    {{2, 2, 10000}, {2, 2, 10000}},
};

START_TEST(identical_runs_seldom_raise_an_alarm)
{
    ck_assert_int_le(count_alarms(identical[_i][0], identical[_i][1]).any, 5);
}

static const double tails[] = {0, 5, 45};

START_TEST(a_fifth_more_in_five_seconds_is_found)
{
    struct alarms alarms =
        count_alarms((struct workload){5, tails[_i], 250}, (struct workload){6, tails[_i], 250});

    ck_assert_int_ge(alarms.target, 65);
    ck_assert_int_le(alarms.tail, 5);
}

START_TEST(a_program_that_is_slower_all_over_is_found)
{
    ck_assert_int_ge(
        count_alarms((struct workload){0, 10, 250}, (struct workload){0, 12, 250}).whole, 90);
}

START_TEST(a_faster_function_does_not_make_the_others_slower)
{
    struct alarms alarms =
        count_alarms((struct workload){8, 2, 1000}, (struct workload){1, 2, 250});

    ck_assert_int_eq(alarms.target, PAIRS);
    ck_assert_int_le(alarms.tail, 5);
}

TEST_CASE("noise")
{
    tcase_add_loop_test(tests, identical_runs_seldom_raise_an_alarm, 0, G_N_ELEMENTS(identical));
    tcase_add_loop_test(tests, a_fifth_more_in_five_seconds_is_found, 0, G_N_ELEMENTS(tails));
    tcase_add_test(tests, a_program_that_is_slower_all_over_is_found);
    tcase_add_test(tests, a_faster_function_does_not_make_the_others_slower);
}
