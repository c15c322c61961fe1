#include "views/export/even_samples.h"

#include "model/profile/weighing.h"

enum {
    NS_PER_US = 1000,
    MOST_ADDED_SAMPLES = 1000000, /* a wait of hours is one entry in a log */
    FIRST_MADE_UP_TID = 5000000,  /* above the kernel's PID_MAX_LIMIT */
};

/* When a thread was sampled. */
struct thread_span {
    const struct hc_thread *thread;
    guint64 first_us;
    guint64 last_us;
};

static int order_of(guint64 a, guint64 b)
{
    return (a > b) - (a < b);
}

static int by_number(const void *left, const void *right)
{
    return order_of(*(const guint64 *)left, *(const guint64 *)right);
}

guint64 hc_usual_period_us(const struct hc_window *sum)
{
    g_autoptr(GArray) weights = g_array_new(FALSE, FALSE, sizeof(guint64));
    guint64 period_ns = sum->period_ns ?: (guint64)(1e9 / sum->settings[HC_HZ]);

    /* The run's period is only its latest, and most samples may be from a higher rate. */
    for (guint i = 0; i < hc_first_wait_sample(sum); i++) {
        struct hc_weight weight = hc_window_sample(sum, i)->weight;
        guint64 each_ns = weight.cpu_ns / MAX(weight.count, 1);

        g_array_append_val(weights, each_ns);
    }
    g_array_sort(weights, by_number);
    if (weights->len > 0)
        period_ns = MIN(period_ns, g_array_index(weights, guint64, weights->len / 2));
    return MAX(period_ns / NS_PER_US, 1);
}

guint64 hc_even_period_us(const struct hc_window *sum)
{
    guint64 usual_us = hc_usual_period_us(sum);
    guint64 samples = sum->sampled.cpu_ns / NS_PER_US / usual_us;

    return usual_us * (1 + samples / (sum->samples->len + MOST_ADDED_SAMPLES));
}

static struct hc_even_sample *sample_at(const GArray *samples, guint index)
{
    return &g_array_index(samples, struct hc_even_sample, index);
}

static int by_thread_and_stack(const void *left, const void *right, void *sum)
{
    const struct hc_sample *a = hc_window_sample(sum, *(const guint *)left);
    const struct hc_sample *b = hc_window_sample(sum, *(const guint *)right);

    return order_of(a->thread->index, b->thread->index) ?: order_of(a->node->index, b->node->index);
}

/* A new array of the times at which the runs start, when they follow each other. */
static guint64 *run_starts_us(const GArray *runs)
{
    guint64 *starts_us = g_new0(guint64, runs->len);

    for (guint i = 1; i < runs->len; i++)
        starts_us[i] = starts_us[i - 1] + hc_run_at(runs, i - 1)->length_ns / NS_PER_US;
    return starts_us;
}

/*
 * Gives a sample for each period of time. Rounding the running sum, a stack at a time, keeps the
 * total of each thread, and of each of its stacks, within one period.
 */
static GArray *split(const struct hc_profile *profile, guint64 period_us)
{
    const struct hc_window *sum = &profile->sum;
    g_autofree guint64 *starts_us = run_starts_us(profile->runs);
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(struct hc_even_sample));
    g_autoptr(GArray) order = g_array_sized_new(FALSE, FALSE, sizeof(guint), sum->samples->len);
    guint64 period_ns = period_us * NS_PER_US;
    guint64 so_far_ns = period_ns / 2;

    for (guint i = 0; i < sum->samples->len; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, by_thread_and_stack, (void *)sum);
    for (guint i = 0; i < order->len; i++) {
        const struct hc_sample *row = hc_window_sample(sum, g_array_index(order, guint, i));
        const struct hc_wait *wait = hc_wait_of_sample(sum, g_array_index(order, guint, i));
        guint64 span_ns = wait ? MIN(wait->span_ns, row->time_ns) : 0;

        so_far_ns += row->weight.cpu_ns;
        guint64 count = so_far_ns / period_ns - samples->len;
        for (guint64 later = count; later-- > 0;) {
            struct hc_even_sample sample = {(row->time_ns - span_ns / count * later) / NS_PER_US,
                                            row->node, row->thread, row->thread->tid};

            sample.time_us += starts_us[row->thread->process->run];
            g_array_append_val(samples, sample);
        }
    }
    return samples;
}

static int by_start(const void *left, const void *right)
{
    return order_of(((const struct thread_span *)left)->first_us,
                    ((const struct thread_span *)right)->first_us);
}

