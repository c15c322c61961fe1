#include "base/ledger.h"

#include "base/halving.h"
#include "base/prefetch.h"

#include <float.h>
#include <math.h>

/* So many halvings take any double to zero. */
enum { HALVINGS_TO_ZERO = 2200 };

static const double LEAST_PART = 1e-6;
static const double LEAST_EVIDENCE = 16 - 1e-9; /* 16, less rounding */

static double halved(double value, int64_t halvings)
{
    if (halvings == 0)
        return value;
    if (halvings > HALVINGS_TO_ZERO)
        return 0;
    return ldexp(value, halvings < -HALVINGS_TO_ZERO ? HALVINGS_TO_ZERO : (int)-halvings);
}

/* Divides every charge and credit by `factor * 2^halvings`, the factor being near 1. */
static void grow_scale(struct hc_ledger *ledger, double factor, int64_t halvings)
{
    /* Not frexp(), as each sample would wait for one more page of libc. */
    ledger->mantissa *= factor;
    ledger->exponent += halvings;
    for (; ledger->mantissa >= 2; ledger->exponent++)
        ledger->mantissa /= 2;
    for (; ledger->mantissa < 1; ledger->exponent--)
        ledger->mantissa *= 2;
}

static void bring_to_scale(const struct hc_ledger *ledger, struct hc_account *account)
{
    account->charge = halved(account->charge, ledger->exponent - account->exponent);
    account->credit = halved(account->credit, ledger->exponent - account->exponent);
    account->exponent = ledger->exponent;
}

static double as_of_now(const struct hc_ledger *ledger, const struct hc_account *account,
                        double stored)
{
    return halved(stored, ledger->exponent - account->exponent) / ledger->mantissa;
}

static void clear_charges(struct hc_ledger *ledger)
{
    ledger->exponent += 2 * HALVINGS_TO_ZERO;
    ledger->settings[HC_TOTAL] = 0;
    ledger->weight = 0;
    ledger->inverse_evidence = 1;
}

void hc_ledger_init(struct hc_ledger *ledger)
{
    *ledger = (struct hc_ledger){.mantissa = 1, .inverse_evidence = 1};
    hc_settings_fill_with_defaults(ledger->settings);
}

static void scale_to_total(struct hc_ledger *ledger, double total)
{
    double old_total = ledger->settings[HC_TOTAL];
    int old_exponent = 0;
    int new_exponent = 0;

    if (total == 0 || old_total == 0) {
        clear_charges(ledger);
        return;
    }
    double factor = frexp(old_total, &old_exponent) / frexp(total, &new_exponent);
    grow_scale(ledger, factor, old_exponent - new_exponent);
    ledger->weight = ledger->weight / old_total * total;
}

void hc_ledger_set(struct hc_ledger *ledger, enum hc_setting_id id, double value)
{
    if (id == HC_TOTAL)
        scale_to_total(ledger, value);
    ledger->settings[id] = value;
}

int hc_ledger_reach(const struct hc_ledger *ledger, int depth)
{
    double part = 1;
    int reach = 0;

    for (; reach < depth && part >= LEAST_PART; reach++)
        part *= ledger->settings[HC_PARENT2] / 2;
    return reach;
}

static void decay(struct hc_ledger *ledger, double ms)
{
    if (ledger->settings[HC_HALFLIFE] == 0)
        return;

    double halvings = ms / (1000 * ledger->settings[HC_HALFLIFE]);
    if (halvings > HALVINGS_TO_ZERO)
        halvings = HALVINGS_TO_ZERO;
    int64_t whole = (int64_t)halvings;
    double factor = hc_exp2_fraction(halvings - (double)whole);

    grow_scale(ledger, factor, whole);
    ledger->settings[HC_TOTAL] = halved(ledger->settings[HC_TOTAL], whole) / factor;
    ledger->weight = halved(ledger->weight, whole) / factor;
}

static void add_evidence(struct hc_ledger *ledger, double weight)
{
    ledger->weight += weight;

    double new_part = weight / ledger->weight;
    double old_part = 1 - new_part;
    ledger->inverse_evidence = ledger->inverse_evidence * old_part * old_part + new_part * new_part;
}

HC_HOT bool hc_ledger_charge(struct hc_ledger *ledger, struct hc_account *const *innermost_first,
                             int depth, double ms)
{
    double part = ledger->settings[HC_UNIT] * ms;
    int reach = hc_ledger_reach(ledger, depth);

    /* A stored charge is up to twice its value. */
    if (!(ledger->settings[HC_TOTAL] + part * reach < DBL_MAX / 2))
        return false;
    if (part == 0)
        return true;
    decay(ledger, ms);
    add_evidence(ledger, part);
    for (int k = 0; k < reach; k++) {
        struct hc_account *account = innermost_first[k];

        bring_to_scale(ledger, account);
        account->charge += part * ledger->mantissa;
        account->credit += part * ledger->mantissa;
        ledger->settings[HC_TOTAL] += part;
        part *= ledger->settings[HC_PARENT2] / 2;
    }
    return true;
}

HC_HOT bool hc_ledger_is_due(const struct hc_ledger *ledger, const struct hc_account *account,
                             double watermark)
{
    double confidence = ledger->settings[HC_CONFIDENCE];
    double total = ledger->settings[HC_TOTAL];

    if (total == 0 || !hc_ledger_is_armed(ledger, account))
        return false;
    if (confidence > 0 && ledger->inverse_evidence * LEAST_EVIDENCE > 1)
        return false;

    /* Rounding must not take a share past 1. Squaring both sides saves a root. */
    double share = as_of_now(ledger, account, account->credit) / total;
    double margin = (share < 1 ? share : 1) - watermark;
    double variance = watermark * (1 - watermark) * ledger->inverse_evidence;
    return margin > 0 && margin * margin > confidence * confidence * variance;
}

uint64_t hc_ledger_fire(struct hc_ledger *ledger, struct hc_account *account)
{
    account->credit = 0;
    atomic_store_explicit(&account->silenced_by, ++ledger->firings, memory_order_relaxed);
    return ledger->firings;
}

void hc_ledger_rearm(struct hc_account *account, uint64_t firing)
{
    /* Relaxed: the word is the whole message, and publishes nothing else. */
    atomic_compare_exchange_strong_explicit(&account->silenced_by, &firing, 0, memory_order_relaxed,
                                            memory_order_relaxed);
}

void hc_ledger_rearm_all(struct hc_ledger *ledger)
{
    ledger->rearmed_through = ledger->firings;
    ledger->rearmings++;
}

void hc_ledger_reset(struct hc_ledger *ledger)
{
    clear_charges(ledger);
    hc_ledger_rearm_all(ledger);
}

double hc_ledger_charge_of(const struct hc_ledger *ledger, const struct hc_account *account)
{
    return as_of_now(ledger, account, account->charge);
}

double hc_ledger_share_of(const struct hc_ledger *ledger, const struct hc_account *account)
{
    double total = ledger->settings[HC_TOTAL];

    return total > 0 ? hc_ledger_charge_of(ledger, account) / total : 0;
}
