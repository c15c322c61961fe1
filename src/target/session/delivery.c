#include "target/session/delivery.h"

#include "base/futex.h"
#include "target/base/assertions.h"
#include "target/common/messages.h"
#include "target/common/waiting.h"
#include "target/threads/create.h"
#include "target/threads/registry.h"
#include "target/triggers/warm.h"

#include <errno.h>
#include <string.h>

/* Under the ledger lock. A reservation keeps the thread for a callback that is about to be set. */
static bool thread_is_running;
static int thread_reservations;

/* Held from the claim to start the thread until its outcome, so that nobody counts on a failure. */
static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;

static HC_THREAD_LOCAL bool is_delivery_thread;

int hc_deliver_pending(enum hotcharge_delivery way)
{
    struct hc_delivery delivery;
    int delivered = 0;

    /* No more than are pending now, as a callback can make more. */
    for (int pending = hc_triggers_pending(way); delivered < pending; delivered++) {
        hc_own_ledger_lock();
        bool taken = hc_triggers_take(way, &delivery);
        hc_own_ledger_unlock();
        if (!taken)
            break;
        hc_triggers_deliver(&delivery);
    }
    return delivered;
}

static bool wants_thread(struct hc_callback callback)
{
    return callback.function && callback.delivery == HOTCHARGE_ON_THREAD;
}

/* Needs the ledger lock. */
static bool needs_thread(void)
{
    return thread_reservations > 0 || wants_thread(hc_triggers_callback());
}

static void *deliver_on_thread(void *unused)
{
    is_delivery_thread = true;
    pthread_setname_np(pthread_self(), "hotcharge");
    for (;;) {
        uint32_t wakeups = *hc_triggers_wakeups();

        bool holds_some = hc_warm_fire_overdue(hc_own_ledger_lock());
        bool stays = needs_thread() && !hc_host_threads_have_ended();
        thread_is_running = stays;
        hc_own_ledger_unlock();
        if (!stays)
            return unused;
        if (hc_deliver_pending(HOTCHARGE_ON_THREAD) == 0)
            hc_futex_wait(hc_triggers_wakeups(), wakeups,
                          holds_some ? HC_WARM_HOLD_MS : HC_FOREVER);
    }
}

/* Returns 0 or an errno value. */
static int start_thread_if_needed(void)
{
    HC_ASSERT(hc_may_wait_for(HC_LOCK_DELIVERY));
    pthread_mutex_lock(&starting);
    hc_note_lock(HC_LOCK_DELIVERY, true);
    hc_own_ledger_lock();
    bool starts = needs_thread() && !thread_is_running;
    thread_is_running |= starts;
    hc_own_ledger_unlock();

    int error = starts ? hc_start_own_thread(deliver_on_thread) : 0;
    if (error) {
        hc_own_ledger_lock();
        thread_is_running = false;
        hc_own_ledger_unlock();
    }
    hc_note_lock(HC_LOCK_DELIVERY, false);
    pthread_mutex_unlock(&starting);
    return error;
}

/* Needs the ledger lock. */
static bool is_taken_from(struct hc_callback wanted)
{
    hotcharge_trigger_fn present = hc_triggers_callback().function;

    return wanted.function && present && wanted.function != present;
}

/* The thread starts first, so that a failure changes nothing. */
int hc_replace_callback(struct hc_callback wanted)
{
    hc_own_ledger_lock();
    int error = is_taken_from(wanted) ? EBUSY : 0;
    bool reserves = !error && wants_thread(wanted);
    thread_reservations += reserves;
    hc_own_ledger_unlock();
    if (reserves)
        error = start_thread_if_needed();

    struct hc_ledger *ledger = hc_own_ledger_lock();
    thread_reservations -= reserves;
    if (!error && is_taken_from(wanted))
        error = EBUSY;
    if (!error) {
        hc_triggers_set_callback(ledger, wanted);
        hc_warm_fire_all(ledger);
    }
    hc_own_ledger_unlock();
    return error;
}

void hc_delivery_after_fork(void)
{
    /* A callback that forks, to run a compiler, goes on being the delivery thread. */
    thread_is_running = is_delivery_thread;
    thread_reservations = 0;
    starting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    hc_note_lock(HC_LOCK_DELIVERY, false);

    int error = start_thread_if_needed();
    if (error)
        hc_say("no triggers in this child: cannot start their thread: %s", strerror(error));
}
