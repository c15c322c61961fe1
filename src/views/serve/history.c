#include "views/serve/history.h"

#include "model/profile/load.h"

#include <math.h>

static const guint64 SWEEP_EVERY_NS = 10e9;

struct hc_history {
    struct hc_profile *profile; /* its sum is kept empty, but for the latest settings */
    struct hc_loader *loader;
    GQueue flushes; /* a window for each, oldest first; the last may be incomplete */
    guint64 events; /* in them all */
    struct hc_notes lasting_notes;
    guint64 start_ns; /* from here on, no sample has been dropped or summed */
    guint64 swept_ns;
    gint64 run_began_us; /* on the monotonic clock */
};

static guint64 events_in(const struct hc_window *window)
{
    return window->samples->len + window->waits->len + window->triggers->len;
}

static void free_flush(void *flush)
{
    hc_window_clear(flush);
    g_free(flush);
}

static struct hc_window *flush_for(struct hc_history *history, const struct hc_window *window)
{
    if (window->wall_ns > 0 || g_queue_is_empty(&history->flushes)) {
        struct hc_window *flush = g_new(struct hc_window, 1);

        hc_window_init(flush);
        flush->start_ns = window->start_ns;
        flush->wall_ns = window->wall_ns;
        g_queue_push_tail(&history->flushes, flush);
    }
    return g_queue_peek_tail(&history->flushes);
}

static void take_notes(struct hc_history *history, struct hc_window *flush,
                       const struct hc_notes *notes)
{
    for (guint i = 0; i < notes->all->len; i++) {
        const struct hc_run_note *note = notes->all->pdata[i];

        if (hc_note_is_lasting(note) && !hc_notes_have(&history->lasting_notes, note->key))
            hc_notes_add(&history->lasting_notes, note->key, note->detail, note->count);
        else if (!hc_note_is_lasting(note) && !g_str_equal(note->key, HC_KEY_FOLDED))
            hc_notes_add(&flush->notes, note->key, note->detail, note->count);
    }
}

static void take_samples(struct hc_history *history, struct hc_window *flush,
                         const struct hc_window *window)
{
    for (guint i = 0; i < window->samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(window, i);

        /* The stream opens with the totals, where older samples are sums that have no thread. */
        if (sample->thread->tid == 0)
            history->start_ns = MAX(history->start_ns, sample->time_ns);
        else
            hc_window_add_sample(flush, sample);
    }
}

/* The loader checks the kernel's times against the sum's, so those stay. */
static void empty_sum(struct hc_window *sum)
{
    gint64 user_ns = sum->user_ns;
    gint64 system_ns = sum->system_ns;

    hc_window_advance(sum);
    sum->user_ns = user_ns;
    sum->system_ns = system_ns;
}

static void take_window(const struct hc_window *window, void *context)
{
    struct hc_history *history = context;
    struct hc_window *flush = flush_for(history, window);

    history->events -= events_in(flush);
    take_samples(history, flush, window);
    for (guint i = 0; i < window->waits->len; i++)
        hc_window_add_wait(flush, hc_wait_at(window->waits, i));
    g_array_append_vals(flush->triggers, window->triggers->data, window->triggers->len);
    history->events += events_in(flush);
    flush->user_ns += window->user_ns;
    flush->system_ns += window->system_ns;
    hc_notes_add_all(&flush->losses, &window->losses);
    take_notes(history, flush, &window->notes);
    empty_sum(&history->profile->sum);
}

/* No flush comes before its time, so the promptest one tells best when the run began. */
static void set_clock(guint64 time_ns, void *context)
{
    struct hc_history *history = context;
    gint64 began_us = g_get_monotonic_time() - (gint64)(time_ns / 1000);

    history->run_began_us = MIN(history->run_began_us, began_us);
}

struct hc_history *hc_history_new(void)
{
    struct hc_history *history = g_new0(struct hc_history, 1);

    history->profile = hc_profile_new();
    history->loader = hc_loader_new(history->profile, "the stream");
    history->lasting_notes = hc_notes_new();
    history->run_began_us = g_get_monotonic_time();
    hc_loader_observe(history->loader, (struct hc_log_observer){.take_window = take_window,
                                                                .begin_flush = set_clock,
                                                                .context = history});
    return history;
}

void hc_history_free(struct hc_history *history)
{
    g_queue_clear_full(&history->flushes, free_flush);
    hc_notes_clear(&history->lasting_notes);
    hc_loader_free(history->loader);
    hc_profile_free(history->profile);
    g_free(history);
}

bool hc_history_feed(const guint8 *bytes, size_t size, void *history, GError **error)
{
    return hc_loader_feed(((struct hc_history *)history)->loader, bytes, size, error);
}

bool hc_history_has_ended(const struct hc_history *history)
{
    return history->profile->sum.ended;
}

