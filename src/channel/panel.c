#include "channel/panel.h"

#include <errno.h>
#include <signal.h>

enum { MOST_PROBES = 32 };

struct hc_panel *hc_panel_claim(struct hc_panel panels[HC_PANELS], pid_t pid)
{
    for (int probe = 0; probe < MOST_PROBES; probe++) {
        struct hc_panel *panel = &panels[(pid + probe) % HC_PANELS];
        int32_t owner = panel->pid;
        bool is_free = owner <= 0 || owner == pid || (kill(owner, 0) < 0 && errno == ESRCH);

        if (is_free && atomic_compare_exchange_strong(&panel->pid, &owner, pid))
            return panel;
    }
    return NULL;
}

struct hc_panel *hc_panel_find(struct hc_panel panels[HC_PANELS], pid_t pid)
{
    for (int probe = 0; probe < MOST_PROBES; probe++)
        if (panels[(pid + probe) % HC_PANELS].pid == pid)
            return &panels[(pid + probe) % HC_PANELS];
    return NULL;
}

bool hc_panel_can_set(enum hc_setting_id id)
{
    return id < HC_NUMERIC_SETTINGS && hc_settings[id].variable && !hc_settings[id].is_fixed &&
           id != HC_HZ;
}
