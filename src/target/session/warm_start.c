#include "target/session/warm_start.h"

#include "base/pages.h"
#include "target/common/messages.h"
#include "target/common/waiting.h"
#include "target/session/warm_file.h"
#include "target/session/warm_list.h"
#include "target/triggers/warm.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct hc_warm_list list; /* under the ledger lock */

HC_LARGE static char setting[PATH_MAX];
static _Atomic bool setting_awaits_loading;

static bool mark_if_listed(struct hc_object_state *object)
{
    const char *name = object->name_and_file;
    const struct hc_warm_entry *entry =
        hc_warm_list_find(&list, name, strchr(name, '\0') + 1, object->line);

    object->is_warm = entry;
    object->warm_saving_ms = entry ? entry->saving_ms : 0;
    return entry;
}

void hc_warm_start_match(struct hc_ledger *ledger, struct hc_object_state *object)
{
    if (mark_if_listed(object))
        hc_warm_fire_new(ledger, object);
}

/* Gives back the earlier list, to be freed with the ledger unlocked. */
static void exchange_list(struct hc_warm_list *other)
{
    struct hc_ledger *ledger = hc_own_ledger_lock();
    struct hc_warm_list earlier = list;

    list = *other;
    *other = earlier;
    for (struct hc_object_state *object = NULL; (object = hc_object_after(object));)
        if (object->frame.kind == HC_FRAME_REGISTERED)
            mark_if_listed(object);
    hc_warm_fire_all(ledger);
    hc_own_ledger_unlock();
}

int hc_warm_start_load(const char *path)
{
    struct hc_warm_list loaded;
    char *text = NULL;
    int cancel_state = 0;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int error = hc_warm_file_read(path, &text);
    pthread_setcancelstate(cancel_state, NULL);
    if (error)
        return -error;

    error = hc_warm_list_parse(&loaded, text);
    int result = error ? -error : (int)loaded.count;
    if (error)
        hc_say("no warm start from %s: %s", path,
               error == EBADMSG
                   ? "it is neither a log nor a warm list, which has a tab after each name"
                   : strerror(error));
    else if (loaded.bad_lines > 0)
        hc_say("%s:%zu: a warm list's line is a name, a file and a line number, with tabs between; "
               "lines skipped: %zu",
               path, loaded.first_bad_line, loaded.bad_lines);
    if (!error) {
        setting_awaits_loading = false;
        exchange_list(&loaded);
    }
    hc_warm_list_free(&loaded);
    return result;
}

void hc_warm_start_load_setting(void)
{
    if (setting_awaits_loading && atomic_exchange(&setting_awaits_loading, false))
        hc_warm_start_load(setting);
}

void hc_warm_start_prepare(const struct hc_environment *environment)
{
    bool opens_log = environment->log && !environment->channel;

    if (environment->warm) {
        /* The host may have changed its folder by the time that it registers something. */
        if (!realpath(environment->warm, setting))
            snprintf(setting, sizeof setting, "%s", environment->warm);
        setting_awaits_loading = true;
    }
    if (opens_log && environment->warm)
        hc_warm_start_load_setting();
    else if (opens_log && !environment->is_preloaded)
        hc_warm_file_keep(environment->log); /* in case of hotcharge_warm_start() */
}
