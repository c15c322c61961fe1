#include "target/library/delivery.h"

#include "base/futex.h"
#include "target/library/messages.h"
#include "target/library/startup.h"
#include "target/library/threads.h"
#include "target/library/waiting.h"
#include "target/library/wrap_threads.h"
#include "target/sampler/triggers.h"

#include <errno.h>
#include <string.h>

/* Guarded by the books. A reservation keeps the thread for a callback that is about to be set. */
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
        hc_books_open();
        bool taken = hc_triggers_take(way, &delivery);
        hc_books_close();
        if (!taken)
            break;
        hc_triggers_deliver(&delivery);
    }
    return delivered;
}

int hotcharge_poll(void)
{
    return hc_triggers_pending(HOTCHARGE_ON_POLL) ? hc_deliver_pending(HOTCHARGE_ON_POLL) : 0;
}

static bool wants_thread(struct hc_callback callback)
{
    return callback.function && callback.delivery == HOTCHARGE_ON_THREAD;
}

/* Needs the books. */
static bool needs_thread(void)
{
    return thread_reservations > 0 || wants_thread(hc_triggers_callback());
}

static void *deliver_on_thread(void *unused)
{
    is_delivery_thread = true;
    pthread_setname_np(pthread_self(), "hotcharge");
    for (;;) {
        uint32_t rings = *hc_triggers_doorbell();

        hc_books_open();
        bool stays = needs_thread() && !hc_host_threads_have_ended();
        thread_is_running = stays;
        hc_books_close();
        if (!stays)
            return unused;
        if (hc_deliver_pending(HOTCHARGE_ON_THREAD) == 0)
            hc_futex_wait(hc_triggers_doorbell(), rings, HC_FOREVER);
    }
}

/* Returns 0 or an errno value. */
static int start_thread_if_needed(void)
{
    pthread_mutex_lock(&starting);
    hc_books_open();
    bool starts = needs_thread() && !thread_is_running;
    thread_is_running |= starts;
    hc_books_close();

    int error = starts ? hc_start_own_thread(deliver_on_thread) : 0;
    if (error) {
        hc_books_open();
        thread_is_running = false;
        hc_books_close();
    }
    pthread_mutex_unlock(&starting);
    return error;
}

/* Needs the books. */
static bool is_taken_from(struct hc_callback wanted)
{
    hotcharge_trigger_fn present = hc_triggers_callback().function;

    return wanted.function && present && wanted.function != present;
}

/* Returns 0 or an errno value. The thread starts first, so that a failure changes nothing. */
static int replace_callback(struct hc_callback wanted)
{
    hc_books_open();
    int error = is_taken_from(wanted) ? EBUSY : 0;
    bool reserves = !error && wants_thread(wanted);
    thread_reservations += reserves;
    hc_books_close();
    if (reserves)
        error = start_thread_if_needed();

    struct hc_ledger *ledger = hc_books_open();
    thread_reservations -= reserves;
    if (!error && is_taken_from(wanted))
        error = EBUSY;
    if (!error)
        hc_triggers_set_callback(ledger, wanted);
    hc_books_close();
    return error;
}

int hotcharge_on_trigger(hotcharge_trigger_fn fn, void *arg, enum hotcharge_delivery how)
{
    if (fn && (unsigned)how > HOTCHARGE_IN_SIGNAL)
        return -EINVAL;
    hc_startup();

    int error = replace_callback((struct hc_callback){fn, arg, how});
    hc_triggers_ring_doorbell();
    if (!fn)
        hc_wait_for_callbacks();
    return -error;
}

void hc_delivery_after_fork(void)
{
    /* A callback that forks, to run a compiler, goes on being the delivery thread. */
    thread_is_running = is_delivery_thread;
    thread_reservations = 0;
    starting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

    int error = start_thread_if_needed();
    if (error)
        hc_say("no triggers in this child: cannot start their thread: %s", strerror(error));
}
