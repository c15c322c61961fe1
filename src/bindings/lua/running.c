#include "bindings/lua/running.h"

#include "bindings/lua/hooks.h"
#include "hotcharge.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum { REST_PER_ARMING = 20 };

struct os_thread {
    struct hc_lua_resumption *_Atomic innermost;
    _Atomic bool is_requested;
    int64_t rests_until; /* on its CPU clock */
};

enum seat_state { FREE, HELD, READY };

/* Seats are reused and never freed, so a signal can walk the list with no lock. */
struct hc_lua_seat {
    struct hc_lua_seat *next;
    _Atomic enum seat_state state;
    struct os_thread *_Atomic owner;
    lua_State *main;
    lua_State *starter;
};

static struct hc_lua_seat *_Atomic seats;

/* The signal is handed its address: a dlopen()ed module's thread storage is not signal-safe. */
static _Thread_local struct os_thread this_thread;

void hc_lua_resumption_enter(struct hc_lua_resumption *resumption, lua_State *coroutine,
                             lua_State *resumer)
{
    *resumption = (struct hc_lua_resumption){coroutine, resumer, this_thread.innermost};
    atomic_store_explicit(&this_thread.innermost, resumption, memory_order_release);
}

void hc_lua_resumption_leave(const struct hc_lua_resumption *resumption)
{
    atomic_store_explicit(&this_thread.innermost, resumption->outer, memory_order_release);
}

const struct hc_lua_resumption *hc_lua_innermost_resumption(void)
{
    return this_thread.innermost;
}

void hc_lua_abandon_resumptions(lua_State *L)
{
    const void *registry = lua_topointer(L, LUA_REGISTRYINDEX);

    for (struct hc_lua_resumption *each = this_thread.innermost; each; each = each->outer)
        if (lua_topointer(each->coroutine, LUA_REGISTRYINDEX) == registry)
            hc_lua_resumption_leave(each);
}

static bool hold(struct hc_lua_seat *seat, enum seat_state expected)
{
    return atomic_compare_exchange_strong(&seat->state, &expected, HELD);
}

/* Whichever thread runs next pays. The others find nothing owed, and just drop the hook. */
static void arm_all(struct os_thread *thread)
{
    for (struct hc_lua_resumption *each = thread->innermost; each; each = each->outer)
        hc_lua_hook_arm(each->coroutine);
    for (struct hc_lua_seat *seat = seats; seat; seat = seat->next) {
        if (seat->owner != thread || !hold(seat, READY))
            continue;
        if (seat->owner == thread) {
            hc_lua_hook_arm(seat->main);
            if (seat->starter != seat->main && lua_status(seat->starter) == LUA_OK)
                hc_lua_hook_arm(seat->starter);
        }
        seat->state = READY;
    }
}

static int64_t cpu_nanoseconds(void)
{
    struct timespec now = {0};

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/*
 * lua_sethook() marks every frame, which on a very deep stack takes longer than a sample's period.
 * So each arming is followed by a rest in proportion, during which samples only add to the debt.
 */
static void request_payment(void *arg)
{
    struct os_thread *thread = arg;
    int64_t began = cpu_nanoseconds();

    if (began < thread->rests_until)
        return;
    thread->is_requested = true;
    arm_all(thread);
    thread->rests_until = began + REST_PER_ARMING * (cpu_nanoseconds() - began);
}

static void forget_rest(void)
{
    this_thread.rests_until = 0;
}

/* A forked child's CPU clock starts again from 0. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_rest);
}

bool hc_lua_take_request(void)
{
    return this_thread.is_requested && atomic_exchange(&this_thread.is_requested, false);
}

static struct hc_lua_seat *hold_free_seat(void)
{
    for (struct hc_lua_seat *seat = seats; seat; seat = seat->next)
        if (hold(seat, FREE))
            return seat;

    struct hc_lua_seat *seat = malloc(sizeof *seat);
    if (!seat)
        return NULL;
    *seat = (struct hc_lua_seat){.next = seats, .state = HELD};
    while (!atomic_compare_exchange_weak(&seats, &seat->next, seat))
        continue;
    return seat;
}

int hc_lua_seat_take(lua_State *main, lua_State *starter, struct hc_lua_seat **out)
{
    struct hc_lua_seat *seat = hold_free_seat();

    if (!seat)
        return -ENOMEM;
    seat->main = main;
    seat->starter = starter;
    seat->owner = &this_thread;
    seat->state = READY;

    int error = hotcharge_safepoint_use(request_payment, &this_thread);
    if (!error)
        error = hotcharge_start();
    if (error) {
        seat->owner = NULL;
        seat->state = FREE;
    } else {
        *out = seat;
    }
    return error;
}

static bool this_thread_has_seat(void)
{
    for (struct hc_lua_seat *seat = seats; seat; seat = seat->next)
        if (seat->owner == &this_thread)
            return true;
    return false;
}

void hc_lua_seat_release(struct hc_lua_seat *seat)
{
    while (!hold(seat, READY))
        sched_yield();

    bool was_ours = atomic_exchange(&seat->owner, NULL) == &this_thread;
    seat->state = FREE;
    if (was_ours && !this_thread_has_seat())
        hotcharge_safepoint_use(NULL, NULL);
    hotcharge_stop();
}
