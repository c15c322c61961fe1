#include "model/profile/series.h"

/* A log, and how long the profile's arrays were once it had been added. */
struct loaded_log {
    guint64 series;
    guint64 start_ns;
    guint samples;
    guint triggers;
    guint setting_changes;
    guint compiles;
};

struct hc_series_set {
    GArray *logs;
    GHashTable *entries; /* by "SERIES SERIAL" */
};

struct hc_series_set *hc_series_set_new(void)
{
    struct hc_series_set set = {g_array_new(FALSE, FALSE, sizeof(struct loaded_log)),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&set, sizeof set);
}

void hc_series_set_free(struct hc_series_set *set)
{
    g_array_unref(set->logs);
    g_hash_table_unref(set->entries);
    g_free(set);
}

static char *key_of(guint64 series, guint64 serial)
{
    return g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, series, serial);
}

const void *hc_series_find(struct hc_series_set *set, guint64 series, guint64 serial)
{
    g_autofree char *key = key_of(series, serial);
    return g_hash_table_lookup(set->entries, key);
}

void hc_series_remember(struct hc_series_set *set, guint64 series, guint64 serial,
                        const void *entry)
{
    g_hash_table_insert(set->entries, key_of(series, serial), (void *)entry);
}

static const struct loaded_log *log_at(const struct hc_series_set *set, guint index)
{
    return &g_array_index(set->logs, struct loaded_log, index);
}

bool hc_series_is_the_only_one(const struct hc_series_set *set, guint64 series)
{
    for (guint i = 0; i < set->logs->len; i++)
        if (!series || log_at(set, i)->series != series)
            return false;
    return true;
}

void hc_series_add_log(struct hc_series_set *set, const struct hc_profile *profile, guint64 series,
                       guint64 start_ns)
{
    const struct hc_window *sum = &profile->sum;
    struct loaded_log log = {series,
                             series ? start_ns : 0,
                             sum->samples->len,
                             sum->triggers->len,
                             sum->setting_changes->len,
                             sum->compiles->len};
    g_array_append_val(set->logs, log);
}

static guint64 offset_of(const struct hc_series_set *set, const struct loaded_log *log)
{
    guint64 earliest_ns = log->start_ns;
    for (guint i = 0; i < set->logs->len; i++)
        if (log_at(set, i)->series == log->series)
            earliest_ns = MIN(earliest_ns, log_at(set, i)->start_ns);
    return log->start_ns - earliest_ns;
}

static void delay_events(GArray *events, guint first, guint end, guint64 delay_ns)
{
    for (size_t i = first; i < end; i++)
        *(guint64 *)(events->data + i * g_array_get_element_size(events)) += delay_ns;
}

void hc_series_align(const struct hc_series_set *set, struct hc_profile *profile)
{
    struct hc_window *sum = &profile->sum;
    struct loaded_log before = {0};
    bool is_moved = false;

    for (guint i = 0; i < set->logs->len; i++) {
        const struct loaded_log *log = log_at(set, i);
        guint64 delay_ns = offset_of(set, log);
        delay_events(sum->samples, before.samples, log->samples, delay_ns);
        delay_events(sum->triggers, before.triggers, log->triggers, delay_ns);
        delay_events(sum->setting_changes, before.setting_changes, log->setting_changes, delay_ns);
        for (guint k = before.compiles; k < log->compiles; k++)
            hc_catalog_delay_compile(profile->catalog, sum->compiles->pdata[k], delay_ns);
        is_moved |= delay_ns > 0;
        before = *log;
    }
    if (is_moved)
        hc_sort_by_time(sum->triggers);
}
