#include "library/delivery.h"

#include "core/futex.h"
#include "library/messages.h"
#include "library/startup.h"
#include "library/threads.h"
#include "library/waiting.h"
#include "library/wrap_threads.h"
#include "sampler/triggers.h"

#include <errno.h>
#include <string.h>

static bool thread_is_running; /* guarded by the books */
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

static void *deliver_on_thread(void *unused)
{
    is_delivery_thread = true;
    pthread_setname_np(pthread_self(), "hotcharge");
    for (;;) {
        uint32_t rings = *hc_triggers_doorbell();

        hc_books_open();
        bool stays = wants_thread(hc_triggers_callback()) && !hc_host_threads_have_ended();
        thread_is_running = stays;
        hc_books_close();
        if (!stays)
            return unused;
        if (hc_deliver_pending(HOTCHARGE_ON_THREAD) == 0)
            hc_futex_wait(hc_triggers_doorbell(), rings, HC_FOREVER);
    }
}

/* Returns 0 or an errno value. */
static int start_thread_if_wanted(void)
{
    hc_books_open();
    bool starts = wants_thread(hc_triggers_callback()) && !thread_is_running;
    thread_is_running |= starts;
    hc_books_close();

    int error = starts ? hc_start_own_thread(deliver_on_thread) : 0;
    if (error) {
        hc_books_open();
        thread_is_running = false;
        hc_books_close();
    }
    return error;
}

int hotcharge_on_trigger(hotcharge_trigger_fn fn, void *arg, enum hotcharge_delivery how)
{
    if (fn && (unsigned)how > HOTCHARGE_IN_SIGNAL)
        return -EINVAL;
    hc_startup();

    struct hc_ledger *ledger = hc_books_open();
    struct hc_callback old = hc_triggers_callback();
    bool is_taken = fn && old.function && fn != old.function;
    if (!is_taken)
        hc_triggers_set_callback((struct hc_callback){fn, arg, how});
    if (!is_taken && fn)
        hc_ledger_rearm_all(ledger);
    hc_books_close();
    if (is_taken)
        return -EBUSY;

    int error = start_thread_if_wanted();
    if (error) {
        hc_books_open();
        hc_triggers_set_callback(old);
        hc_books_close();
    }
    hc_triggers_ring_doorbell();
    if (!fn)
        hc_wait_for_callbacks();
    return -error;
}

void hc_delivery_after_fork(void)
{
    /* A callback that forks, to run a compiler, goes on being the delivery thread. */
    thread_is_running = is_delivery_thread;

    int error = start_thread_if_wanted();
    if (error)
        hc_say("no triggers in this child: cannot start their thread: %s", strerror(error));
}
