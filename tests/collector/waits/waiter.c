/* waiter.c - a program whose waits are known. */
#include "support/target.h"

#include <alloca.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { WAIT_MS = 300 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int room = 3000;

static double wall_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* A signal would cut it short. */
__attribute__((always_inline)) static inline void doze(long ms)
{
    REQUIRE(nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL) == 0);
}

/* Leaves the records of calls that have returned all over the frames that come next. */
KEEP static void stale(int depth)
{
    if (depth > 0)
        stale(depth - 1);
    STAY_ON_STACK();
}

/* Room that is never written, so that what was there stays. */
#define KEEP_LITTER(bytes) __asm__ volatile("" : : "r"(bytes) : "memory")

KEEP static void in_sleep(void)
{
    char litter[2000];

    KEEP_LITTER(litter);
    doze(WAIT_MS);
    KEEP_LITTER(litter);
}

KEEP static void in_epoll(void)
{
    struct epoll_event events[100];

    REQUIRE(epoll_wait(epoll_create1(0), events, 100, WAIT_MS) == 0);
}

KEEP static void in_mutex(void)
{
    char litter[2000];

    pthread_mutex_lock(&mutex);
    KEEP_LITTER(litter);
}

KEEP static void in_wait(void)
{
    char litter[2000];

    KEEP_LITTER(litter);
    if (fork() == 0) {
        usleep(WAIT_MS * 1000);
        _exit(0);
    }
    REQUIRE(wait(NULL) > 0);
}

KEEP static void in_alloca(void)
{
    char *litter = alloca(room);

    KEEP_LITTER(litter);
    doze(WAIT_MS);
    KEEP_LITTER(litter);
}

#define CALLER(name)                                                                               \
    KEEP static void *calls_##name(void *unused)                                                   \
    {                                                                                              \
        stale(200);                                                                                \
        in_##name();                                                                               \
        STAY_ON_STACK();                                                                           \
        return unused;                                                                             \
    }
CALLER(sleep)
CALLER(epoll)
CALLER(mutex)
CALLER(wait)
CALLER(alloca)

static pthread_t start(void *(*routine)(void *), void *argument)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, routine, argument) == 0);
    return thread;
}

static void known(void)
{
    pthread_mutex_lock(&mutex);

    pthread_t threads[] = {start(calls_mutex, NULL), start(calls_epoll, NULL),
                           start(calls_wait, NULL), start(calls_alloca, NULL)};
    calls_sleep(NULL);
    pthread_mutex_unlock(&mutex);
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        pthread_join(threads[i], NULL);
}

KEEP static void twice(int waits)
{
    char *litter = alloca(room);

    KEEP_LITTER(litter);
    if (waits)
        doze(WAIT_MS);
    KEEP_LITTER(litter);
}

KEEP static void earlier_caller(int depth)
{
    if (depth > 0)
        earlier_caller(depth - 1);
    else
        twice(0);
    STAY_ON_STACK();
}

/* The frame that waits holds a stale record of a call to the same function. */
static void misleading(void)
{
    doze(1); /* binding it now spares the litter */
    earlier_caller(20);
    twice(1);
    STAY_ON_STACK();
}

/* Prints its tid, its wall time and its CPU time. */
static void *work_and_rest(void *rest_ms)
{
    double began_ms = wall_ms();

    while (wall_ms() - began_ms < 1500) {
        burn(2);
        doze((long)rest_ms);
    }
    printf("%d %f %f\n", gettid(), (wall_ms() - began_ms) / 1e3, thread_ms() / 1e3);
    return NULL;
}

static void mixed(void)
{
    pthread_t threads[] = {start(work_and_rest, (void *)3), start(work_and_rest, (void *)17),
                           start(work_and_rest, (void *)150)};

    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        pthread_join(threads[i], NULL);
}

static void *await_work(void *unused)
{
    static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;

    pthread_mutex_lock(&mutex);
    while (pthread_cond_wait(&has_work, &mutex) == 0)
        continue;
    return unused;
}

static void pool(void)
{
    for (int i = 0; i < 50; i++)
        start(await_work, NULL);
    for (int i = 0; i < 2; i++) {
        burn(20);
        calls_sleep(NULL);
    }
}

static void *keep_waking(void *unused)
{
    for (;;)
        doze(10);
    return unused;
}

/* The first thread is one of a still crowd until the looks have grown calm, and then moves. */
static void calm(void)
{
    for (int i = 0; i < 50; i++)
        start(await_work, NULL);
    start(keep_waking, NULL);
    doze(1100);
    calls_sleep(NULL);
    calls_epoll(NULL);
}

static void *doze_briefly(void *unused)
{
    doze(3);
    return unused;
}

static void brief(void)
{
    for (int i = 0; i < 200; i++)
        pthread_join(start(doze_briefly, NULL), NULL);
}

static void hidden(void)
{
    REQUIRE(prctl(PR_SET_DUMPABLE, 0) == 0);
    calls_sleep(NULL);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"known", known}, {"misleading", misleading}, {"mixed", mixed},   {"pool", pool},
        {"calm", calm},   {"brief", brief},           {"hidden", hidden}, {0}};

    return run_case(cases, argc, argv);
}
