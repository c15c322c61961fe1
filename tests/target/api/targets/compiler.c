/* compiler.c - a VM that spends known times in callbacks, attempts and runtime helpers. */
#include "support/target.h"

#include <hotcharge.h>
#include <pthread.h>
#include <stdatomic.h>

static struct hotcharge_frame frames[2];
static struct hotcharge_stack stack = {frames, 2, 0};
static hotcharge_code function;
static _Atomic int answered;

static void use_shadow_stack(void)
{
    hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST);
    hotcharge_stack_use(&stack);
    hotcharge_stack_push(&stack, function);
}

static hotcharge_compile begin(void)
{
    hotcharge_compile attempt = 0;

    REQUIRE(hotcharge_compile_begin(function, &attempt) == 0);
    return attempt;
}

static enum hotcharge_verdict compile_slowly(const struct hotcharge_trigger *trigger, void *unused)
{
    (void)trigger;
    (void)unused;
    burn(200);
    answered = 1;
    return HOTCHARGE_DONE;
}

static void deliver(enum hotcharge_delivery how)
{
    use_shadow_stack();
    hotcharge_set("confidence", 0);
    REQUIRE(hotcharge_on_trigger(compile_slowly, NULL, how) == 0 && hotcharge_start() == 0);
    for (double end = thread_ms() + (how == HOTCHARGE_ON_THREAD ? 200 : 400); thread_ms() < end;) {
        burn(5);
        hotcharge_poll();
    }
    REQUIRE(hotcharge_on_trigger(NULL, NULL, how) == 0 && answered);
}

static void on_poll(void)
{
    deliver(HOTCHARGE_ON_POLL);
}

static void on_thread(void)
{
    deliver(HOTCHARGE_ON_THREAD);
}

static void in_signal(void)
{
    deliver(HOTCHARGE_IN_SIGNAL);
}

static void *work_off(void *queue)
{
    const hotcharge_compile *attempts = queue;

    burn(50);
    hotcharge_compile_finish(attempts[0]);
    burn(20);
    hotcharge_compile_finish(attempts[1]);
    return NULL;
}

static void costs(void)
{
    hotcharge_compile attempts[3] = {begin()};
    pthread_t worker;

    burn(20);
    usleep(60000);
    hotcharge_compile_finish(attempts[0]);

    attempts[0] = begin();
    burn(20);
    attempts[1] = begin();
    burn(40);
    hotcharge_compile_decline(attempts[1], NULL);
    hotcharge_compile_finish(attempts[0]);

    for (int i = 0; i < 3; i++)
        attempts[i] = begin();
    burn(90);
    for (int i = 0; i < 3; i++)
        hotcharge_compile_finish(attempts[i]);

    for (int i = 0; i < 2; i++)
        attempts[i] = begin();
    REQUIRE(pthread_create(&worker, NULL, work_off, attempts) == 0);
    burn(100);
    pthread_join(worker, NULL);
}

KEEP static void helper(void)
{
    for (volatile int step = 0; step < 1000000; step++)
        continue;
}

__attribute__((section("tier"))) KEEP static void compiled(void)
{
    helper();
    __asm__ volatile(""); /* so that it is no tail call */
}

extern const char __start_tier[], __stop_tier[];

static enum hotcharge_verdict count_answer(const struct hotcharge_trigger *trigger, void *unused)
{
    (void)unused;
    answered += trigger->code == function;
    return HOTCHARGE_DONE;
}

static void run_tier(hotcharge_compile attempt)
{
    struct hotcharge_stats stats;
    double ms = 0;

    REQUIRE(hotcharge_code_set_cost(function, 50) == 0);
    REQUIRE(hotcharge_on_trigger(count_answer, NULL, HOTCHARGE_ON_POLL) == 0);
    REQUIRE(hotcharge_start() == 0);
    for (double end = thread_ms() + 160; thread_ms() < end;) {
        compiled();
        hotcharge_safepoint_pay(&(struct hotcharge_frame){function, 1}, 1);
    }
    REQUIRE(hotcharge_compile_time(attempt, &ms) == 0 && ms > 100 && ms < 200);
    REQUIRE(hotcharge_code_stats(function, &stats, sizeof stats) == 0);
    REQUIRE(stats.compiled_ms > 100 && stats.interpreted_ms < 30);
    hotcharge_poll();
    REQUIRE(answered == 1); /* the helper's time has earned a second tier */
}

static void helper_native(void)
{
    hotcharge_compile attempt = begin();

    REQUIRE(hotcharge_compile_done(attempt, __start_tier, __stop_tier - __start_tier) == 0);
    run_tier(attempt);
}

static void helper_shadow(void)
{
    use_shadow_stack();
    helper_native();
}

static void ignore_request(void *unused)
{
    (void)unused;
}

static void helper_safepoints(void)
{
    hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST);
    REQUIRE(hotcharge_safepoint_use(ignore_request, NULL) == 0);
    helper_native();
}

static void no_address(void)
{
    hotcharge_compile attempt = begin();

    use_shadow_stack();
    REQUIRE(hotcharge_compile_finish(attempt) == 0);
    run_tier(attempt);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"on_poll", on_poll},
        {"on_thread", on_thread},
        {"in_signal", in_signal},
        {"costs", costs},
        {"helper_native", helper_native},
        {"helper_shadow", helper_shadow},
        {"helper_safepoints", helper_safepoints},
        {"no_address", no_address},
        {NULL, NULL},
    };

    REQUIRE(hotcharge_code_register("f", "a.vm", 1, &function) == 0);
    return run_case(cases, argc, argv);
}
