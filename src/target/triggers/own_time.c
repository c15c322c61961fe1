#include "target/triggers/own_time.h"

#include "base/prefetch.h"
#include "target/base/assertions.h"

#include <float.h>
#include <sys/param.h>

static struct hc_payback rule;
static uint64_t era;
static double usual_cost_ms;
static double horizon_seconds;

void hc_own_time_use_settings(const double settings[HC_NUMERIC_SETTINGS])
{
    usual_cost_ms = settings[HC_COST];
    horizon_seconds = settings[HC_HORIZON];
}

/* A reset reaches an object when it is next touched. */
static struct hc_own_time *time_of(struct hc_object_state *object)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    if (object->time.era != era)
        object->time = (struct hc_own_time){.era = era};
    return &object->time;
}

HC_HOT void hc_own_time_add(const struct hc_ledger *ledger, struct hc_object_state *object,
                            const struct hc_frame *innermost, double ms)
{
    struct hc_own_time *time = time_of(object);
    double *tier_ms = innermost->kind == HC_FRAME_COMPILED || object->finished
                          ? &time->compiled_ms
                          : &time->interpreted_ms;

    *tier_ms = MIN(*tier_ms + ms, DBL_MAX);
    if (innermost->kind == HC_FRAME_REGISTERED)
        hc_hot_lines_add(&time->lines, innermost->offset, ms);
    hc_payback_sample(&rule, &time->history, ms, horizon_seconds);
    /* Time after an answer was given, and before a re-arming, earns nothing. */
    if (time->history.has_fired && !object->pending_firing &&
        !hc_ledger_is_armed(ledger, &object->account))
        hc_payback_spend(&time->history);
}

void hc_own_time_add_to_total(struct hc_object_state *object, uint64_t sample, double ms)
{
    struct hc_own_time *time = time_of(object);

    if (time->last_sample != sample)
        time->total_ms = MIN(time->total_ms + ms, DBL_MAX);
    time->last_sample = sample;
}

HC_HOT double hc_own_time_cost(const struct hc_object_state *object)
{
    return object->cost > 0 || object->watermark > 0 ? object->cost : usual_cost_ms;
}

double hc_own_time_saving(struct hc_object_state *object)
{
    return hc_payback_gain(&rule, &time_of(object)->history, horizon_seconds) -
           hc_own_time_cost(object);
}

struct hotcharge_stats hc_own_time_stats(struct hc_object_state *object)
{
    const struct hc_own_time *time = time_of(object);

    return (struct hotcharge_stats){time->interpreted_ms, time->compiled_ms,
                                    hc_own_time_saving(object), hc_hottest_line(&time->lines),
                                    time->total_ms};
}

void hc_own_time_reset(void)
{
    HC_ASSERT(hc_holds(HC_LOCK_LEDGER));
    rule = (struct hc_payback){0};
    era++;
}
