/* processes.c - the tables of processes and programs, from known figures. */
#include "model/profile/programs.h"
#include "model/profile/totals.h"
#include "support/known.h"
#include "support/support.h"

static const guint64 MS = 1000000;

static void add_run(struct hc_profile *profile, const char *command, guint64 user_ms,
                    guint64 end_ms)
{
    const GPtrArray *all = profile->catalog->processes;
    const struct hc_process *process =
        hc_catalog_add_process(profile->catalog, all->pdata[0], 100 + all->len, command);
    struct hc_process_time time = {process, process->program, .user_ns = user_ms * MS,
                                   .wall_ns = 2 * user_ms * MS, .end_ns = end_ms * MS};

    g_array_append_val(profile->sum.process_times, time);
}

/* The processes' own times come to 0.8 s, and they may take 0.2 s more. */
static struct hc_profile *build(guint64 system_ms)
{
    struct hc_profile *profile = known_empty_profile();

    add_run(profile, "/usr/bin/cc1 a.c", 400, 50);
    add_run(profile, "cc1 b.c", 300, 50);
    add_run(profile, "ld a.o b.o", 100, 100);
    profile->sum.user_ns = (gint64)(800 * MS);
    profile->sum.system_ns = (gint64)(system_ms * MS);
    profile->sum.has_kernel_times = true;
    return profile;
}

static const struct {
    guint64 system_ms;
    const char *arguments;
    const char *text;
} cases[] = {
    {100, "--by program", "83.3%  0.750 s  0.700 s  0.050 s  1.450 s      2  cc1\n"},
    {100, "--by program", "0.100 s of the CPU time, known only for the whole run"},
    {100, "", "16.7%  0.150 s  0.100 s  0.050 s  0.250 s      1  ld\n"},
    {100, "--by process", "0.425 s  0.400 s  0.025 s  0.825 s  101  /usr/bin/cc1 a.c\n"},
    {100, "--by program log", "83.3%  1.500 s  1.400 s  0.100 s  2.900 s      4  cc1\n"},
    {1200, "--by program", "40.0%  0.800 s"},
    {1200, "--by program", "1.00 s of the CPU time is of no known process"},
    {100, "--by program --process b.c", "100.0%  0.300 s  0.300 s  0.000 s  0.600 s      1  cc1\n"},
    {100, "--by program --from 1ms", "can be selected only by --process"},
};

START_TEST(the_trees_time_is_shared_out_within_bounds)
{
    known_write_log_to("log", build(cases[_i].system_ms));
    assert_contains(shell("\"$HOTCHARGE\" report %s log", cases[_i].arguments).out, cases[_i].text);
}

START_TEST(totals_keep_sums_by_program_within_a_limit)
{
    struct hc_profile *profile = build(0);

    for (int i = 0; i < 2 * HC_MOST_TOTALS_PROGRAMS; i++) {
        g_autofree char *name = g_strdup_printf("test%d", i);

        add_run(profile, name, 1, 0);
    }

    struct hc_sweep *sweep = hc_sweep_begin(profile->catalog);
    hc_totals_fold(profile, sweep);
    hc_sweep_finish(sweep);
    ck_assert_uint_eq(profile->catalog->processes->len, 0);

    struct hc_spendings programs = hc_spendings_by_program(profile);
    ck_assert_uint_eq(programs.rows->len, HC_MOST_TOTALS_PROGRAMS + 1);
    ck_assert_str_eq(hc_spending_at(&programs, 0)->program, HC_NAME_OTHER_PROGRAMS);
    ck_assert_uint_eq(hc_spending_at(&programs, 0)->runs, HC_MOST_TOTALS_PROGRAMS + 2);
    ck_assert_uint_eq(hc_spending_at(&programs, 1)->runs, 2);
    ck_assert_double_eq_tol(programs.whole, 2.8, 1e-6);
    hc_spendings_clear(&programs);
    hc_profile_free(profile);
}

TEST_CASE("processes")
{
    tcase_add_loop_test(tests, the_trees_time_is_shared_out_within_bounds, 0, G_N_ELEMENTS(cases));
    tcase_add_test(tests, totals_keep_sums_by_program_within_a_limit);
}
