#include "collector/heat.h"

static const double NS_A_TICK = 1e6;

void hc_heat_init(struct hc_heat *heat)
{
    hc_ledger_init(&heat->ledger);
    heat->accounts = g_ptr_array_new_with_free_func(g_free);
    heat->provisional = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void hc_heat_clear(struct hc_heat *heat)
{
    g_ptr_array_unref(heat->accounts);
    g_hash_table_unref(heat->provisional);
}

static struct hc_account *account_of(struct hc_heat *heat, const struct hc_object *object)
{
    if (object->index >= heat->accounts->len)
        g_ptr_array_set_size(heat->accounts, object->index + 1);
    if (!heat->accounts->pdata[object->index])
        heat->accounts->pdata[object->index] = g_new0(struct hc_account, 1);
    return heat->accounts->pdata[object->index];
}

static struct hc_account *provisional_account(struct hc_heat *heat, const struct hc_node *node)
{
    struct hc_account *account = g_hash_table_lookup(heat->provisional, node);

    if (!account) {
        account = g_new0(struct hc_account, 1);
        g_hash_table_insert(heat->provisional, (void *)node, account);
    }
    return account;
}

void hc_heat_charge(struct hc_heat *heat, const struct hc_node *node, uint64_t cpu_ns)
{
    struct hc_account *accounts[HC_MOST_FRAMES];
    int reach = hc_ledger_reach(&heat->ledger, node->depth);

    for (int i = 0; i < reach; i++, node = node->parent)
        accounts[i] = node->provisional ? provisional_account(heat, node)
                                        : account_of(heat, hc_object_source(node->object));
    hc_ledger_charge(&heat->ledger, accounts, reach, (double)cpu_ns / NS_A_TICK);
}

static void credit_object(const struct hc_heat *heat, struct hc_object *object,
                          const struct hc_account *account)
{
    object->charge += hc_ledger_charge_of(&heat->ledger, account);
    object->share += hc_ledger_share_of(&heat->ledger, account);
}

void hc_heat_publish(const struct hc_heat *heat, struct hc_profile *profile)
{
    GHashTableIter provisional;

    for (guint i = 0; i < profile->objects->len; i++) {
        struct hc_object *object = profile->objects->pdata[i];

        object->charge = object->share = 0;
        if (i < heat->accounts->len && heat->accounts->pdata[i])
            credit_object(heat, object, heat->accounts->pdata[i]);
    }
    g_hash_table_iter_init(&provisional, heat->provisional);
    for (void *key, *account; g_hash_table_iter_next(&provisional, &key, &account);) {
        const struct hc_node *node = key;

        credit_object(heat, profile->objects->pdata[node->object->index], account);
    }
    profile->has_charges = true;
}
