#include "base/payback.h"

#include "base/halving.h"
#include "base/prefetch.h"

#include <sys/param.h>

static const double HALFLIVES_A_HORIZON = 4;
static const double LEAST_HALFLIFE_MS = 1;
static const double LEAST_RETURNS = 1.5; /* two, a little aged */
static const double LONG_STRETCH_MS = 100;

/* These keep every sum finite, and `age` fine enough to tell samples apart. */
static const double SHORTEST_SAMPLE_MS = 1e-9;
static const double LONGEST_SAMPLE_MS = 1e15;
static const double MOST_HALVINGS_A_SAMPLE = 64;

static void grow_older(struct hc_payback *rule, double ms, double horizon_seconds)
{
    double halflife_ms = MAX(1000 * horizon_seconds / HALFLIVES_A_HORIZON, LEAST_HALFLIFE_MS);
    double halvings = MIN(ms / halflife_ms, MOST_HALVINGS_A_SAMPLE);
    double kept = hc_left_after(halvings);

    rule->age += halvings;
    rule->window_ms = rule->window_ms * kept + ms;
    rule->newcomers *= kept;
    rule->waited_ms = rule->waited_ms * kept + rule->newcomers * ms;
    rule->returns *= kept;
    rule->returned_ms *= kept;
}

HC_HOT void hc_payback_sample(struct hc_payback *rule, struct hc_payback_history *history,
                              double ms, double horizon_seconds)
{
    if (ms < SHORTEST_SAMPLE_MS)
        return;

    bool had_last_sample = history->seen_at == rule->age;

    ms = MIN(ms, LONGEST_SAMPLE_MS);
    grow_older(rule, ms, horizon_seconds);

    double kept = hc_left_after(rule->age - history->seen_at);
    if (history->standing == HC_UNSEEN) {
        history->standing = HC_NEWCOMER;
        rule->newcomers++;
    } else if (history->standing == HC_NEWCOMER && had_last_sample) {
        /* One long call is no sign that code comes back. */
        rule->newcomers += 1 - kept;
    } else if (history->standing == HC_NEWCOMER) {
        history->standing = HC_REGULAR;
        rule->newcomers = MAX(rule->newcomers - kept, 0);
        rule->returns += kept;
        rule->returned_ms += kept * ms;
    }
    history->own_ms += ms;
    history->earlier_ms = (float)(history->earlier_ms * kept);
    history->stretch_ms = (float)((history->stretch_ms + history->latest_ms) * kept);
    if (!had_last_sample) {
        history->earlier_ms += history->stretch_ms;
        history->stretch_ms = 0;
    }
    history->latest_ms = (float)ms;
    history->seen_at = rule->age;
}

/*
 * The latest sample is left out: it is why we are looking, so it would flatter anything. A short
 * stretch may be one call that is about to end, so it counts only in part, unless it is most of
 * the run so far.
 */
static double own_share(const struct hc_payback *rule, const struct hc_payback_history *history)
{
    double whole_stretch_ms = history->stretch_ms + history->latest_ms;
    double trust = MIN(whole_stretch_ms / MIN(rule->window_ms, LONG_STRETCH_MS), 1);

    return (history->earlier_ms + trust * history->stretch_ms) / rule->window_ms;
}

/* One sample says little of its object, so go by how soon others came back after their first. */
static double newcomer_share(const struct hc_payback *rule)
{
    return rule->returns >= LEAST_RETURNS ? rule->returned_ms / rule->waited_ms : 0;
}

/* Not so code that has fired, or that came back only after a long time: we know better of those. */
static bool is_like_newcomers(const struct hc_payback_history *history)
{
    return !history->has_fired &&
           (history->standing == HC_NEWCOMER || history->earlier_ms >= history->latest_ms / 2);
}

double hc_payback_gain(const struct hc_payback *rule, const struct hc_payback_history *history,
                       double horizon_seconds)
{
    if (history->own_ms == 0)
        return 0;

    double share = own_share(rule, history);
    if (is_like_newcomers(history))
        share = MAX(share, newcomer_share(rule));
    share *= hc_left_after(rule->age - history->seen_at);
    return HC_PART_SAVED * MAX(history->own_ms, share * 1000 * horizon_seconds);
}

void hc_payback_spend(struct hc_payback_history *history)
{
    history->own_ms = history->earlier_ms = history->stretch_ms = history->latest_ms = 0;
    history->has_fired = true;
}
