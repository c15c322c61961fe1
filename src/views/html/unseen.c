#include "views/html/unseen.h"

#include "views/shared/summary.h"

#include <math.h>

/* Adds an amount to the slices between two times, evenly. */
static void spread(double *slices, const struct hc_axis *axis, guint64 from_ns, guint64 to_ns,
                   double amount)
{
    guint first = hc_axis_slice(axis, from_ns + 1);
    guint last = hc_axis_slice(axis, to_ns);

    if (first >= last) {
        slices[last] += amount;
        return;
    }
    for (guint i = first; i <= last; i++) {
        guint64 start_ns = MAX(from_ns, hc_axis_edge(axis, i));
        guint64 end_ns = MIN(to_ns, hc_axis_edge(axis, i + 1));

        slices[i] += amount * (double)(end_ns - start_ns) / (double)(to_ns - from_ns);
    }
}

static GArray *counts_in_order(const struct hc_profile *profile, const struct hc_axis *axis)
{
    GArray *counts = g_array_copy(profile->cpu_counts);

    for (guint i = 0; i < counts->len; i++) {
        struct hc_cpu_count *count = &g_array_index(counts, struct hc_cpu_count, i);

        count->time_ns = hc_axis_time(axis, count->run, count->time_ns);
    }
    hc_sort_by_time(counts);
    return counts;
}

/* The first that was made at or after a time, or else the last. */
static struct hc_cpu_count *count_after(const GArray *counts, guint64 time_ns)
{
    guint low = 0, high = counts->len - 1;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (g_array_index(counts, struct hc_cpu_count, middle).time_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return &g_array_index(counts, struct hc_cpu_count, low);
}

static void spread_excess(double *slices, const struct hc_profile *profile,
                          const struct hc_axis *axis)
{
    g_autoptr(GArray) counts = counts_in_order(profile, axis);
    guint64 previous_ns = 0;
    double excess = 0;

    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(&profile->sum, i);

        count_after(counts, hc_axis_sample_time(axis, sample))->seconds -=
            hc_seconds(sample->weight.cpu_ns);
    }
    for (guint i = 0; i < counts->len; i++) {
        const struct hc_cpu_count *count = &g_array_index(counts, struct hc_cpu_count, i);

        excess = fmin(excess, 0) + count->seconds; /* a count that lags catches up later */
        spread(slices, axis, previous_ns, count->time_ns, fmax(excess, 0));
        previous_ns = count->time_ns;
    }
}

json_t *hc_unseen_by_slice(const struct hc_profile *profile, const struct hc_axis *axis,
                           double unseen)
{
    guint count = hc_axis_slices(axis);
    g_autofree double *slices = g_new0(double, count);
    json_t *list = json_array();
    double sum = 0;

    if (unseen > 0 && profile->cpu_counts && profile->cpu_counts->len > 0)
        spread_excess(slices, profile, axis);
    for (guint i = 0; i < count; i++)
        sum += slices[i];
    if (sum == 0) { /* as in a live run's page, which has only one count */
        sum = 1;
        spread(slices, axis, hc_axis_edge(axis, 0), hc_axis_edge(axis, count), sum);
    }
    for (guint i = 0; i < count; i++)
        json_array_append_new(list, json_real(unseen * slices[i] / sum));
    return list;
}

static double unsampled_seconds(const struct hc_spending *program)
{
    return fmax(program->cpu - hc_seconds(program->sampled.cpu_ns), 0);
}

json_t *hc_unseen_by_program(const struct hc_spendings *programs, struct hc_frames *frames,
                             double unseen)
{
    json_t *list = json_array();
    double claimed = 0;

    for (guint i = 0; i < programs->rows->len; i++)
        claimed += unsampled_seconds(hc_spending_at(programs, i));

    double given = fmin(claimed, unseen);
    for (guint i = 0; given > 0 && i < programs->rows->len; i++) {
        const struct hc_spending *program = hc_spending_at(programs, i);

        json_array_append_new(
            list, json_pack("[I f]", (json_int_t)hc_frames_add_program(frames, program->program),
                            unsampled_seconds(program) * given / claimed));
    }
    return list;
}
