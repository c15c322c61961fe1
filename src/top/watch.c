#include "top/watch.h"

#include "profile/load.h"

#include <math.h>

enum {
    TRIGGERS_KEPT = 256,
    LOAD_PERIOD_NS = 1000000000,
};

static void follow_run(void *context);

static void begin(struct hc_watch *watch)
{
    watch->profile = hc_profile_new();
    watch->loader = hc_loader_new(watch->profile, watch->name);
    hc_loader_observe(watch->loader, follow_run, watch);
    hc_tracks_init(&watch->tracks);
    hc_backlog_init(&watch->backlog, &watch->tracks);
    watch->triggers = watch->time_ns = watch->load_since_ns = watch->cpu_before_ns = 0;
    watch->triggers_counted = 0;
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
    return isnan(watch->overrides[id]) ? watch->profile->settings[id] : watch->overrides[id];
}

void hc_watch_update_heat(struct hc_watch *watch)
{
    hc_backlog_charge(&watch->backlog, watch->time_ns);
}

static void count_triggers(struct hc_watch *watch)
{
    GArray *triggers = watch->profile->triggers;

    for (guint i = watch->triggers_counted; i < triggers->len; i++) {
        const struct hc_trigger *trigger = &g_array_index(triggers, struct hc_trigger, i);
        struct hc_track *track = hc_track_of(&watch->tracks, trigger->object);

        track->triggers++;
        track->last_trigger_ns = MAX(track->last_trigger_ns, trigger->time_ns);
        watch->triggers++;
    }
    if (triggers->len > TRIGGERS_KEPT)
        g_array_remove_range(triggers, 0, triggers->len - TRIGGERS_KEPT);
    watch->triggers_counted = triggers->len;
}

/* Nothing else needs them: the nodes have their sums. */
static void take_rows(struct hc_watch *watch)
{
    GArray *rows = watch->profile->rows;

    if (rows->len == 0)
        return;

    struct hc_flushed_rows flushed = {g_array_new(FALSE, FALSE, sizeof(struct hc_row)),
                                      hc_watch_setting(watch, HC_HALFLIFE),
                                      hc_watch_setting(watch, HC_PARENT2)};
    g_array_append_vals(flushed.rows, rows->data, rows->len);
    hc_backlog_add_rows(&watch->backlog, watch->time_ns, flushed);
    g_array_set_size(rows, 0);
}

/* Takes what the loader has added, and lets go of all that would grow with the run. */
static void settle(struct hc_watch *watch)
{
    struct hc_profile *profile = watch->profile;

    take_rows(watch);
    hc_profile_compact(profile);
    count_triggers(watch);
    g_array_set_size(profile->setting_changes, 0);
}

static void measure_load(struct hc_watch *watch)
{
    guint64 elapsed_ns = watch->time_ns - watch->load_since_ns;

    if (elapsed_ns < LOAD_PERIOD_NS)
        return;
    watch->load =
        (double)(watch->profile->sampled.cpu_ns - watch->cpu_before_ns) / (double)elapsed_ns;
    watch->load_since_ns = watch->time_ns;
    watch->cpu_before_ns = watch->profile->sampled.cpu_ns;
}

static void follow_run(void *context)
{
    struct hc_watch *watch = context;
    struct hc_profile *profile = watch->profile;

    if (profile->has_charges) {
        settle(watch);
        if (hc_watch_setting(watch, HC_HALFLIFE) == profile->settings[HC_HALFLIFE])
            hc_backlog_add_snapshot(&watch->backlog, watch->time_ns,
                                    hc_charge_snapshot_of(profile));
        profile->has_charges = false; /* until the next snapshot */
    }
    if (profile->run.wall_ns > watch->time_ns) {
        settle(watch);
        measure_load(watch);
        if (watch->after_flush)
            watch->after_flush(watch, watch->context);
        watch->time_ns = profile->run.wall_ns;
    }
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
    settle(watch);
    if (flow == HC_FLOW_DRY && !watch->profile->run.ended)
        return flow;
    watch->is_over = true;
    return hc_loader_finish(watch->loader, error) ? HC_FLOW_OVER : HC_FLOW_FAILED;
}
