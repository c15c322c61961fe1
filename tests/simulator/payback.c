/* payback.c - how the payback rule does on simulated programs. */
#include "simulator/programs.h"
#include "simulator/simulation.h"
#include "support/support.h"

static const struct policy usual = {.hz = 250, .horizon_seconds = 2};
static const struct policy fast = {.hz = 1000, .horizon_seconds = 2};

START_TEST(no_program_takes_twice_the_oracles_time)
{
    for (const char *const *name = program_names(); *name; name++)
        ck_assert_msg(simulate(*name, usual, 1).over_oracle < 2, "%s", *name);
}

START_TEST(at_1000_hz_the_plain_shapes_are_near_the_oracle)
{
    static const char *const names[] = {"kernel", "phases", "flat", "startup", "server", "bursts"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        ck_assert_msg(simulate(names[i], fast, _i).over_oracle < 1.25, "%s", names[i]);
}

START_TEST(looking_ahead_beats_waiting_until_it_has_paid)
{
    ck_assert_double_lt(simulate("flat", usual, _i).over_oracle,
                        simulate("flat", (struct policy){.hz = 250}, _i).over_oracle - 0.1);
}

START_TEST(an_hour_compiles_each_hot_set_and_little_else)
{
    struct score score = simulate("hour", usual, 1);

    ck_assert_int_eq(score.compiles - score.wasted_compiles, 60 * 100);
    ck_assert_int_lt(score.wasted_compiles, 300); /* of 32,000 that do not pay */
    ck_assert_double_lt(score.over_oracle, 1.1);
}

TEST_CASE("payback")
{
    tcase_add_test(tests, no_program_takes_twice_the_oracles_time);
    tcase_add_loop_test(tests, at_1000_hz_the_plain_shapes_are_near_the_oracle, 1, 4);
    tcase_add_loop_test(tests, looking_ahead_beats_waiting_until_it_has_paid, 1, 4);
    tcase_add_test(tests, an_hour_compiles_each_hot_set_and_little_else);
}
