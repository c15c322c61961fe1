#include "collector/duration.h"

#include "collector/system/clock.h"

struct hc_duration hc_duration_of(const double settings[HC_NUMERIC_SETTINGS])
{
    return (struct hc_duration){.length_ns = (uint64_t)(settings[HC_DURATION] * HC_NS_A_SECOND),
                                .awaits_resume = settings[HC_PAUSED] != 0};
}

void hc_duration_look(struct hc_duration *duration, uint64_t now_ns, bool has_resumed,
                      uint64_t claimed_ns)
{
    if (!duration->awaits_resume)
        return;

    bool is_possible = has_resumed && claimed_ns >= duration->since_ns && claimed_ns <= now_ns;
    duration->since_ns = is_possible ? claimed_ns : now_ns;
    duration->awaits_resume = !has_resumed;
}

uint64_t hc_duration_end_ns(const struct hc_duration *duration)
{
    if (duration->length_ns == 0 || duration->awaits_resume)
        return UINT64_MAX;
    return duration->since_ns + duration->length_ns;
}
