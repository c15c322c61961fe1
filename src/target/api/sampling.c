/* sampling.c - starting and stopping, recordings, the settings, and the logger. */
#include "hotcharge.h"

#include "target/common/messages.h"
#include "target/common/waiting.h"
#include "target/session/recording.h"
#include "target/session/starts.h"
#include "target/session/startup.h"
#include "target/threads/registry.h"
#include "target/threads/strangers.h"

#include <errno.h>

int hotcharge_start(void)
{
    int error = hc_startup();

    return -(error ? error : hc_start_sampling(HC_STARTED_BY_HOST));
}

int hotcharge_stop(void)
{
    hc_startup();
    return -hc_stop_sampling();
}

int hotcharge_thread_attach(void)
{
    int error = hc_startup();

    return -(error ? error : hc_thread_adopt());
}

int hotcharge_threads_find(void)
{
    int error = hc_startup();

    return -(error ? error : hc_strangers_invite());
}

int hotcharge_record_begin(const char *path)
{
    if (!path || !*path)
        return -EINVAL;

    int error = hc_startup();
    return error ? -error : hc_recording_begin(path);
}

int hotcharge_record_end(int recording)
{
    hc_startup();
    return hc_recording_end(recording);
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
        *value = hc_own_ledger_lock()->settings[HC_TOTAL];
        hc_own_ledger_unlock();
    } else {
        *value = hc_own_ledger_setting(id);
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
    return -hc_change_setting(id, value);
}

int hotcharge_set_logger(hotcharge_logger_fn fn, void *arg)
{
    hc_startup();
    hc_set_logger(fn, arg);
    return 0;
}
