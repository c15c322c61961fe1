#include "target/session/starts.h"

#include "target/base/sender.h"
#include "target/common/waiting.h"
#include "target/session/mistakes.h"
#include "target/session/session.h"
#include "target/threads/registry.h"
#include "target/triggers/triggers.h"

#include <errno.h>

/* Guarded by the thread registry's lock. */
static int starts;
static int starts_by_host;

int hc_start_sampling(enum hc_starter starter)
{
    int error = 0;

    hc_threads_lock();
    hc_clocks_serve_host(starts_by_host > 0 || starter == HC_STARTED_BY_HOST);
    if (starts > 0 && hc_profile_has_ended())
        hc_threads_update_clocks();
    if (starts == 0) {
        hc_session_offer_control();
        errno = 0; /* a clock that fails leaves its reason here */
        hc_clocks_set_rate(hc_own_ledger_setting(HC_HZ));
        error = hc_threads_update_clocks() == 0 ? errno : 0;
    }
    if (error) {
        hc_clocks_set_rate(0);
    } else {
        starts++;
        starts_by_host += starter == HC_STARTED_BY_HOST;
    }
    hc_threads_unlock();
    hc_warn_of_settings();
    hc_warn_of_unread_frames();
    return error;
}

int hc_stop_sampling(void)
{
    hc_warn_of_unread_frames();
    hc_threads_lock();

    int starts_left = starts > 0 ? --starts : -1;
    starts_by_host -= starts_by_host > 0;
    hc_clocks_serve_host(starts_by_host > 0);
    if (starts_left == 0) {
        hc_clocks_set_rate(0);
        hc_threads_update_clocks();
        hc_own_ledger_lock();
        hc_triggers_drop_pending();
        hc_own_ledger_unlock();
        hc_send_note_once(HC_NOTE_STOPPED, 0);
    }
    hc_threads_unlock();
    if (starts_left == 0)
        hc_wait_for_callbacks();
    return starts_left < 0 ? EINVAL : 0;
}

int hc_change_setting(enum hc_setting_id id, double value)
{
    hc_threads_lock();
    struct hc_ledger *ledger = hc_own_ledger_lock();
    bool is_fixed =
        (hc_settings[id].is_fixed || (id == HC_HZ && starts > 0)) && value != ledger->settings[id];
    if (id == HC_HZ && starts == 0)
        hc_clocks_allow_perf();
    if (!is_fixed)
        hc_own_ledger_set(id, value);
    hc_own_ledger_unlock();
    hc_threads_unlock();
    if (id == HC_FRAMES && value == HOTCHARGE_FRAMES_GUEST)
        hc_note_host_step(HC_KNOWS_OF_FRAMES);
    hc_warn_of_settings();
    return is_fixed ? EBUSY : 0;
}
