#include "views/html/axis.h"

#include "views/html/html.h"
#include "views/shared/summary.h"

enum {
    MOST_SLICES = 500,
    LEAST_SLICES = 8,
    MOST_CELLS = 2000000, /* each of one stack, thread and slice */
    LEAST_PERIODS_A_SLICE = 5,
    LEAST_SAMPLES_A_FLUSH = 4,
    NS_A_MILLISECOND = 1000000,
    LEAST_STEP_NS = 10 * NS_A_MILLISECOND,
};

/* Later times share the last slice, so that no sum of a damaged log's times overflows. */
static const guint64 LATEST_NS = G_MAXINT64 / 16;

/* Of one run. It has no times unless its log times samples only by the flushes that carried them.
 */
struct flushes {
    guint64 samples;
    GArray *times; /* in order */
    guint64 gap_ns;
};

static int by_time(const void *left, const void *right)
{
    guint64 a = *(const guint64 *)left;
    guint64 b = *(const guint64 *)right;

    return (a > b) - (a < b);
}

static guint64 round_up(guint64 time_ns, guint64 step_ns)
{
    return (MIN(time_ns, LATEST_NS) + step_ns - 1) / step_ns * step_ns;
}

/* How many of an ordered array of times are before `time_ns`. */
static guint count_before(const GArray *times, guint64 time_ns)
{
    guint low = 0, high = times->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (g_array_index(times, guint64, middle) < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

guint hc_axis_slice(const struct hc_axis *axis, guint64 time_ns)
{
    guint before = count_before(axis->edges, time_ns);

    return CLAMP(before, 1, hc_axis_slices(axis)) - 1;
}

/* Returns the end of the last. */
static guint64 place_runs(struct hc_axis *axis, const struct hc_profile *profile)
{
    guint count = profile->runs ? profile->runs->len : 1;
    g_autofree guint64 *lengths = g_new(guint64, count);
    guint64 end_ns = 0;

    for (guint i = 0; i < count; i++)
        lengths[i] = profile->runs ? hc_run_at(profile->runs, i)->length_ns : profile->sum.wall_ns;
    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(&profile->sum, i);
        guint run = sample->thread->process->run;

        lengths[run] = MAX(lengths[run], sample->time_ns);
    }
    for (guint i = 0; i < count; i++) {
        g_array_append_val(axis->run_starts, end_ns);
        end_ns = round_up(end_ns + CLAMP(lengths[i], 1, LATEST_NS), NS_A_MILLISECOND);
    }
    return end_ns;
}

static guint most_slices(const struct hc_window *sum)
{
    if (sum->samples->len <= MOST_CELLS)
        return MOST_SLICES;

    g_autoptr(GArray) cells_of_a_slice = hc_window_sum_samples(sum);
    return CLAMP(MOST_CELLS / cells_of_a_slice->len, LEAST_SLICES, MOST_SLICES);
}

/* 1, 2 or 5 times a power of ten, so that the edges are times that one would type. */
static guint64 step_of(const struct hc_window *sum, guint64 length_ns)
{
    guint64 least_ns =
        MAX(length_ns / most_slices(sum), MIN(sum->period_ns, length_ns) * LEAST_PERIODS_A_SLICE);
    guint64 power = LEAST_STEP_NS;

    while (5 * power < least_ns)
        power *= 10;
    return power >= least_ns ? power : 2 * power >= least_ns ? 2 * power : 5 * power;
}

static guint64 median_gap(const GArray *times)
{
    g_autoptr(GArray) gaps = g_array_copy((GArray *)times);

    for (guint i = 1; i < times->len; i++)
        g_array_index(gaps, guint64, i) -= g_array_index(times, guint64, i - 1);
    g_array_sort(gaps, by_time);
    return gaps->len ? g_array_index(gaps, guint64, gaps->len / 2) : 0;
}

static void clear_flushes(void *flushes)
{
    g_array_unref(((struct flushes *)flushes)->times);
}

static bool are_too_many(const struct flushes *flushes)
{
    return flushes->times->len > flushes->samples / LEAST_SAMPLES_A_FLUSH;
}

static GArray *flushes_by_run(const struct hc_axis *axis, const struct hc_window *sum)
{
    GArray *runs = g_array_new(FALSE, TRUE, sizeof(struct flushes));
    struct flushes *of_run = (void *)g_array_set_size(runs, axis->run_starts->len)->data;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    g_array_set_clear_func(runs, clear_flushes);
    for (guint run = 0; run < runs->len; run++)
        of_run[run].times = g_array_new(FALSE, FALSE, sizeof(guint64));
    for (guint i = 0; i < sum->samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(sum, i);

        of_run[sample->thread->process->run].samples += sample->weight.count;
    }
    for (guint i = 0; i < sum->samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(sum, i);
        struct flushes *flushes = &of_run[sample->thread->process->run];
        guint64 time_ns = hc_axis_sample_time(axis, sample);

        if (!are_too_many(flushes) && g_hash_table_add(seen, GSIZE_TO_POINTER(time_ns)))
            g_array_append_val(flushes->times, time_ns);
    }
    for (struct flushes *flushes = of_run; flushes < of_run + runs->len; flushes++) {
        if (are_too_many(flushes))
            g_array_set_size(flushes->times, 0);
        g_array_sort(flushes->times, by_time);
        flushes->gap_ns = median_gap(flushes->times);
    }
    return runs;
}

/* Slices of one length would hold now one flush and now none, and show a beat that is not there. */
static guint64 move_to_flush(guint64 edge_ns, const struct flushes *flushes)
{
    const GArray *times = flushes->times;
    guint64 gap_ns = flushes->gap_ns;
    guint next = count_before(times, edge_ns);
    guint64 flush_ns = next < times->len ? g_array_index(times, guint64, next) : edge_ns;

    return flush_ns - edge_ns < gap_ns + gap_ns / 4 ? round_up(flush_ns, NS_A_MILLISECOND)
                                                    : edge_ns;
}

static void cut(struct hc_axis *axis, const struct hc_window *sum, guint64 from_ns, guint64 to_ns)
{
    g_autoptr(GArray) flushes = flushes_by_run(axis, sum);
    g_autoptr(GArray) edges = g_array_copy(axis->run_starts);
    guint64 step_ns = step_of(sum, to_ns - from_ns);

    for (guint64 at = round_up(from_ns, step_ns); at < to_ns; at += step_ns) {
        guint run = count_before(axis->run_starts, at + 1) - 1;
        guint64 edge_ns = move_to_flush(at, &g_array_index(flushes, struct flushes, run));

        g_array_append_val(edges, edge_ns);
    }
    g_array_sort(edges, by_time);
    g_array_append_val(axis->edges, from_ns);
    for (guint i = 0; i < edges->len; i++) {
        guint64 edge_ns = g_array_index(edges, guint64, i);

        if (edge_ns > hc_axis_edge(axis, hc_axis_slices(axis)) && edge_ns < to_ns)
            g_array_append_val(axis->edges, edge_ns);
    }
    g_array_append_val(axis->edges, to_ns);
}

struct hc_axis hc_axis_of(const struct hc_profile *profile, guint64 from_ns, guint64 to_ns)
{
    struct hc_axis axis = {g_array_new(FALSE, FALSE, sizeof(guint64)),
                           g_array_new(FALSE, FALSE, sizeof(guint64))};
    guint64 end_ns = place_runs(&axis, profile);

    if (axis.run_starts->len > 1 || from_ns >= end_ns)
        cut(&axis, &profile->sum, 0, end_ns);
    else
        cut(&axis, &profile->sum, from_ns, MIN(to_ns ?: end_ns, end_ns));
    return axis;
}

void hc_axis_clear(struct hc_axis *axis)
{
    g_array_unref(axis->edges);
    g_array_unref(axis->run_starts);
}

void hc_axis_put(const struct hc_axis *axis, const struct hc_profile *profile, json_t *data)
{
    json_t *edges = json_array();
    json_t *runs = json_array();

    for (guint i = 0; i < axis->edges->len; i++)
        json_array_append_new(edges, json_real(hc_seconds(hc_axis_edge(axis, i))));
    for (guint i = 0; i < axis->run_starts->len; i++) {
        const char *name = profile->runs ? hc_run_at(profile->runs, i)->name : "";

        json_array_append_new(runs, json_pack("{so sf}", "name", hc_html_text(name), "start",
                                              hc_seconds(hc_axis_time(axis, i, 0))));
    }
    json_object_set_new(data, "edges", edges);
    json_object_set_new(data, "runs", runs);
}
