#include "views/top/watch.h"

#include "model/profile/load.h"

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
    hc_loader_observe(watch->loader, (struct hc_log_observer){follow_run, begin_flush, watch});
    hc_tracks_init(&watch->tracks);
    hc_backlog_init(&watch->backlog, &watch->tracks);
    watch->triggers = watch->time_ns = watch->load_since_ns = watch->cpu_before_ns = 0;
    watch->load = NAN;
    watch->is_over = false;
}

static void forget(struct hc_watch *watch)
{
    hc_backlog_clear(&watch->backlog);
    hc_tracks_clear(&watch->tracks);
    hc_loader_free(watch->loader);
    hc_profile_free(watch->profile);
}

void hc_watch_init(struct hc_watch *watch, struct hc_tail *tail, const char *name)
{
    *watch = (struct hc_watch){.name = name, .tail = tail};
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
        struct hc_track *track = hc_track_of(&watch->tracks, trigger->object);

        track->triggers += 1 + trigger->repeats;
        track->last_trigger_ns = MAX(track->last_trigger_ns, trigger->time_ns);
        watch->triggers += 1 + trigger->repeats;
    }
}

static void take_samples(struct hc_watch *watch, const struct hc_window *window)
{
    if (window->samples->len == 0)
        return;

    struct hc_flushed_rows flushed = {g_array_copy(window->samples),
                                      hc_watch_setting(watch, HC_HALFLIFE),
                                      hc_watch_setting(watch, HC_PARENT2)};
    hc_backlog_add_rows(&watch->backlog, watch->time_ns, flushed);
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

static void follow_run(const struct hc_window *window, void *context)
{
    struct hc_watch *watch = context;

    take_samples(watch, window);
    count_triggers(watch, window->triggers);
    if (window->charges && hc_watch_setting(watch, HC_HALFLIFE) == window->settings[HC_HALFLIFE])
        hc_backlog_add_snapshot(&watch->backlog, watch->time_ns, hc_charge_snapshot_of(window));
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
