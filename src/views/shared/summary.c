#include "views/shared/summary.h"

#include "model/profile/tally.h"

#include <math.h>

static const double NOISE_FRACTION = 0.05;
static const double NOISE_PERIODS = 5;
static const double RATE_TOLERANCE = 0.1;
static const double LEAST_SAMPLES_FOR_A_RATE = 10;

static bool missed_rate(const struct hc_summary *summary)
{
    return summary->hz_reached * summary->sampled_seconds >= LEAST_SAMPLES_FOR_A_RATE &&
           fabs(summary->hz_reached / summary->hz_asked - 1) > RATE_TOLERANCE;
}

struct hc_summary hc_summary_of(const struct hc_profile *profile)
{
    const struct hc_window *run = &profile->sum;
    g_autofree struct hc_weight *self = hc_tally_self(profile);
    double sampled = hc_seconds(profile->sum.sampled.cpu_ns);
    double on_cpu = run->time == HC_TIME_CPU ? sampled : hc_seconds(run->on_cpu_ns);
    double counted = hc_seconds(run->user_ns) + hc_seconds(run->system_ns);
    struct hc_summary summary = {
        .time = run->time,
        .cpu_seconds = run->has_kernel_times ? counted : on_cpu,
        .sampled_seconds = sampled,
        .hz_asked = profile->sum.settings[HC_HZ],
        .hz_reached = sampled > 0 ? (double)profile->sum.sampled.count / sampled : 0,
    };

    summary.hz = missed_rate(&summary) ? summary.hz_reached : summary.hz_asked;
    summary.paused_seconds =
        fmin((double)hc_notes_count(&run->notes, HC_KEY_PAUSED) / G_USEC_PER_SEC,
             fmax(summary.cpu_seconds - on_cpu, 0));

    double unpaused = summary.cpu_seconds - summary.paused_seconds;
    summary.noise_seconds = fmax(NOISE_FRACTION * unpaused, NOISE_PERIODS / summary.hz);
    if (run->time != HC_TIME_WAIT && unpaused - on_cpu > summary.noise_seconds)
        summary.unseen_seconds = unpaused - on_cpu;
    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        summary.stacks[node->end] += self[node->index].count;
    }
    return summary;
}

struct hc_summary hc_summary_for_json(const struct hc_profile *profile)
{
    struct hc_summary summary = hc_summary_of(profile);

    if (profile->sum.time != HC_TIME_WAIT)
        summary.unseen_seconds += summary.paused_seconds;
    return summary;
}

double hc_summary_fraction(const struct hc_summary *summary, double seconds)
{
    double whole = summary->sampled_seconds + summary->unseen_seconds;

    return whole > 0 ? seconds / whole : 0;
}