/* A new array, by their starts. Each thread's samples must follow each other. */
static GArray *spans_of(const GArray *samples)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(struct thread_span));

    for (guint i = 0; i < samples->len;) {
        struct thread_span span = {sample_at(samples, i)->thread, G_MAXUINT64, 0};

        for (; i < samples->len && sample_at(samples, i)->thread == span.thread; i++) {
            span.first_us = MIN(span.first_us, sample_at(samples, i)->time_us);
            span.last_us = MAX(span.last_us, sample_at(samples, i)->time_us);
        }
        g_array_append_val(spans, span);
    }
    g_array_sort(spans, by_start);
    return spans;
}

/*
 * Tools tell threads apart by tid alone. A process keeps its tid across an exec; but containers,
 * merged logs and long runs have threads that share one by chance.
 */
static void make_tids_unique(GArray *samples, guint threads)
{
    g_autoptr(GArray) spans = spans_of(samples);
    g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
    g_autofree guint32 *tids = g_new(guint32, threads);
    guint32 made_up = FIRST_MADE_UP_TID;

    for (guint i = 0; i < spans->len; i++) {
        struct thread_span *span = &g_array_index(spans, struct thread_span, i);
        guint32 tid = span->thread->tid;
        const struct thread_span *holder = g_hash_table_lookup(holders, GUINT_TO_POINTER(tid));

        if (holder && (holder->thread->process->pid != span->thread->process->pid ||
                       holder->last_us > span->first_us)) {
            while (g_hash_table_contains(holders, GUINT_TO_POINTER(tid)))
                tid = made_up++;
        }
        g_hash_table_insert(holders, GUINT_TO_POINTER(tid), span);
        tids[span->thread->index] = tid;
    }
    for (guint i = 0; i < samples->len; i++)
        sample_at(samples, i)->tid = tids[sample_at(samples, i)->thread->index];
}

static int by_time(const void *left, const void *right)
{
    return order_of(((const struct hc_even_sample *)left)->time_us,
                    ((const struct hc_even_sample *)right)->time_us);
}

static int by_tid_and_time(const void *left, const void *right)
{
    return order_of(((const struct hc_even_sample *)left)->tid,
                    ((const struct hc_even_sample *)right)->tid)
               ?: by_time(left, right);
}

/* Samples of one moment stand for the time that led up to it. */
static void spread_backwards(GArray *samples, guint64 period_us)
{
    for (guint i = samples->len; i-- > 1;) {
        struct hc_even_sample *earlier = sample_at(samples, i - 1);
        const struct hc_even_sample *later = sample_at(samples, i);

        if (earlier->tid == later->tid)
            earlier->time_us =
                MIN(earlier->time_us, later->time_us - MIN(period_us, later->time_us));
    }
}

/* Each sample is to follow the last by one period, or by enough to have a gap between them. */
static void settle_forwards(GArray *samples, guint64 period_us)
{
    for (guint i = 0; i < samples->len; i++) {
        struct hc_even_sample *sample = sample_at(samples, i);
        const struct hc_even_sample *last = i > 0 ? sample - 1 : NULL;
        guint64 next_us = last && last->tid == sample->tid ? last->time_us + period_us : 0;

        if (last && last->thread == sample->thread && sample->time_us < next_us + period_us / 2)
            sample->time_us = next_us;
        else
            sample->time_us = MAX(sample->time_us, next_us + period_us);
    }
}

static bool is_at(const struct hc_even_sample *sample, const struct hc_even_sample *place)
{
    return sample->thread == place->thread && sample->time_us == place->time_us;
}

/* A new array of the samples, with a gap wherever one lacks a neighbour. */
static GArray *with_gaps(const GArray *samples, guint64 period_us)
{
    GArray *all = g_array_sized_new(FALSE, FALSE, sizeof(struct hc_even_sample), samples->len);

    for (guint i = 0; i < samples->len; i++) {
        const struct hc_even_sample *sample = sample_at(samples, i);
        struct hc_even_sample before = {sample->time_us - period_us, NULL, sample->thread,
                                        sample->tid};
        struct hc_even_sample after = {sample->time_us + period_us, NULL, sample->thread,
                                       sample->tid};

        if (i == 0 || !is_at(sample_at(all, all->len - 1), &before))
            g_array_append_val(all, before);
        g_array_append_vals(all, sample, 1);
        if (i + 1 == samples->len || !is_at(sample + 1, &after))
            g_array_append_val(all, after);
    }
    return all;
}

GArray *hc_even_samples_of(const struct hc_profile *profile, guint64 period_us)
{
    GArray *samples = split(profile, period_us);

    make_tids_unique(samples, profile->catalog->threads->len);
    g_array_sort(samples, by_tid_and_time);
    spread_backwards(samples, period_us);
    settle_forwards(samples, period_us);

    GArray *all = with_gaps(samples, period_us);
    g_array_unref(samples);
    g_array_sort(all, by_time);
    return all;
}
