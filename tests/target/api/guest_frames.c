/* guest_frames.c - shadow stacks and safepoints, and the guide that introduces them. */
#include "target/api/host.h"
#include "target/api/targets.h"

enum { CAPACITY = 4 };

static struct hotcharge_frame frames[CAPACITY];
static struct hotcharge_stack stack = {frames, CAPACITY, 0};

static void start_on_guest_frames(void)
{
    use_plain_ledger();
    set("frames", HOTCHARGE_FRAMES_GUEST);
    ck_assert_int_eq(hotcharge_start(), 0);
}

/* Burns until the ledger has more, since a busy machine can delay a sample by many periods. */
static void burn_until_charged(void)
{
    for (double before = get("total"); get("total") == before;)
        burn(5);
}

START_TEST(a_shadow_stack_takes_every_sample)
{
    hotcharge_code outer = new_code("outer");
    hotcharge_code inner = new_code("inner");

    hotcharge_stack_push(&stack, outer);
    hotcharge_stack_push(&stack, inner);
    hotcharge_stack_use(&stack);
    start_on_guest_frames();
    burn(100);
    burn_until_charged();
    hotcharge_stop();
    ck_assert_double_eq_tol(charge_of(inner), 110, 30);
    assert_near(charge_of(outer), charge_of(inner) / 4);
    ck_assert_int_eq(hotcharge_dump(NULL, 0), 2);
}

START_TEST(a_stack_survives_overflow_a_cut_and_stale_ids)
{
    hotcharge_code kept = new_code("kept");
    hotcharge_code stale = new_code("stale");
    hotcharge_code beyond = new_code("beyond");

    hotcharge_stack_push(&stack, kept);
    for (int depth = 1; depth < 100; depth++)
        hotcharge_stack_push(&stack, depth < CAPACITY ? stale : beyond);
    hotcharge_stack_set_line(&stack, 7);
    hotcharge_code_unregister(stale);
    hotcharge_stack_use(&stack);
    start_on_guest_frames();
    burn_until_charged();
    ck_assert_int_eq(hotcharge_dump(NULL, 0), 1);

    hotcharge_stack_cut(&stack, 1);
    hotcharge_stack_push(&stack, beyond);
    burn_until_charged();
    ck_assert_double_gt(charge_of(beyond), 0);
}

START_TEST(a_coroutine_has_its_own_stack_and_no_stack_charges_nothing)
{
    struct hotcharge_frame other_frames[] = {{new_code("coroutine"), 0}};
    struct hotcharge_stack other = {other_frames, 1, 1};

    hotcharge_stack_push(&stack, new_code("main"));
    start_on_guest_frames();
    burn(30);
    ck_assert_double_eq(get("total"), 0);
    hotcharge_stack_use(&stack);
    hotcharge_stack_use(&other);
    hotcharge_reset();
    burn_until_charged();
    hotcharge_stack_use(NULL);
    assert_near(charge_of(other_frames[0].code), get("total"));
}

static void count_request(void *requests)
{
    ++*(_Atomic int *)requests;
}

START_TEST(debts_wait_for_a_safepoint_and_are_paid_once)
{
    static _Atomic int requests;
    struct hotcharge_frame deep[2000];

    for (size_t i = 0; i < G_N_ELEMENTS(deep); i++)
        deep[i] = (struct hotcharge_frame){new_code("f"), 1};
    ck_assert_int_eq(hotcharge_safepoint_use(count_request, &requests), 0);
    set("hz", 100);
    start_on_guest_frames();
    while (requests < 5)
        burn(5);
    ck_assert_double_eq(get("total"), 0);
    ck_assert_int_eq(hotcharge_safepoint_pay(NULL, 1), -EINVAL);

    int paid = hotcharge_safepoint_pay(deep, G_N_ELEMENTS(deep));
    ck_assert_int_ge(paid, 5);
    paid += hotcharge_safepoint_pay(deep, 1);
    assert_near(charge_of(deep[0].code), paid * 10.0);
    ck_assert_double_gt(charge_of(deep[1].code), 0);
}

START_TEST(a_reset_clears_the_charge_of_what_is_owed)
{
    static _Atomic int requests;
    struct hotcharge_frame frame = {new_code("f"), 1};
    const int samples_after_reset = _i;

    ck_assert_int_eq(hotcharge_safepoint_use(count_request, &requests), 0);
    set("hz", 100);
    start_on_guest_frames();
    while (requests < 5)
        burn(5);
    hotcharge_stop();
    hotcharge_reset();

    int owed_before = requests;
    hotcharge_start();
    while (requests < owed_before + samples_after_reset)
        burn(5);

    int paid = hotcharge_safepoint_pay(&frame, 1);
    ck_assert_int_ge(paid, owed_before + samples_after_reset);
    ck_assert_double_ge(get("total"), 10 * samples_after_reset);
    ck_assert_double_le(get("total"), 10 * (paid - owed_before));
}

START_TEST(a_payment_delivers_what_it_fires_at_once)
{
    static _Atomic int requests;
    struct tally tally = {.answer = HOTCHARGE_DONE};
    struct hotcharge_frame frame = {new_code("f"), 1};

    listen_with(&tally, HOTCHARGE_IN_SIGNAL);
    ck_assert_int_eq(hotcharge_safepoint_use(count_request, &requests), 0);
    start_on_guest_frames();
    while (requests == 0)
        burn(5);
    hotcharge_safepoint_pay(&frame, 1);
    ck_assert_int_eq(tally.calls, 1);
}

START_TEST(the_guides_program_gets_its_trigger)
{
    run_target("sed -n '/^```c$/,/^```$/{/^```/!p}' \"$SOURCE_DIR\"/docs/driving-a-jit.md >vm.c && "
               "cc -Wall -Wextra -Werror -I\"$SOURCE_DIR\"/include vm.c " LINKED);
    ck_assert_str_eq(run_target("HOTCHARGE_JITLOG=vm.jitlog ./a.out").out, "compile kernel\n");
    ck_assert_double_gt(
        function_value(shell_json("\"$HOTCHARGE\" report --json vm.jitlog"), "kernel", "triggers"),
        0);
}

TEST_CASE("guest_frames")
{
    tcase_add_test(tests, a_shadow_stack_takes_every_sample);
    tcase_add_test(tests, a_stack_survives_overflow_a_cut_and_stale_ids);
    tcase_add_test(tests, a_coroutine_has_its_own_stack_and_no_stack_charges_nothing);
    tcase_add_test(tests, debts_wait_for_a_safepoint_and_are_paid_once);
    tcase_add_loop_test(tests, a_reset_clears_the_charge_of_what_is_owed, 0, 2);
    tcase_add_test(tests, a_payment_delivers_what_it_fires_at_once);
    tcase_add_test(tests, the_guides_program_gets_its_trigger);
}
