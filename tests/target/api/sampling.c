/* sampling.c - starting and stopping, and which threads are sampled. */
#include "target/api/host.h"
#include "target/api/targets.h"

#include <sys/resource.h>

enum { WORK_MS = 200, ROOM_MS = 60 };

static BURNER(work);

/* With these, the total is the sampled time in milliseconds. */
static void charge_innermost_only(void)
{
    use_plain_ledger();
    set("parent2", 0);
}

static bool is_sampled(void)
{
    double before = get("total");

    work(50);
    return get("total") > before;
}

START_TEST(starts_are_counted)
{
    charge_innermost_only();
    ck_assert_int_eq(hotcharge_stop(), -EINVAL);
    ck_assert(!is_sampled());
    ck_assert_int_eq(hotcharge_start(), 0);
    ck_assert_int_eq(hotcharge_start(), 0);
    ck_assert_int_eq(hotcharge_stop(), 0);
    ck_assert(is_sampled());
    ck_assert_int_eq(hotcharge_stop(), 0);
    ck_assert(!is_sampled());
    ck_assert_double_gt(get("total"), 0);
    ck_assert_int_eq(hotcharge_stop(), -EINVAL);
    ck_assert_int_eq(hotcharge_start(), 0);
    ck_assert(is_sampled());
}

START_TEST(a_host_resumes_itself_and_samples_beyond_the_duration)
{
    build_target("host", "outlasting.c", LINKED);
    run_target("\"$HOTCHARGE\" run --paused --duration 0.1 --report text ./host text");
}

START_TEST(a_start_that_gets_no_clock_fails_and_is_not_counted)
{
    struct rlimit usual;

    charge_innermost_only();
    ck_assert_int_eq(getrlimit(RLIMIT_SIGPENDING, &usual), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, usual.rlim_max}), 0);
    ck_assert_int_eq(hotcharge_start(), -EAGAIN);
    ck_assert_int_eq(setrlimit(RLIMIT_SIGPENDING, &usual), 0);
    ck_assert(!is_sampled());
    ck_assert_int_eq(hotcharge_stop(), -EINVAL);
    ck_assert_int_eq(hotcharge_start(), 0);
    ck_assert(is_sampled());
}

START_TEST(time_while_stopped_is_never_charged)
{
    charge_innermost_only();
    for (int round = 0; round < 2; round++) {
        work(WORK_MS / 2.0);
        ck_assert_int_eq(hotcharge_start(), 0);
        ck_assert_int_eq(hotcharge_thread_attach(), 0);
        work(WORK_MS / 2.0);
        ck_assert_int_eq(hotcharge_stop(), 0);
    }
    ck_assert_double_eq_tol(get("total"), WORK_MS, ROOM_MS);
}

static void *work_once_started(void *has_started)
{
    await(has_started, 1);
    work(WORK_MS);
    return NULL;
}

START_TEST(threads_from_before_and_after_the_start_are_sampled)
{
    _Atomic int has_started = 0;
    pthread_t earlier = start_thread(work_once_started, &has_started);

    charge_innermost_only();
    usleep(10000);
    ck_assert_int_eq(hotcharge_start(), 0);
    has_started = 1;
    pthread_join(earlier, NULL);
    ck_assert_double_eq_tol(get("total"), WORK_MS, ROOM_MS);
    pthread_join(start_thread(work_once_started, &has_started), NULL);
    ck_assert_double_eq_tol(get("total"), 2 * WORK_MS, ROOM_MS);
}

static void sample_until_own_stop(void)
{
    REQUIRE(is_sampled());
    REQUIRE(hotcharge_stop() == 0 && !is_sampled());
}

START_TEST(a_child_inherits_the_start_and_stops_only_itself)
{
    charge_innermost_only();
    ck_assert_int_eq(hotcharge_start(), 0);
    assert_in_child(sample_until_own_stop);
    ck_assert(is_sampled());
}

START_TEST(native_code_can_be_charged_but_not_unregistered)
{
    struct hotcharge_entry hottest;

    charge_innermost_only();
    ck_assert_int_eq(hotcharge_start(), 0);
    work(WORK_MS);
    ck_assert_int_eq(hotcharge_stop(), 0);
    ck_assert_int_eq(hotcharge_top(&hottest, 1), 1);
    ck_assert_int_eq(hotcharge_code_unregister(hottest.code), -EINVAL);
    charge(hottest.code, 10);
    assert_near(charge_of(hottest.code), hottest.charge + 10);
}

/* The zeroed data is the mapping that follows the file's last. */
START_TEST(the_sparse_tables_refuse_huge_pages)
{
    skip_unless_succeeds("test -e /sys/kernel/mm/transparent_hugepage");
    struct outcome flags = shell("awk '/^[0-9a-f]+-/ { follows = ours; ours = /libhotcharge/ } "
                                 "/^VmFlags/ && follows && !ours' /proc/%d/smaps",
                                 getpid());

    assert_contains(flags.out, " nh");
}

START_TEST(under_dlopen_a_thread_is_sampled_once_it_attaches)
{
    build_target("late_load", "late_load.c", "");
    ck_assert_str_eq(run_target("./late_load \"$LIBHOTCHARGE\"").out,
                     "loader: sampled\nnew thread: unseen\nattached: sampled\nclosed: survived\n");
}

START_TEST(each_phase_fires_its_own_hot_function_soon)
{
    build_target("phases", "phases.c", LINKED);

    json_t *result = json_loads(run_target("./phases").out, 0, NULL);
    ck_assert_double_lt(number_at(result, "first_ms"), 1000);
    ck_assert_double_lt(number_at(result, "second_ms"), 1500);
    ck_assert_double_le(number_at(result, "cold_firings"), 2);
    json_decref(result);
}

TEST_CASE("sampling")
{
    tcase_add_test(tests, starts_are_counted);
    tcase_add_test(tests, a_host_resumes_itself_and_samples_beyond_the_duration);
    tcase_add_test(tests, a_start_that_gets_no_clock_fails_and_is_not_counted);
    tcase_add_test(tests, time_while_stopped_is_never_charged);
    tcase_add_test(tests, threads_from_before_and_after_the_start_are_sampled);
    tcase_add_test(tests, a_child_inherits_the_start_and_stops_only_itself);
    tcase_add_test(tests, native_code_can_be_charged_but_not_unregistered);
    tcase_add_test(tests, the_sparse_tables_refuse_huge_pages);
    tcase_add_test(tests, under_dlopen_a_thread_is_sampled_once_it_attaches);
    tcase_add_test(tests, each_phase_fires_its_own_hot_function_soon);
}
