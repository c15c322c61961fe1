#include "target/common/waiting.h"

#include "target/base/assertions.h"
#include "target/base/libc.h"
#include "target/triggers/triggers.h"

#include <errno.h>
#include <sched.h>

enum { YIELDS_BEFORE_SLEEPING = 16, NAP_NS = 50000 };

/* Yielding alone would never let a thread of lower real-time priority finish. */
static void back_off(unsigned attempts)
{
    int saved_errno = errno;

    if (attempts < YIELDS_BEFORE_SLEEPING)
        sched_yield();
    else
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
    errno = saved_errno;
}

/* glibc's lock on its list of streams, which fork() takes after the last of the fork handlers. */
void _IO_list_lock(void);
void _IO_list_unlock(void);

/* To wait for the fork could deadlock: a host's fork handler may need a lock that our caller has.
 */
static struct hc_ledger *try_lock_ahead_of_fork(void)
{
    if (!hc_own_ledger_awaits_fork())
        return NULL;
    _IO_list_lock();

    struct hc_ledger *ledger = hc_own_ledger_try_lock_during_fork(_IO_list_unlock);
    if (!ledger)
        _IO_list_unlock();
    return ledger;
}

struct hc_ledger *hc_own_ledger_lock(void)
{
    HC_ASSERT(hc_may_wait_for(HC_LOCK_LEDGER));

    struct hc_ledger *ledger = NULL;

    for (unsigned attempts = 0;
         !(ledger = hc_own_ledger_try_lock()) && !(ledger = try_lock_ahead_of_fork()); attempts++)
        back_off(attempts);
    return ledger;
}

void hc_wait_for_callbacks(void)
{
    HC_ASSERT(hc_may_wait_for(HC_LOCK_DELIVERY)); /* a callback may take any lock */
    /* Two callbacks that both came here would otherwise wait for each other. */
    hc_triggers_set_aside_own(true);
    for (unsigned attempts = 0; hc_triggers_are_under_way(); attempts++)
        back_off(attempts);
    hc_triggers_set_aside_own(false);
}

void hc_wait_for_pins(void)
{
    for (unsigned attempts = 0; hc_objects_are_pinned(); attempts++)
        back_off(attempts);
}
