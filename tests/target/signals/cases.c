/* cases.c - a host that uses signals sees what it would see alone, and is still profiled. */
#include "support/unharmed.h"

static const struct {
    const char *program;
    const char *cases;
} targets[] = {
    {"actions", "senders out_of_band_data nesting restarting interval_timers"},
    {"masks", "pending signalled_at_birth first_sample_merges one_thread_takes full_handler_mask "
              "long_jumps contexts raw_unblocking"},
    {"waits",
     "full_set signal_descriptor suspensions ping_pong no_new_interruptions alarms_end_reads"},
    {"stacks", "large small small_and_busy minimal disabled overflow"},
    {"children", "forked spawned vforked"},
    {"actions", "read_back"},
    {"claims", "latch latch_with_all_blocked own_handler moves_back survives_raw_reset "
               "own_handler_set_while_blocked set_in_handler set_before_jump "
               "survives_raw_exec latch_after_threads latch_blocked_before_threads"},
    {"confined", "no_timestamps dispatch strict"},
};

static const char *const rates[] = {"", "HOTCHARGE_HZ=5000"};

/* Half of what each case spends in work(). */
static const double LEAST_WORK_SECONDS = 0.06;

static void build_host(const char *program, const char *flags)
{
    /* Lazy binding would need more stack than the smallest have. */
    struct outcome built =
        shell("cc -O1 -D_GNU_SOURCE -I\"$SOURCE_DIR/tests\" -I\"$SOURCE_DIR/src\" "
              "-pthread -Wl,-z,now -o host \"$SOURCE_DIR/tests/target/signals/%s.c\" %s",
              program, flags);

    ck_assert_msg(built.status == 0, "%.2000s", built.err);
}

START_TEST(host_is_unharmed_and_profiled)
{
    g_auto(GStrv) names = g_strsplit(targets[_i].cases, " ", -1);

    build_host(targets[_i].program, "");
    for (char **name = names; *name; name++) {
        for (size_t rate = 0; rate < G_N_ELEMENTS(rates); rate++) {
            g_autofree char *command = g_strconcat("./host ", *name, NULL);
            json_t *report = profile_unharmed(rates[rate], command);
            double seconds = self_seconds(report, "work");

            ck_assert_msg(seconds > LEAST_WORK_SECONDS, "%s %s: %.3f s", rates[rate], command,
                          seconds);
        }
    }
}

START_TEST(go_loses_no_preemption)
{
    build_host("preemption", _i ? "-DWITH_GO_NOTE" : "-rdynamic");
    ck_assert_double_gt(self_seconds(profile_unharmed("HOTCHARGE_HZ=5000", "./host"), "work"),
                        LEAST_WORK_SECONDS);
}

START_TEST(the_report_says_why_a_confined_thread_is_unseen)
{
    build_host("confined", "");
    assert_contains(shell("\"$HOTCHARGE\" run -- ./host dispatch 2>&1").out,
                    "syscall user dispatch");
}

START_TEST(only_a_chosen_rate_asks_for_the_perf_clock)
{
    build_host("slow_tick", "-shared -fPIC && mv host libslow_tick.so");
    build_host("claims", "-Wl,--no-as-needed \"$PWD/libslow_tick.so\"");

    json_t *report = profile_unharmed(_i ? "HOTCHARGE_HZ=250" : "", "./host latch");
    g_autofree char *warnings = json_dumps(json_object_get(report, "warnings"), 0);

    ck_assert_msg((strstr(warnings, "perf clock") != NULL) == _i, "%s", warnings);
    if (!_i)
        ck_assert_double_eq_tol(number_at(report, "hz_reached"), 100, 1);
}

TEST_CASE("signals")
{
    tcase_add_loop_test(tests, host_is_unharmed_and_profiled, 0, G_N_ELEMENTS(targets));
    tcase_add_loop_test(tests, go_loses_no_preemption, 0, 2);
    tcase_add_loop_test(tests, only_a_chosen_rate_asks_for_the_perf_clock, 0, 2);
    tcase_add_test(tests, the_report_says_why_a_confined_thread_is_unseen);
}
