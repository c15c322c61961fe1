#include "model/profile/heat.h"

static const double NS_A_TICK = 1e6;

void hc_heat_init(struct hc_heat *heat)
{
    hc_ledger_init(&heat->ledger);
    heat->accounts = g_array_new(FALSE, TRUE, sizeof(struct hc_account));
    heat->provisional = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void hc_heat_clear(struct hc_heat *heat)
{
    g_array_unref(heat->accounts);
    g_hash_table_unref(heat->provisional);
}

static struct hc_account *account_of(struct hc_heat *heat, const struct hc_node *node)
{
    if (!node->provisional)
        return &g_array_index(heat->accounts, struct hc_account,
                              hc_object_source(node->object)->index);

    struct hc_account *account = g_hash_table_lookup(heat->provisional, node);
    if (!account) {
        account = g_new0(struct hc_account, 1);
        g_hash_table_insert(heat->provisional, (void *)node, account);
    }
    return account;
}

void hc_heat_charge(struct hc_heat *heat, const struct hc_catalog *catalog,
                    const struct hc_sample *sample)
{
    struct hc_account *accounts[HC_MOST_FRAMES];
    const struct hc_node *node = sample->node;
    int reach = hc_ledger_reach(&heat->ledger, MIN(node->depth, HC_MOST_FRAMES));

    if (g_str_equal(node->object->name, HC_NAME_OUTSIDE))
        return;
    g_array_set_size(heat->accounts, catalog->objects->len);
    for (int i = 0; i < reach; i++, node = node->parent)
        accounts[i] = account_of(heat, node);
    hc_ledger_charge(&heat->ledger, accounts, reach, (double)sample->weight.cpu_ns / NS_A_TICK);
}

static void add_account(const struct hc_heat *heat, struct hc_charge *charge,
                        const struct hc_account *account)
{
    charge->charge += hc_ledger_charge_of(&heat->ledger, account);
    charge->share += hc_ledger_share_of(&heat->ledger, account);
}

GArray *hc_heat_charges(const struct hc_heat *heat, const struct hc_catalog *catalog)
{
    g_autofree struct hc_charge *all = g_new0(struct hc_charge, catalog->objects->len + 1);
    GArray *charges = g_array_new(FALSE, FALSE, sizeof(struct hc_charge));
    GHashTableIter provisional;

    for (guint i = 0; i < heat->accounts->len; i++)
        add_account(heat, &all[i], &g_array_index(heat->accounts, struct hc_account, i));
    g_hash_table_iter_init(&provisional, heat->provisional);
    for (void *node, *account; g_hash_table_iter_next(&provisional, &node, &account);)
        add_account(heat, &all[((const struct hc_node *)node)->object->index], account);
    for (guint i = 0; i < catalog->objects->len; i++) {
        all[i].object = catalog->objects->pdata[i];
        if (all[i].charge > 0 || all[i].share > 0)
            g_array_append_val(charges, all[i]);
    }
    return charges;
}

static gboolean is_dropped(void *node, void *account G_GNUC_UNUSED, void *sweep)
{
    return !hc_sweep_is_kept(sweep, HC_NODES, hc_index_of(node));
}

void hc_heat_sweep(struct hc_heat *heat, const struct hc_sweep *sweep)
{
    hc_sweep_reindex(sweep, HC_OBJECTS, heat->accounts);
    g_hash_table_foreach_remove(heat->provisional, is_dropped, (void *)sweep);
}
