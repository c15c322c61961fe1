/* deliveries.c - where callbacks run, and who waits for them. */
#include "target/api/host.h"

#include <signal.h>

static struct tally tally;
static _Atomic int callbacks_begun;
static _Atomic int callbacks_ended;

static BURNER(sampled_work);

/* Lasts long enough to be caught running. */
static enum hotcharge_verdict linger(const struct hotcharge_trigger *trigger, void *unused)
{
    sigset_t blocked;

    (void)trigger;
    (void)unused;
    verify(callbacks_begun++ == callbacks_ended);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    verify(sigismember(&blocked, SIGINT) && sigismember(&blocked, SIGURG));
    usleep(30000);
    callbacks_ended++;
    return HOTCHARGE_DONE;
}

static void fire_new_object(void)
{
    use_plain_ledger();
    charge(new_code("hot"), 1000);
}

static void start_lingering(void)
{
    ck_assert_int_eq(hotcharge_on_trigger(linger, NULL, HOTCHARGE_ON_THREAD), 0);
    fire_new_object();
    await(&callbacks_begun, 1);
}

START_TEST(the_sampler_fires_native_code_by_each_delivery)
{
    int polled = 0;

    tally.answer = HOTCHARGE_DONE;
    set("watermark", 0.4); /* out of any caller's reach */
    listen_with(&tally, _i);
    ck_assert_int_eq(hotcharge_start(), 0);
    while (tally.calls == 0) {
        sampled_work(5);
        polled += hotcharge_poll();
    }
    ck_assert_int_eq(hotcharge_stop(), 0);
    ck_assert_int_eq(tally.calls, 1);
    ck_assert_str_eq(name_of(tally.last.code), "sampled_work");
    ck_assert_int_eq(polled, _i == HOTCHARGE_ON_POLL);
    ck_assert_int_eq(tally.last_thread == gettid(), _i != HOTCHARGE_ON_THREAD);
}

static void *work_until_told(void *is_told)
{
    while (!*(_Atomic bool *)is_told) {
        sampled_work(1);
        hotcharge_poll();
    }
    return NULL;
}

START_TEST(no_callback_begins_after_the_last_stop)
{
    _Atomic bool is_told = false;
    pthread_t worker = start_thread(work_until_told, &is_told);

    use_plain_ledger();
    set("watermark", 0.001); /* so that every sample fires */
    listen_with(&tally, _i);
    for (int round = 0; round < 10; round++) {
        ck_assert_int_eq(hotcharge_start(), 0);
        await(&tally.calls, tally.calls + 1);
        ck_assert_int_eq(hotcharge_stop(), 0);

        int calls = tally.calls;
        sampled_work(10);
        ck_assert_int_eq(tally.calls, calls);
    }
    is_told = true;
    pthread_join(worker, NULL);
}

START_TEST(a_polled_callback_waits_for_the_poll)
{
    listen_with(&tally, HOTCHARGE_ON_POLL);
    fire_new_object();
    fire_new_object();
    ck_assert_int_eq(tally.calls, 0);
    ck_assert_int_eq(hotcharge_poll(), 2);
    ck_assert_int_eq(hotcharge_poll(), 0);
}

START_TEST(a_charge_by_hand_makes_the_signal_delivery_itself)
{
    listen_with(&tally, HOTCHARGE_IN_SIGNAL);
    fire_new_object();
    ck_assert_int_eq(tally.calls, 1);
}

static enum hotcharge_verdict use_stack(const struct hotcharge_trigger *trigger, void *argument)
{
    volatile char room[63 * 1024];

    for (size_t i = 0; i < sizeof room; i++)
        room[i] = 1;
    errno = EDOM;
    return count_call(trigger, argument);
}

START_TEST(a_callback_in_the_signal_has_its_stack_and_cannot_change_errno)
{
    ck_assert_int_eq(hotcharge_on_trigger(use_stack, &tally, HOTCHARGE_IN_SIGNAL), 0);
    ck_assert_int_eq(hotcharge_start(), 0);
    errno = 0;
    while (tally.calls < 2)
        sampled_work(5);
    verify(errno == 0);
}

START_TEST(the_thread_makes_one_call_at_a_time_with_signals_blocked)
{
    start_lingering();
    fire_new_object();
    fire_new_object();
    await(&callbacks_ended, 3);
    ck_assert_int_eq(callbacks_begun, 3);
}

