/*
 * ledger.h - decaying charges, and the rule that says when one is hot. See docs/charging.md.
 *
 * The ledger reads no clock and owns no memory: its user keeps one account for each code object.
 * Decay takes constant time, because it only grows the ledger's scale; an account is brought to
 * that scale when it is next touched.
 *
 * Signals: every function may run in a handler.
 * Threads: the user lets one call in at a time, except that hc_ledger_rearm() may come at any time.
 */
#pragma once

#include "base/settings.h"

#include <stdatomic.h>
#include <stdint.h>

/* All zero is an empty, armed account. */
struct hc_account {
    double charge; /* as of now: charge * 2^(exponent - ledger's exponent) / ledger's mantissa */
    double credit; /* the same scale */
    int64_t exponent;
    _Atomic uint64_t silenced_by; /* the number of the firing that awaits an answer, or 0 */
};

struct hc_ledger {
    double settings[HC_NUMERIC_SETTINGS]; /* `total` among them, as of now */
    double mantissa;                      /* 1 to 2 */
    int64_t exponent;
    double weight;           /* the sum of the samples' decayed weights */
    double inverse_evidence; /* 1 / n, which cannot overflow as the sum of squares could */
    uint64_t firings;
    uint64_t rearmed_through; /* firings up to this one no longer silence their accounts */
    uint64_t rearmings;       /* of every account at once */
};

/* A share of this or less is left out of the top. */
#define HC_LEAST_TOP_SHARE 0.001

void hc_ledger_init(struct hc_ledger *ledger);

/* Takes a value that hc_setting_accepts(). Setting `total` scales every charge to match. */
void hc_ledger_set(struct hc_ledger *ledger, enum hc_setting_id id, double value);

/* How many of a stack's `depth` innermost frames get at least a millionth of a sample. */
int hc_ledger_reach(const struct hc_ledger *ledger, int depth);

/* Decays, then charges one sample. Returns false, changing nothing, if the total would overflow. */
bool hc_ledger_charge(struct hc_ledger *ledger, struct hc_account *const *innermost_first,
                      int depth, double ms);

/* Whether an armed account's credit is above `watermark` with the confidence that is set. */
bool hc_ledger_is_due(const struct hc_ledger *ledger, const struct hc_account *account,
                      double watermark);

static inline bool hc_ledger_is_armed(const struct hc_ledger *ledger,
                                      const struct hc_account *account)
{
    return atomic_load_explicit(&account->silenced_by, memory_order_relaxed) <=
           ledger->rearmed_through;
}

/* Empties the account's credit and silences it. Returns the firing's number, from 1. */
uint64_t hc_ledger_fire(struct hc_ledger *ledger, struct hc_account *account);

/* Lets the account fire again, unless something other than `firing` silences it by now. */
void hc_ledger_rearm(struct hc_account *account, uint64_t firing);

void hc_ledger_rearm_all(struct hc_ledger *ledger);

/* Clears every charge, the total and the evidence, and re-arms. */
void hc_ledger_reset(struct hc_ledger *ledger);

double hc_ledger_charge_of(const struct hc_ledger *ledger, const struct hc_account *account);
double hc_ledger_share_of(const struct hc_ledger *ledger, const struct hc_account *account);
