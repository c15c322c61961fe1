#include "channel/panel.h"

#include <errno.h>
#include <signal.h>

enum { MOST_PROBES = 32 };

struct hc_panel *hc_panel_claim(struct hc_control *control, pid_t pid)
{
    for (int probe = 0; probe < MOST_PROBES; probe++) {
        struct hc_panel *panel = &control->panels[(pid + probe) % HC_PANELS];
        int32_t owner = panel->pid;
        bool is_free = owner <= 0 || owner == pid || (kill(owner, 0) < 0 && errno == ESRCH);

        if (!is_free || !atomic_compare_exchange_strong(&panel->pid, &owner, pid))
            continue;
        for (int subject = 0; subject < HC_SUBJECTS; subject++)
            panel->orders[subject].number = panel->obeyed[subject] = 0;
        return panel;
    }
    return NULL;
}

struct hc_panel *hc_panel_find(struct hc_control *control, pid_t pid)
{
    for (int probe = 0; probe < MOST_PROBES; probe++)
        if (control->panels[(pid + probe) % HC_PANELS].pid == pid)
            return &control->panels[(pid + probe) % HC_PANELS];
    return NULL;
}

bool hc_panel_can_set(enum hc_setting_id id)
{
    return id < HC_NUMERIC_SETTINGS && hc_settings[id].variable && !hc_settings[id].is_fixed &&
           id != HC_HZ;
}

void hc_order_post(struct hc_control *control, struct hc_panel *panel, int subject, double value)
{
    struct hc_order *order = panel ? &panel->orders[subject] : &control->tree_orders[subject];

    order->value = value;
    order->number = ++control->orders_numbered;
    control->orders_posted++;
}

const struct hc_order *hc_order_in_force(const struct hc_control *control,
                                         const struct hc_panel *panel, int subject)
{
    const struct hc_order *to_tree = &control->tree_orders[subject];

    return panel && panel->orders[subject].number > to_tree->number ? &panel->orders[subject]
                                                                    : to_tree;
}
