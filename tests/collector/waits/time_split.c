/* time_split.c - how sleep is shared out, for threads whose every moment is known. */
#include "collector/waits/time_split.h"

#include "support/support.h"

enum { MS = 1000000, REACH = 80 * MS };

START_TEST(short_sleeps_are_shared_in_proportion)
{
    /* Each round of 10 ms runs for 4, sleeps for 1 in one place, and for 5 in another. */
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct hc_time_split time_split = {0};
    double in_place[3] = {0};
    int last_place = 0;
    uint64_t now = 0;

    for (int i = 0; i < 20000; i++) {
        now += g_rand_int_range(random, 10 * MS, 30 * MS);

        uint64_t rounds = now / (10 * MS);
        uint64_t phase = now % (10 * MS);
        int place = (phase >= 4 * MS) + (phase >= 5 * MS);
        struct hc_look look = {
            now, {rounds * 4 * MS + MIN(phase, 4 * MS), 0, 2 * rounds + 1 + (place == 2)}, place};
        struct hc_shares shares = hc_time_split_advance(&time_split, look, REACH);

        in_place[last_place] += (double)shares.before_ns;
        in_place[place] += (double)shares.after_ns;
        in_place[0] += (double)shares.nowhere_ns;
        last_place = place;
    }
    ck_assert_double_eq_tol(in_place[1] / (double)now, 0.1, 0.01);
    ck_assert_double_eq_tol(in_place[2] / (double)now, 0.5, 0.01);
    ck_assert_double_lt(in_place[0] / (double)now, 0.005);
}

START_TEST(long_gaps_after_the_usual_place_do_not_favour_it)
{
    /* It only sleeps, for 1 ms at a time, and one sleep in 20 is in a rare place. */
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct hc_time_split time_split = {.last.is_asleep = true};
    double in_rare_place = 0;
    bool was_rare = false;
    uint64_t now = 0;

    for (int i = 0; i < 100000; i++) {
        now += g_rand_int_range(random, 10 * MS, 30 * MS) + (was_rare ? 0 : 40 * MS);

        bool is_rare = now / MS % 20 == 0;
        struct hc_shares shares = hc_time_split_advance(
            &time_split, (struct hc_look){now, {0, 0, now / MS}, true}, REACH);

        in_rare_place += (double)(was_rare * shares.before_ns + is_rare * shares.after_ns);
        was_rare = is_rare;
    }
    ck_assert_double_eq_tol(in_rare_place / (double)now, 0.05, 0.004);
}

START_TEST(sleep_between_two_looks_is_noticed_once)
{
    struct hc_time_split time_split = {0};

    hc_time_split_advance(&time_split, (struct hc_look){60 * MS, {56 * MS, 0, 1}, false}, REACH);
    ck_assert(!hc_time_split_missed_sleep(&time_split)); /* the counts may be a tick behind */
    hc_time_split_advance(&time_split, (struct hc_look){120 * MS, {100 * MS, 0, 2}, false}, REACH);
    ck_assert(hc_time_split_missed_sleep(&time_split));
    ck_assert(!hc_time_split_missed_sleep(&time_split));
}

START_TEST(time_in_the_queue_is_not_sleep)
{
    struct hc_time_split time_split = {.last.counts = {MS, 0, 1}};
    struct hc_shares queued =
        hc_time_split_advance(&time_split, (struct hc_look){900 * MS, {MS, 0, 1}, false}, REACH);
    struct hc_shares after = hc_time_split_advance(
        &time_split, (struct hc_look){920 * MS, {6 * MS, 910 * MS, 2}, true}, REACH);

    ck_assert_uint_eq(queued.after_ns + queued.nowhere_ns + after.nowhere_ns, 0);
    ck_assert_uint_eq(after.queued_ns, 910 * MS);
    ck_assert_uint_eq(after.after_ns, 5 * MS);
}

START_TEST(sleep_far_from_any_look_gets_no_place)
{
    struct hc_time_split time_split = {.last.is_asleep = true};
    struct hc_shares shares =
        hc_time_split_advance(&time_split, (struct hc_look){1000 * MS, {MS, 0, 9}, true}, REACH);

    ck_assert_uint_eq(shares.before_ns, REACH);
    ck_assert_uint_eq(shares.after_ns, REACH);
    ck_assert_uint_eq(shares.nowhere_ns, 999 * MS - 2 * REACH);
}

TEST_CASE("time_split")
{
    tcase_add_test(tests, short_sleeps_are_shared_in_proportion);
    tcase_add_test(tests, long_gaps_after_the_usual_place_do_not_favour_it);
    tcase_add_test(tests, sleep_between_two_looks_is_noticed_once);
    tcase_add_test(tests, time_in_the_queue_is_not_sleep);
    tcase_add_test(tests, sleep_far_from_any_look_gets_no_place);
}
