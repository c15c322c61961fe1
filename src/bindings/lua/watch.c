#include "bindings/lua/watch.h"

#include "bindings/lua/hooks.h"
#include "bindings/lua/running.h"
#include "hotcharge.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum { REST_PER_ARMING = 20 };

enum watch_state { FREE, HELD, READY };

/* Watches are reused and never freed, so a signal can walk the list with no lock. */
struct hc_lua_watch {
    struct hc_lua_watch *next;
    _Atomic enum watch_state state;
    struct hc_lua_os_thread *_Atomic owner;
    lua_State *main;
    lua_State *starter;
};

static struct hc_lua_watch *_Atomic watches;

static bool hold(struct hc_lua_watch *watch, enum watch_state expected)
{
    return atomic_compare_exchange_strong(&watch->state, &expected, HELD);
}

/* Whichever thread runs next pays. The others find nothing owed, and just drop the hook. */
static void arm_all(struct hc_lua_os_thread *thread)
{
    for (struct hc_lua_resumption *each = thread->innermost; each; each = each->outer)
        hc_lua_hook_arm(each->coroutine);
    for (struct hc_lua_watch *watch = watches; watch; watch = watch->next) {
        if (watch->owner != thread || !hold(watch, READY))
            continue;
        if (watch->owner == thread) {
            hc_lua_hook_arm(watch->main);
            if (watch->starter != watch->main && lua_status(watch->starter) == LUA_OK)
                hc_lua_hook_arm(watch->starter);
        }
        watch->state = READY;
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
    struct hc_lua_os_thread *thread = arg;
    int64_t began = cpu_nanoseconds();

    if (began < thread->rests_until)
        return;
    thread->is_requested = true;
    arm_all(thread);
    thread->rests_until = began + REST_PER_ARMING * (cpu_nanoseconds() - began);
}

static void forget_rest(void)
{
    hc_lua_this_os_thread()->rests_until = 0;
}

/* A forked child's CPU clock starts again from 0. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_rest);
}

static struct hc_lua_watch *hold_free_watch(void)
{
    for (struct hc_lua_watch *watch = watches; watch; watch = watch->next)
        if (hold(watch, FREE))
            return watch;

    struct hc_lua_watch *watch = malloc(sizeof *watch);
    if (!watch)
        return NULL;
    *watch = (struct hc_lua_watch){.next = watches, .state = HELD};
    while (!atomic_compare_exchange_weak(&watches, &watch->next, watch))
        continue;
    return watch;
}

int hc_lua_watch_begin(lua_State *main, lua_State *starter, struct hc_lua_watch **out)
{
    struct hc_lua_watch *watch = hold_free_watch();

    if (!watch)
        return -ENOMEM;
    watch->main = main;
    watch->starter = starter;
    watch->owner = hc_lua_this_os_thread();
    watch->state = READY;

    int error = hotcharge_safepoint_use(request_payment, hc_lua_this_os_thread());
    if (!error)
        error = hotcharge_start();
    if (error) {
        watch->owner = NULL;
        watch->state = FREE;
    } else {
        *out = watch;
    }
    return error;
}

static bool this_thread_has_watch(void)
{
    for (struct hc_lua_watch *watch = watches; watch; watch = watch->next)
        if (watch->owner == hc_lua_this_os_thread())
            return true;
    return false;
}

void hc_lua_watch_end(struct hc_lua_watch *watch)
{
    while (!hold(watch, READY))
        sched_yield();

    bool was_ours = atomic_exchange(&watch->owner, NULL) == hc_lua_this_os_thread();
    watch->state = FREE;
    if (was_ours && !this_thread_has_watch())
        hotcharge_safepoint_use(NULL, NULL);
    hotcharge_stop();
}
