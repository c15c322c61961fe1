#include "views/top/watch.h"

#include "model/profile/load.h"
#include "model/profile/totals.h"

#include <math.h>

enum {
    LOAD_PERIOD_NS = 1000000000,
};

static void follow_run(const struct hc_window *window, void *context);
static void begin_flush(guint64 time_ns, void *context);

static void begin(struct hc_watch *watch)
{
    watch->profile = hc_profile_new();
    watch->loader = hc_loader_new(watch->profile, watch->name);
    hc_loader_keep_sums(watch->loader);
    hc_loader_observe(watch->loader, (struct hc_log_observer){follow_run, begin_flush, watch});
    watch->restacker = hc_restacker_new(watch->profile->catalog, watch->lens.stacks);
    hc_tracks_init(&watch->tracks);
    hc_backlog_init(&watch->backlog, watch->profile->catalog, &watch->tracks);
    watch->size_after_summing = watch->size_after_sweep = 0;
    watch->triggers = watch->time_ns = watch->load_since_ns = watch->cpu_before_ns = 0;
    watch->load = NAN;
    watch->is_over = false;
}

static void forget(struct hc_watch *watch)
{
    hc_backlog_clear(&watch->backlog);
    hc_tracks_clear(&watch->tracks);
    hc_restacker_free(watch->restacker);
    hc_loader_free(watch->loader);
    hc_profile_free(watch->profile);
}

void hc_watch_init(struct hc_watch *watch, struct hc_tail *tail, const char *name,
                   struct hc_lens lens)
{
    *watch = (struct hc_watch){.name = name, .lens = lens, .tail = tail};
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        watch->overrides[id] = NAN;
    begin(watch);
}

void hc_watch_clear(struct hc_watch *watch)
{
    forget(watch);
    hc_tail_free(watch->tail);
}

bool hc_watch_restart(struct hc_watch *watch)
{
    if (!hc_tail_rewind(watch->tail))
        return false;
    forget(watch);
    begin(watch);
    watch->restarts++;
    return true;
}

double hc_watch_setting(const struct hc_watch *watch, enum hc_setting_id id)
{
    return isnan(watch->overrides[id]) ? watch->profile->sum.settings[id] : watch->overrides[id];
}

void hc_watch_update_heat(struct hc_watch *watch)
{
    hc_backlog_charge(&watch->backlog, watch->time_ns);
}

static void count_triggers(struct hc_watch *watch, const GArray *triggers)
{
    for (guint i = 0; i < triggers->len; i++) {
        const struct hc_trigger *trigger = &g_array_index(triggers, struct hc_trigger, i);

        hc_tracks_add_trigger(&watch->tracks, trigger);
        watch->triggers += 1 + trigger->repeats;
    }
}

/* What the log may name again, or is warm, stays. The rest is folded as in the report at exit. */
static void sweep_if_due(struct hc_watch *watch)
{
    if (!hc_totals_want_sweep(watch->profile, watch->size_after_summing))
        return;
    hc_totals_sum_samples(watch->profile);
    watch->size_after_summing = hc_totals_size(watch->profile);

    /* While all is alive, no sweep can free an entry or its sum: only triggers and the like. */
    guint64 least_size =
        hc_loader_has_forgotten(watch->loader) ? 0 : 2 * hc_catalog_size(watch->profile->catalog);
    if (!hc_totals_want_sweep(watch->profile, MAX(watch->size_after_sweep, least_size)))
        return;

    struct hc_sweep *sweep = hc_sweep_begin(watch->profile->catalog);
    hc_loader_keep(watch->loader, sweep);
    hc_backlog_keep(&watch->backlog, sweep);
    hc_tracks_keep(&watch->tracks, sweep);
    hc_totals_fold(watch->profile, sweep);
    hc_heat_sweep(&watch->backlog.heat, sweep);
    hc_tracks_sweep(&watch->tracks, watch->profile->catalog, sweep);
    hc_restacker_forget(watch->restacker);
    hc_sweep_finish(sweep);
    watch->size_after_summing = watch->size_after_sweep = hc_totals_size(watch->profile);
}

static void measure_load(struct hc_watch *watch)
{
    guint64 elapsed_ns = watch->time_ns - watch->load_since_ns;

    if (elapsed_ns < LOAD_PERIOD_NS)
        return;
    watch->load =
        (double)(watch->profile->sum.sampled.cpu_ns - watch->cpu_before_ns) / (double)elapsed_ns;
    watch->load_since_ns = watch->time_ns;
    watch->cpu_before_ns = watch->profile->sum.sampled.cpu_ns;
}

/* Heat is the run's own where that is of the frames shown, and is otherwise worked out for them. */
static void add_heat(struct hc_watch *watch, const struct hc_window *window)
{
    double halflife = hc_watch_setting(watch, HC_HALFLIFE);

    if (watch->lens.time != HC_TIME_CPU) {
        struct hc_profile shown = hc_lens_copy(
            watch->lens, &(struct hc_profile){watch->profile->catalog, *window, .logs = 1});

        hc_backlog_add(&watch->backlog, watch->time_ns, &shown.sum, halflife, NULL);
        hc_window_clear(&shown.sum);
        return;
    }
    if (window->named_nodes->len > 0)
        hc_restacker_forget(watch->restacker);
    hc_backlog_add(&watch->backlog, watch->time_ns, window, halflife,
                   hc_lens_keeps_charges(watch->lens, watch->profile->catalog, window)
                       ? NULL
                       : watch->restacker);
}

static void follow_run(const struct hc_window *window, void *context)
{
    struct hc_watch *watch = context;

    add_heat(watch, window);
    count_triggers(watch, window->triggers);
    sweep_if_due(watch);
}

static void begin_flush(guint64 time_ns, void *context)
{
    struct hc_watch *watch = context;

    measure_load(watch);
    if (watch->after_flush)
        watch->after_flush(watch, watch->context);
    watch->time_ns = time_ns;
}

static bool take_bytes(const guint8 *bytes, size_t size, void *loader, GError **error)
{
    return hc_loader_feed(loader, bytes, size, error);
}

enum hc_flow hc_watch_read(struct hc_watch *watch, GError **error)
{
    if (watch->is_over ? hc_tail_has_changed(watch->tail) : hc_tail_has_shrunk(watch->tail))
        hc_watch_restart(watch);
    if (watch->is_over)
        return HC_FLOW_OVER;

    enum hc_flow flow = hc_tail_read(watch->tail, take_bytes, watch->loader, error);
    if (flow == HC_FLOW_MORE || flow == HC_FLOW_FAILED)
        return flow;
    if (flow == HC_FLOW_DRY && !watch->profile->sum.ended)
        return flow;
    watch->is_over = true;
    return hc_loader_finish(watch->loader, error) ? HC_FLOW_OVER : HC_FLOW_FAILED;
}