guint64 hc_history_end_ns(const struct hc_history *history)
{
    const struct hc_window *last = history->flushes.tail ? history->flushes.tail->data : NULL;

    if (!last)
        return 0;
    return hc_history_has_ended(history) ? hc_window_end_ns(last) : last->start_ns;
}

guint64 hc_history_time_at(const struct hc_history *history, gint64 monotonic_us)
{
    return MAX(monotonic_us - history->run_began_us, 0) * 1000;
}

static void sweep_catalog(struct hc_history *history)
{
    struct hc_sweep *sweep = hc_sweep_begin(history->profile->catalog);

    hc_loader_keep(history->loader, sweep);
    hc_window_keep(&history->profile->sum, sweep);
    for (const GList *link = history->flushes.head; link; link = link->next)
        hc_window_keep(link->data, sweep);
    hc_sweep_trace(sweep);
    hc_sweep_finish(sweep);
}

void hc_history_forget_before(struct hc_history *history, guint64 time_ns)
{
    while (history->flushes.length > 1) {
        struct hc_window *oldest = g_queue_peek_head(&history->flushes);

        if (hc_window_end_ns(oldest) >= time_ns && history->events <= HC_MOST_HISTORY_EVENTS)
            break;
        history->start_ns = MAX(history->start_ns, hc_window_end_ns(oldest));
        history->events -= events_in(oldest);
        free_flush(g_queue_pop_head(&history->flushes));
    }
    if (hc_history_end_ns(history) >= history->swept_ns + SWEEP_EVERY_NS) {
        history->swept_ns = hc_history_end_ns(history);
        sweep_catalog(history);
    }
}

static bool is_within(guint64 time_ns, const struct hc_window *span)
{
    return time_ns > span->start_ns && time_ns <= hc_window_end_ns(span);
}

/* Returns the CPU time of the samples that it took. */
static guint64 cut_events(struct hc_window *span, const struct hc_window *flush)
{
    guint64 earlier_ns = span->sampled.cpu_ns;

    for (guint i = 0; i < flush->samples->len; i++) {
        struct hc_sample sample = *hc_window_sample(flush, i);

        if (is_within(sample.time_ns, span)) {
            sample.time_ns -= span->start_ns;
            hc_window_add_sample(span, &sample);
        }
    }
    for (guint i = 0; i < flush->waits->len; i++) {
        struct hc_wait wait = *hc_wait_at(flush->waits, i);

        if (hc_wait_clip(&wait, span->start_ns, hc_window_end_ns(span))) {
            wait.time_ns -= span->start_ns;
            hc_window_add_wait(span, &wait);
        }
    }
    for (guint i = 0; i < flush->triggers->len; i++) {
        struct hc_trigger trigger = g_array_index(flush->triggers, struct hc_trigger, i);

        if (is_within(trigger.time_ns, span)) {
            trigger.time_ns -= span->start_ns;
            g_array_append_val(span->triggers, trigger);
        }
    }
    return span->sampled.cpu_ns - earlier_ns;
}

/* The kernel's times, losses and notes have no times of their own: only their flush's. */
static void cut_flush(struct hc_window *span, const struct hc_window *flush)
{
    guint64 sampled_ns = cut_events(span, flush);
    guint64 from_ns = MAX(span->start_ns, flush->start_ns);
    guint64 to_ns = MIN(hc_window_end_ns(span), hc_window_end_ns(flush));
    bool is_part_of_totals = flush->start_ns == 0 && span->start_ns > 0;

    if (from_ns >= to_ns || is_part_of_totals) {
        span->user_ns += (gint64)sampled_ns;
        return;
    }

    double share = flush->sampled.cpu_ns ? (double)sampled_ns / (double)flush->sampled.cpu_ns
                                         : (double)(to_ns - from_ns) / (double)flush->wall_ns;
    span->user_ns += llround(share * (double)flush->user_ns);
    span->system_ns += llround(share * (double)flush->system_ns);
    hc_notes_add_all(&span->losses, &flush->losses);
    hc_notes_add_all(&span->notes, &flush->notes);
}

struct hc_profile hc_history_cut(const struct hc_history *history, guint64 *from_ns, guint64 to_ns)
{
    struct hc_profile cut = {.catalog = history->profile->catalog, .logs = 1};
    struct hc_window *span = &cut.sum;

    *from_ns = MAX(*from_ns, history->start_ns);
    to_ns = MAX(*from_ns, MIN(to_ns, hc_history_end_ns(history)));
    hc_window_init_after(span, &history->profile->sum);
    span->start_ns = *from_ns;
    span->wall_ns = to_ns - *from_ns;
    hc_notes_add_all(&span->notes, &history->lasting_notes);
    for (const GList *link = history->flushes.head; link; link = link->next)
        cut_flush(span, link->data);
    span->user_ns = MAX(span->user_ns, 0);
    span->system_ns = MAX(span->system_ns, 0);
    span->start_ns = 0;
    span->ended = true;
    return cut;
}