START_TEST(the_last_stop_waits_for_a_running_callback)
{
    start_lingering();
    ck_assert_int_eq(hotcharge_start(), 0);
    ck_assert_int_eq(hotcharge_stop(), 0);
    ck_assert_int_eq(callbacks_ended, callbacks_begun);
}

START_TEST(clearing_waits_for_a_running_callback)
{
    start_lingering();
    ck_assert_int_eq(hotcharge_on_trigger(NULL, NULL, HOTCHARGE_ON_THREAD), 0);
    ck_assert_int_eq(callbacks_ended, 1);
}

START_TEST(a_pending_trigger_follows_a_change_of_delivery)
{
    listen_with(&tally, HOTCHARGE_ON_POLL);
    fire_new_object();
    listen_with(&tally, HOTCHARGE_ON_THREAD);
    await(&tally.calls, 1);
    ck_assert_int_ne(tally.last_thread, gettid());
}

static void make_new_threads_fail(void)
{
    pthread_attr_t impossible;

    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, (size_t)1 << 60);
    ck_assert_int_eq(pthread_setattr_default_np(&impossible), 0);
}

START_TEST(a_thread_that_cannot_start_leaves_the_callback_as_it_was)
{
    tally.answer = HOTCHARGE_DONE;
    listen_with(&tally, HOTCHARGE_IN_SIGNAL);
    fire_new_object();
    make_new_threads_fail();
    ck_assert_int_eq(hotcharge_on_trigger(count_call, NULL, HOTCHARGE_ON_THREAD), -EAGAIN);
    charge(tally.last.code, 1000);
    ck_assert_int_eq(tally.calls, 1);
    fire_new_object();
    ck_assert_int_eq(tally.calls, 2);
}

static void *ask_for_thread_in_vain(void *may_begin)
{
    await(may_begin, 1);
    for (int i = 0; i < 3000; i++)
        verify(hotcharge_on_trigger(count_call, &tally, HOTCHARGE_ON_THREAD) == -EAGAIN);
    return NULL;
}

START_TEST(no_caller_counts_on_a_thread_that_another_fails_to_start)
{
    _Atomic int may_begin = 0;
    pthread_t rival = start_thread(ask_for_thread_in_vain, &may_begin);

    make_new_threads_fail();
    may_begin = 1;
    ask_for_thread_in_vain(&may_begin);
    pthread_join(rival, NULL);
}

static void await_delivery_on_thread(void)
{
    fire_new_object();
    await(&tally.calls, 1);
    REQUIRE(tally.last_thread != gettid());
}

START_TEST(a_child_gets_a_delivery_thread_of_its_own)
{
    listen_with(&tally, HOTCHARGE_ON_THREAD);
    assert_in_child(await_delivery_on_thread);
    ck_assert_int_eq(tally.calls, 0);
}

TEST_CASE("deliveries")
{
    tcase_add_loop_test(tests, the_sampler_fires_native_code_by_each_delivery, HOTCHARGE_ON_THREAD,
                        HOTCHARGE_IN_SIGNAL + 1);
    tcase_add_loop_test(tests, no_callback_begins_after_the_last_stop, HOTCHARGE_ON_THREAD,
                        HOTCHARGE_IN_SIGNAL + 1);
    tcase_add_test(tests, a_polled_callback_waits_for_the_poll);
    tcase_add_test(tests, a_charge_by_hand_makes_the_signal_delivery_itself);
    tcase_add_test(tests, a_callback_in_the_signal_has_its_stack_and_cannot_change_errno);
    tcase_add_test(tests, the_thread_makes_one_call_at_a_time_with_signals_blocked);
    tcase_add_test(tests, the_last_stop_waits_for_a_running_callback);
    tcase_add_test(tests, clearing_waits_for_a_running_callback);
    tcase_add_test(tests, a_pending_trigger_follows_a_change_of_delivery);
    tcase_add_test(tests, a_thread_that_cannot_start_leaves_the_callback_as_it_was);
    tcase_add_test(tests, no_caller_counts_on_a_thread_that_another_fails_to_start);
    tcase_add_test(tests, a_child_gets_a_delivery_thread_of_its_own);
}
