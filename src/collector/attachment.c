#include "collector/attachment.h"

#include "collector/sources/perf_clocks.h"
#include "collector/system/output.h"

#include <errno.h>

struct hc_perf_source *hc_attachment_begin(struct hc_channel *channel, struct hc_symbols *symbols,
                                           pid_t pid, const double settings[HC_NUMERIC_SETTINGS])
{
    struct hc_panel *panel = hc_panel_claim(&channel->control, getpid());
    struct hc_perf_source *source = hc_perf_source_new(channel, symbols, settings);
    int error = source ? hc_perf_source_follow(source, pid, HC_FOLLOW_ATTACHED) : errno;

    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        panel->settings[id] = settings[id];
    if (!error)
        return source;

    g_autofree char *why = error == ESRCH ? g_strdup("it has ended") : hc_perf_refusal_text(error);
    hc_say("cannot attach to process %d: %s", pid, why);
    g_clear_pointer(&source, hc_perf_source_free);
    return NULL;
}

void hc_attachment_obey(struct hc_control *control, struct hc_recorder *recorder, uint64_t time_ns)
{
    struct hc_panel *panel = hc_panel_find(control, getpid());

    for (int subject = 0; panel && subject < HC_SUBJECTS; subject++) {
        const struct hc_order *order = hc_order_in_force(control, panel, subject);
        uint32_t number = order->number;
        double value = order->value;

        if (number <= panel->obeyed[subject])
            continue;
        if (subject == HC_SUBJECT_RESET) {
            hc_ledger_reset(&recorder->heat.ledger);
        } else if (hc_setting_accepts(subject, value)) {
            hc_recorder_set(recorder, time_ns, subject, value);
            panel->settings[subject] = value;
        }
        panel->obeyed[subject] = number;
    }
}
