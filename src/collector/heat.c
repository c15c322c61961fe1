#include "collector/heat.h"

static const double NS_A_TICK = 1e6;

void hc_heat_init(struct hc_heat *heat)
{
    hc_ledger_init(&heat->ledger);
    heat->accounts = g_ptr_array_new_with_free_func(g_free);
}

void hc_heat_clear(struct hc_heat *heat)
{
    g_ptr_array_unref(heat->accounts);
}

static struct hc_account *account_of(struct hc_heat *heat, const struct hc_object *object)
{
    if (object->index >= heat->accounts->len)
        g_ptr_array_set_size(heat->accounts, object->index + 1);
    if (!heat->accounts->pdata[object->index])
        heat->accounts->pdata[object->index] = g_new0(struct hc_account, 1);
    return heat->accounts->pdata[object->index];
}

void hc_heat_charge(struct hc_heat *heat, const struct hc_node *node, uint64_t cpu_ns)
{
    struct hc_account *accounts[HC_MOST_FRAMES];
    int reach = hc_ledger_reach(&heat->ledger, node->depth);

    for (int i = 0; i < reach; i++, node = node->parent)
        accounts[i] = account_of(heat, hc_object_source(node->object));
    hc_ledger_charge(&heat->ledger, accounts, reach, (double)cpu_ns / NS_A_TICK);
}

void hc_heat_publish(const struct hc_heat *heat, struct hc_profile *profile)
{
    for (guint i = 0; i < heat->accounts->len; i++) {
        const struct hc_account *account = heat->accounts->pdata[i];
        struct hc_object *object = profile->objects->pdata[i];

        if (!account)
            continue;
        object->charge = hc_ledger_charge_of(&heat->ledger, account);
        object->share = hc_ledger_share_of(&heat->ledger, account);
    }
    profile->has_charges = true;
}
