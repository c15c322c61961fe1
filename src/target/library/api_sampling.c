#include "target/library/api_sampling.h"

#include "hotcharge.h"
#include "target/library/messages.h"
#include "target/library/session.h"
#include "target/library/startup.h"
#include "target/library/threads.h"
#include "target/library/waiting.h"
#include "target/sampler/feed.h"
#include "target/sampler/triggers.h"

#include <errno.h>

static int starts; /* guarded by the thread registry's lock */
static _Atomic bool has_warned;

/* Only while sampling: a host that sets one thing at a time may pass through any state before. */
static void warn_if_nothing_can_fire(void)
{
    double values[HC_NUMERIC_SETTINGS];

    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        values[id] = hc_books_setting(id);

    const char *warning = hc_clocks_are_on() ? hc_settings_warning(values) : NULL;
    if (warning && !atomic_exchange(&has_warned, true))
        hc_say("%s", warning);
}

void hc_skip_settings_warning(void)
{
    has_warned = true;
}

int hotcharge_start(void)
{
    int error = hc_startup();

    if (error)
        return -error;
    hc_threads_lock();
    if (starts == 0) {
        hc_session_offer_control();
        errno = 0; /* a clock that fails leaves its reason here */
        hc_clocks_set_rate(hc_books_setting(HC_HZ));
        error = hc_threads_update_clocks() == 0 ? errno : 0;
    }
    if (error)
        hc_clocks_set_rate(0);
    else
        starts++;
    hc_threads_unlock();
    warn_if_nothing_can_fire();
    return -error;
}

int hotcharge_stop(void)
{
    hc_startup();
    hc_threads_lock();

    int starts_left = starts > 0 ? --starts : -1;
    if (starts_left == 0) {
        hc_clocks_set_rate(0);
        hc_threads_update_clocks();
        hc_books_open();
        hc_triggers_drop_pending();
        hc_books_close();
        hc_feed_note_once(HC_NOTE_STOPPED, 0);
    }
    hc_threads_unlock();
    if (starts_left == 0)
        hc_wait_for_callbacks();
    return starts_left < 0 ? -EINVAL : 0;
}

int hotcharge_thread_attach(void)
{
    int error = hc_startup();

    return -(error ? error : hc_thread_adopt());
}

/* Returns the id, or a negative errno value. */
static int find_numeric_setting(const char *name)
{
    if (!name)
        return -EINVAL;
    hc_startup();

    int id = hc_setting_find(name);
    return id < 0 ? -ENOENT : id < HC_NUMERIC_SETTINGS ? id : -EINVAL;
}

int hotcharge_get(const char *name, double *value)
{
    int id = value ? find_numeric_setting(name) : -EINVAL;

    if (id < 0)
        return id;
    if (id == HC_TOTAL) {
        *value = hc_books_open()->settings[HC_TOTAL];
        hc_books_close();
    } else {
        *value = hc_books_setting(id);
    }
    return 0;
}

int hotcharge_set(const char *name, double value)
{
    int id = find_numeric_setting(name);

    if (id < 0)
        return id;
    if (!hc_setting_accepts(id, value)) {
        hc_say("%s must be %s, not %g", name, hc_settings[id].range, value);
        return -EINVAL;
    }

    hc_threads_lock();
    struct hc_ledger *ledger = hc_books_open();
    bool is_fixed =
        (hc_settings[id].is_fixed || (id == HC_HZ && starts > 0)) && value != ledger->settings[id];
    if (id == HC_HZ && starts == 0)
        hc_clocks_allow_perf();
    if (!is_fixed)
        hc_books_set(id, value);
    hc_books_close();
    hc_threads_unlock();
    warn_if_nothing_can_fire();
    return is_fixed ? -EBUSY : 0;
}
