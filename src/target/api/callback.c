/* callback.c - setting the callback for triggers and for cold code, and polling for them. */
#include "hotcharge.h"

#include "target/common/waiting.h"
#include "target/session/delivery.h"
#include "target/session/mistakes.h"
#include "target/session/startup.h"

#include <errno.h>
#include <math.h>

int hotcharge_poll(void)
{
    hc_warn_of_unread_frames();
    return hc_triggers_pending(HOTCHARGE_ON_POLL) ? hc_deliver_pending(HOTCHARGE_ON_POLL) : 0;
}

int hotcharge_on_trigger(hotcharge_trigger_fn fn, void *arg, enum hotcharge_delivery how)
{
    if (fn && (unsigned)how > HOTCHARGE_IN_SIGNAL)
        return -EINVAL;
    hc_startup();

    int error = hc_replace_callback((struct hc_callback){fn, arg, how});
    hc_triggers_wake_thread();
    if (!fn)
        hc_wait_for_callbacks();
    return -error;
}

int hotcharge_on_cold(hotcharge_cold_fn fn, void *arg, double seconds)
{
    if (fn && !(seconds > 0 && isfinite(seconds)))
        return -EINVAL;
    hc_startup();
    hc_own_ledger_lock();
    int error = hc_cold_set_callback(fn, arg, seconds);
    hc_own_ledger_unlock();
    if (!fn)
        hc_wait_for_callbacks();
    return -error;
}
