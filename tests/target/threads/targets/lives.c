/* lives.c - the ways in which threads start, run and end. */
#include "threads.h"

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <threads.h>
#include <ucontext.h>

static BURNER(brief);

static pthread_barrier_t barrier;
static _Atomic bool is_running;

static long count_lines(const char *path, const char *part)
{
    FILE *file = fopen(path, "r");
    char line[512];
    long count = 0;

    while (file && fgets(line, sizeof line, file))
        count += strstr(line, part) != NULL;
    if (file)
        fclose(file);
    return count;
}

static long mapped_megabytes(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[128];

    REQUIRE(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtol(line, NULL, 10) * getpagesize() >> 20;
}

/* The slack is for the stacks that glibc keeps, and the arena that cancellation makes. */
static void require_all_given_back(void (*use_threads)(void), long most_clocks)
{
    long megabytes = mapped_megabytes();

    use_threads();
    REQUIRE(count_lines("/proc/self/timers", "signal:") <= most_clocks);
    REQUIRE(count_lines("/proc/self/maps", "perf_event") <= most_clocks);
    REQUIRE(mapped_megabytes() - megabytes < 128);
    work(200);
}

static void *wait_for_all(void *unused)
{
    pthread_barrier_wait(&barrier);
    return unused;
}

static void run_at_once(void)
{
    static pthread_t threads[2000];
    const unsigned count = sizeof threads / sizeof *threads;
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    pthread_barrier_init(&barrier, NULL, count);
    for (unsigned i = 0; i < count; i++)
        threads[i] = start(&small, wait_for_all);
    for (unsigned i = 0; i < count; i++)
        join(threads[i]);
}

static void at_once(void)
{
    require_all_given_back(run_at_once, 1);
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void run_in_turn(void)
{
    for (int i = 0; i < 2000; i++)
        join(start(NULL, do_nothing));
}

static void in_turn(void)
{
    require_all_given_back(run_in_turn, 1);
}

static void cancel_at_any_time(void)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    is_running = true;
}

static void *spin_for_ever(void *unused)
{
    cancel_at_any_time();
    for (;;)
        STAY_ON_STACK();
    return unused;
}

static void *end_as_cancelled(void *unused)
{
    cancel_at_any_time();
    return unused;
}

static void run_and_cancel(void)
{
    for (int i = 0; i < 200; i++) {
        is_running = false;

        pthread_t thread = start(NULL, i % 8 ? end_as_cancelled : spin_for_ever);
        while (!is_running)
            sched_yield();
        pthread_cancel(thread);
        REQUIRE(join(thread) == PTHREAD_CANCELED || i % 8);
    }
}

/* glibc skips the destructors of a thread that is cancelled just as it turns to them. */
static void cancelled_at_once(void)
{
    require_all_given_back(run_and_cancel, 4);
}

/* No sample may act on the request. */
static void *work_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    work(200);
    is_running = true;
    pthread_testcancel();
    return unused;
}

static void cancelled_later(void)
{
    REQUIRE(join(start(NULL, work_while_cancelled)) == PTHREAD_CANCELED && is_running);
}

static int c11_work(void *unused)
{
    do_work(unused);
    thrd_exit(-7);
}

static void c11(void)
{
    thrd_t thread;
    int result = 0;

    REQUIRE(thrd_create(&thread, c11_work, NULL) == thrd_success);
    REQUIRE(thrd_join(thread, &result) == thrd_success && result == -7);
}

static void *work_while_blocked(void *unused)
{
    sigset_t mask;

    work(200);
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    REQUIRE(sigismember(&mask, SIGURG));
    return unused;
}

static void blocked_by_creator(void)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    join(start(NULL, work_while_blocked));
}

static void blocked_by_attribute(void)
{
    pthread_attr_t attributes;
    sigset_t all;

    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &all);
    join(start(&attributes, work_while_blocked));
}

/* Leaves less room than one signal frame needs. */
static void *work_at_stack_end(void *unused)
{
    pthread_attr_t attributes;
    char *low = NULL;
    size_t size = 0;

    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, (void **)&low, &size);

    volatile char filler[(char *)&size - low - 768];
    filler[0] = 1;
    work(200);
    REQUIRE(filler[0] == 1);
    return unused;
}

static void least_stack(void)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    join(start(&attributes, work_at_stack_end));
}

static void own_stack(void)
{
    static char memory[2][128 << 10]; /* the least that aarch64 allows */
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstack(&attributes, memory[1], sizeof memory[1]) == 0);
    join(start(&attributes, work_at_stack_end));
    for (size_t i = 0; i < sizeof memory[0]; i++)
        REQUIRE(memory[0][i] == 0);
}

static void coroutine_body(void)
{
    work(200);
    STAY_ON_STACK();
}

static void coroutine(void)
{
    static char stack[2048];
    ucontext_t caller;
    ucontext_t callee;

    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, coroutine_body, 0);
    REQUIRE(swapcontext(&caller, &callee) == 0);
}

static void outliving_main(void)
{
    start(NULL, do_work);
    pthread_exit(NULL);
}

static void destroy(void *value)
{
    do_work(value);
}

static void *leave_work_to_destructor(void *unused)
{
    pthread_key_t key;

    pthread_key_create(&key, destroy);
    pthread_setspecific(key, &barrier);
    return unused;
}

static void in_destructor(void)
{
    join(start(NULL, leave_work_to_destructor));
}

static void *work_then_rename(void *unused)
{
    work(50);
    pthread_setname_np(pthread_self(), "named last");
    return unused;
}

static void *work_then_idle(void *unused)
{
    pthread_barrier_wait(&barrier);
    work(50);
    pthread_barrier_wait(&barrier);
    pause();
    return unused;
}

static void named(void)
{
    join(start(NULL, work_then_rename));
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_setname_np(start(NULL, work_then_idle), "named by main");
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
}

static void *be_brief(void *unused)
{
    brief(1);
    return unused;
}

static void brief_beside_long(void)
{
    pthread_t long_one = start(NULL, do_work);

    for (int i = 0; i < 400; i++)
        join(start(NULL, be_brief));
    join(long_one);
}

static void no_timers_left(void)
{
    REQUIRE(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0}) == 0);
    for (int i = 0; i < 5; i++)
        join(start(NULL, be_brief));
    work(200);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"at_once", at_once},
        {"in_turn", in_turn},
        {"cancelled_at_once", cancelled_at_once},
        {"cancelled_later", cancelled_later},
        {"c11", c11},
        {"blocked_by_creator", blocked_by_creator},
        {"blocked_by_attribute", blocked_by_attribute},
        {"least_stack", least_stack},
        {"own_stack", own_stack},
        {"coroutine", coroutine},
        {"outliving_main", outliving_main},
        {"in_destructor", in_destructor},
        {"named", named},
        {"brief_beside_long", brief_beside_long},
        {"no_timers_left", no_timers_left},
        {0},
    };

    return run_case(cases, argc, argv);
}
