#include "collector/sources/pauses.h"

#include <sys/sysinfo.h>

enum { NS_A_MICROSECOND = 1000 };

/*
 * While the whole tree is paused, all that the kernel counts is paused time, even what no clock
 * would have seen. While any of it is sampled, only the samples that were discarded are.
 */
static gint64 paused_ns_in(struct hc_pauses *pauses, const struct hc_window *window)
{
    bool is_paused = pauses->control->tree_orders[HC_PAUSED].value != 0;
    bool was_paused = pauses->tree_was_paused;
    uint64_t discarded_ns = pauses->control->discarded_ns;
    uint64_t newly_discarded_ns = discarded_ns - pauses->discarded_ns;

    pauses->tree_was_paused = is_paused;
    pauses->discarded_ns = discarded_ns;
    if (is_paused != was_paused || (is_paused && window->sampled.count == 0))
        return window->user_ns + window->system_ns - (gint64)window->sampled.cpu_ns;
    if (newly_discarded_ns == 0)
        return 0;

    /* The count may have been scribbled on. */
    uint64_t most_ns = hc_window_end_ns(window) * get_nprocs_conf();
    return (gint64)MIN(newly_discarded_ns, most_ns);
}

void hc_pauses_note(struct hc_pauses *pauses, struct hc_window *window)
{
    pauses->unnoted_ns += paused_ns_in(pauses, window);
    if (pauses->unnoted_ns < NS_A_MICROSECOND)
        return;
    hc_notes_add(&window->notes, HC_KEY_PAUSED, NULL, pauses->unnoted_ns / NS_A_MICROSECOND);
    pauses->unnoted_ns %= NS_A_MICROSECOND;
}
