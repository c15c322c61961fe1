/* noise.c - false alarms and power, on simulated runs. */
#include "support/known.h"
#include "support/support.h"
#include "views/diff/paths.h"

#include <math.h>

enum { PAIRS = 100, TAIL_FUNCTIONS = 100, EVEN_PATH = 2 };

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
    int any_path;
    int even; /* the total of that caller of half the tail */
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

    const struct hc_node *outermost = known_call(profile, NULL, known_object(profile, "main"), 0);
    const struct hc_node *callers[] = {
        known_call(profile, outermost, known_object(profile, "even"), 0),
        known_call(profile, outermost, known_object(profile, "odd"), 0)};

    for (int i = 0; i <= TAIL_FUNCTIONS; i++) {
        g_autofree char *name = i ? g_strdup_printf("tail%d", i) : g_strdup("target");
        double seconds = i ? workload.tail_seconds / i / tail_sum : workload.target_seconds;
        guint64 count = poisson(random, seconds * workload.hz * speed *
                                            g_rand_double_range(random, 0.98, 1.02));

        known_row(
            profile,
            known_call(profile, i ? callers[i % 2] : outermost, known_object(profile, name), 0),
            (struct hc_weight){count, (guint64)((double)count * 1e9 / workload.hz)});
    }
    return profile;
}

static void count_marked_paths(const struct hc_comparison *comparison, struct alarms *alarms)
{
    g_autoptr(GArray) paths = hc_paths_of(comparison);
    bool any = false;

    for (guint i = 0; i < paths->len; i++)
        any |= hc_path_at(paths, i)->self_changed || hc_path_at(paths, i)->total_changed;
    alarms->any_path += any;
    alarms->even += hc_path_at(paths, EVEN_PATH)->total_changed;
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
        count_marked_paths(comparison, &alarms);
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
    struct alarms alarms = count_alarms(identical[_i][0], identical[_i][1]);

    ck_assert_int_le(alarms.any, 5);
    ck_assert_int_le(alarms.any_path, 5);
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

START_TEST(a_caller_of_many_small_changes_is_found)
{
    ck_assert_int_ge(
        count_alarms((struct workload){20, 4, 250}, (struct workload){20, 6, 250}).even, 80);
}

/* The whole program is marked, but its parts only seldom outrun it. */
START_TEST(a_slower_machine_does_not_mark_the_callers)
{
    ck_assert_int_le(
        count_alarms((struct workload){0, 10, 250}, (struct workload){0, 13, 250}).even, 5);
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
    tcase_add_test(tests, a_caller_of_many_small_changes_is_found);
    tcase_add_test(tests, a_slower_machine_does_not_mark_the_callers);
    tcase_add_test(tests, a_faster_function_does_not_make_the_others_slower);
}
