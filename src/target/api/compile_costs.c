#include "target/api/compile_costs.h"

#include "target/base/libc.h"
#include "target/common/waiting.h"
#include "target/sampler/compiler_time.h"
#include "target/sampler/guest.h"
#include "target/triggers/triggers.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

/* A thread that has begun an attempt. It outlives the thread while an attempt is open. */
struct compiling_thread {
    _Atomic uint32_t references;
    TAILQ_HEAD(attempts, hc_open_attempt) open;
    uint64_t open_count;
    pid_t pid;
    clockid_t clock;
    bool has_ended;
    uint64_t cpu_ns;            /* on its clock, when its attempts were last brought up to date */
    uint64_t others_claimed_ns; /* on the clock of all other threads: what has been put in a cost */
    struct hc_compiler_time time;
};

struct hc_open_attempt {
    TAILQ_ENTRY(hc_open_attempt) link;
    struct compiling_thread *thread;
    uint64_t number;
    bool is_on_compiler_thread; /* which has no guest code to go on with */
    uint64_t begun_ns;
    uint64_t others_begun_ns;
    uint64_t own_ns;
};

static HC_THREAD_LOCAL struct compiling_thread *this_thread;
static pthread_key_t exit_key;
static bool has_exit_key;

static uint64_t since(uint64_t now, uint64_t then)
{
    return now > then ? now - then : 0;
}

static void release(struct compiling_thread *thread)
{
    if (--thread->references == 0)
        free(thread);
}

/* A fork leaves only the forking thread, with a new clock that starts at 0. */
static void follow_fork(struct compiling_thread *thread)
{
    if (thread->pid == getpid())
        return;
    thread->pid = getpid();
    thread->has_ended = thread != this_thread;
    thread->cpu_ns = thread->others_claimed_ns = 0;
    if (thread == this_thread)
        pthread_getcpuclockid(pthread_self(), &thread->clock);
    for (struct hc_open_attempt *open = TAILQ_FIRST(&thread->open); open;
         open = TAILQ_NEXT(open, link))
        open->others_begun_ns = 0;
}

static void bring_up_to_date(struct compiling_thread *thread)
{
    struct hc_open_attempt *newest = TAILQ_LAST(&thread->open, attempts);

    follow_fork(thread);
    if (thread->has_ended)
        return;

    uint64_t now = hc_nanoseconds(thread == this_thread ? CLOCK_THREAD_CPUTIME_ID : thread->clock);
    if (newest)
        newest->own_ns += since(now, thread->cpu_ns);
    thread->cpu_ns = MAX(now, thread->cpu_ns);
}

static uint64_t others_clock(const struct compiling_thread *thread)
{
    return since(hc_nanoseconds(CLOCK_PROCESS_CPUTIME_ID), thread->cpu_ns);
}

static void end_thread(void *argument)
{
    struct compiling_thread *thread = argument;

    hc_compiler_time_flush();
    hc_compiler_time_use(NULL);
    hc_own_ledger_lock();
    bring_up_to_date(thread);
    thread->has_ended = true;
    hc_own_ledger_unlock();
    this_thread = NULL;
    release(thread);
}

static void make_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
}

static struct compiling_thread *new_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_exit_key);

    /* The room for held samples is left untouched, and so takes no memory until it is used. */
    struct compiling_thread *thread = has_exit_key ? malloc(sizeof *thread) : NULL;
    if (!thread || pthread_setspecific(exit_key, thread) != 0) {
        free(thread);
        return NULL;
    }
    memset(thread, 0, offsetof(struct compiling_thread, time.held));
    thread->references = 1;
    TAILQ_INIT(&thread->open);
    hc_compiler_time_use(&thread->time);
    return thread;
}

struct hc_open_attempt *hc_open_attempt_new(void)
{
    if (!this_thread)
        this_thread = new_thread();

    struct hc_open_attempt *attempt = this_thread ? calloc(1, sizeof *attempt) : NULL;
    if (attempt) {
        attempt->thread = this_thread;
        this_thread->references++;
    }
    return attempt;
}

void hc_open_attempt_free(struct hc_open_attempt *attempt)
{
    if (attempt)
        release(attempt->thread);
    free(attempt);
}

void hc_open_attempt_begin(struct hc_open_attempt *attempt)
{
    struct compiling_thread *thread = attempt->thread;

    bring_up_to_date(thread);
    attempt->number = hc_compiler_time_begin(hc_guest_shadow_stack());
    attempt->is_on_compiler_thread = !hc_triggers_in_callback() && !hc_guest_is_running() &&
                                     hc_own_ledger_setting(HC_FRAMES) == HOTCHARGE_FRAMES_GUEST;
    attempt->begun_ns = hc_nanoseconds(CLOCK_MONOTONIC);
    attempt->others_begun_ns = others_clock(thread);
    TAILQ_INSERT_TAIL(&thread->open, attempt, link);
    thread->open_count++;
}

static uint64_t claim_own_time(struct hc_open_attempt *attempt)
{
    struct hc_open_attempt *newest = TAILQ_LAST(&attempt->thread->open, attempts);

    if (newest == attempt)
        return attempt->own_ns;

    uint64_t sharers = MIN(attempt->thread->open_count, newest->number - attempt->number + 1);
    uint64_t share = newest->own_ns / sharers;
    newest->own_ns -= share;
    return attempt->own_ns + share;
}

/* A thread that ends another's attempt is taken to have compiled it, since its previous one. */
static uint64_t claim_others_time(const struct hc_open_attempt *attempt)
{
    static HC_THREAD_LOCAL uint64_t claimed_ns;
    struct compiling_thread *thread = attempt->thread;
    uint64_t from = MAX(attempt->others_begun_ns, thread->others_claimed_ns);
    uint64_t cost = since(others_clock(thread), from);

    if (thread != this_thread) {
        uint64_t now = hc_nanoseconds(CLOCK_THREAD_CPUTIME_ID);

        cost = MIN(cost, now < claimed_ns ? now : now - claimed_ns); /* a fork restarts the clock */
        claimed_ns = now;
    }
    thread->others_claimed_ns = from + cost;
    return cost;
}

struct hc_attempt_times hc_open_attempt_end(struct hc_open_attempt *attempt)
{
    struct compiling_thread *thread = attempt->thread;
    bool took_own_time = attempt->is_on_compiler_thread;

    bring_up_to_date(thread);
    if (thread == this_thread) {
        took_own_time = hc_compiler_time_end(attempt->number, hc_guest_shadow_stack());
        if (took_own_time)
            hc_guest_give_debt_to_compiler();
    } else if (!took_own_time) {
        thread->time.one_ended_elsewhere = true;
    }

    struct hc_attempt_times times = {
        .cpu_ns = took_own_time ? claim_own_time(attempt) : claim_others_time(attempt),
        .elapsed_ns = hc_nanoseconds(CLOCK_MONOTONIC) - attempt->begun_ns,
    };
    TAILQ_REMOVE(&thread->open, attempt, link);
    thread->open_count--;

    const struct hc_open_attempt *newest = TAILQ_LAST(&thread->open, attempts);
    thread->time.newest_open = newest ? newest->number : 0;
    return times;
}
