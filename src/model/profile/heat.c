#include "model/profile/heat.h"

#include <math.h>

static const double NS_A_MILLISECOND = 1e6;

/* A logged share that is less has too few digits to give the total. */
static const double LEAST_EXACT_SHARE = 1e-4;

void hc_heat_init(struct hc_heat *heat)
{
    hc_ledger_init(&heat->ledger);
    heat->charges_every_frame = false;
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

static double ms_of(const struct hc_sample *sample)
{
    const char *name = sample->node->object->name;

    return g_str_equal(name, HC_NAME_OUTSIDE) || g_str_equal(name, HC_NAME_COMPILER)
               ? 0
               : (double)sample->weight.cpu_ns / NS_A_MILLISECOND;
}

void hc_heat_charge(struct hc_heat *heat, const struct hc_catalog *catalog,
                    const struct hc_sample *sample)
{
    struct hc_account *accounts[HC_MOST_FRAMES];
    const struct hc_node *node = sample->node;
    int reach = hc_ledger_reach(&heat->ledger, MIN(node->depth, HC_MOST_FRAMES));
    bool wants_scripts = hc_charges_scripts(heat->ledger.settings);
    int count = 0;

    g_array_set_size(heat->accounts, catalog->objects->len);
    for (; node && count < reach; node = node->parent)
        if (heat->charges_every_frame || node->object->is_script == wants_scripts)
            accounts[count++] = account_of(heat, node);
    if (count > 0)
        hc_ledger_charge(&heat->ledger, accounts, count, ms_of(sample));
}

double hc_heat_halvings(const GArray *samples, double halflife)
{
    double ms = 0;

    for (guint i = 0; i < samples->len; i++)
        ms += ms_of(&g_array_index(samples, struct hc_sample, i));
    return halflife > 0 ? MIN(ms / (1000 * halflife), G_MAXFLOAT) : 0;
}

/* Decay between the samples would favour the last. So what came before decays once, at the start.
 */
void hc_heat_charge_together(struct hc_heat *heat, const struct hc_catalog *catalog,
                             const GArray *samples)
{
    struct hc_ledger *ledger = &heat->ledger;
    double halflife = ledger->settings[HC_HALFLIFE];
    double unit = ledger->settings[HC_UNIT];
    double decay = M_LN2 * hc_heat_halvings(samples, halflife);

    hc_ledger_set(ledger, HC_TOTAL, ledger->settings[HC_TOTAL] * exp(-decay));
    hc_ledger_set(ledger, HC_HALFLIFE, 0);
    hc_ledger_set(ledger, HC_UNIT, decay > 0 ? unit * -expm1(-decay) / decay : unit);
    for (guint i = 0; i < samples->len; i++)
        hc_heat_charge(heat, catalog, &g_array_index(samples, struct hc_sample, i));
    hc_ledger_set(ledger, HC_HALFLIFE, halflife);
    hc_ledger_set(ledger, HC_UNIT, unit);
}

static void charge_alone(struct hc_ledger *ledger, struct hc_account *account, double ms)
{
    if (ms > 0)
        hc_ledger_charge(ledger, &account, 1, ms);
}

void hc_heat_adopt(struct hc_heat *heat, const struct hc_catalog *catalog, const GArray *charges,
                   double unit)
{
    struct hc_ledger *ledger = &heat->ledger;
    double halflife = ledger->settings[HC_HALFLIFE];
    g_autoptr(GArray) own = hc_heat_charges(heat, catalog);
    g_autofree bool *is_listed = g_new0(bool, catalog->objects->len);
    struct hc_account *accounts =
        (void *)g_array_set_size(heat->accounts, catalog->objects->len)->data;
    double total = 0, listed = 0, others = 0; /* in ms */

    hc_ledger_reset(ledger);
    hc_ledger_set(ledger, HC_HALFLIFE, 0);
    for (guint i = 0; i < charges->len; i++) {
        const struct hc_charge *charge = &g_array_index(charges, struct hc_charge, i);
        guint index = hc_object_source(charge->object)->index;
        double ms = charge->charge / unit;

        if (!(ms > 0 && charge->share > 0))
            continue;
        charge_alone(ledger, &accounts[index], ms);
        is_listed[index] = true;
        listed += ms;
        if (total == 0 || charge->share > LEAST_EXACT_SHARE)
            total = ms / charge->share;
    }
    for (guint i = 0; i < own->len; i++) {
        struct hc_charge *charge = &g_array_index(own, struct hc_charge, i);

        charge->charge =
            is_listed[charge->object->index] ? 0 : charge->charge / ledger->settings[HC_UNIT];
        others += charge->charge;
    }

    double room = MAX(total - listed, 0);
    double scale = others > room ? room / others : 1;
    for (guint i = 0; i < own->len; i++) {
        const struct hc_charge *charge = &g_array_index(own, struct hc_charge, i);

        charge_alone(ledger, &accounts[charge->object->index], scale * charge->charge);
    }
    charge_alone(ledger, &(struct hc_account){0}, room - scale * others);
    hc_ledger_set(ledger, HC_HALFLIFE, halflife);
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
