#include "model/profile/series.h"

#include "model/jitlog/error.h"

/* A log, and how long the profile's arrays were once it had been added. */
struct loaded_log {
    char *name;
    guint64 series;
    guint64 start_ns;
    guint64 wall_ns;
    guint64 delay_ns; /* after the start of its series' earliest log */
    guint samples;
    guint waits;
    guint triggers;
    guint setting_changes;
    guint compiles;
    guint processes;
    guint cpu_counts;
};

struct hc_series_set {
    GPtrArray *logs;
    guint64 wall_ns;
    bool is_mixed;
    GHashTable *entries; /* by "SERIES SERIAL" */
};

static void free_log(void *data)
{
    struct loaded_log *log = data;
    g_free(log->name);
    g_free(log);
}

struct hc_series_set *hc_series_set_new(void)
{
    struct hc_series_set set = {
        .logs = g_ptr_array_new_with_free_func(free_log),
        .entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return g_memdup2(&set, sizeof set);
}

void hc_series_set_free(struct hc_series_set *set)
{
    g_ptr_array_unref(set->logs);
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

bool hc_series_is_the_only_one(const struct hc_series_set *set, guint64 series)
{
    if (set->logs->len == 0)
        return true;
    return series && !set->is_mixed && ((struct loaded_log *)set->logs->pdata[0])->series == series;
}

void hc_series_add_log(struct hc_series_set *set, const struct hc_profile *profile,
                       const char *name, guint64 series, guint64 start_ns)
{
    const struct hc_window *sum = &profile->sum;
    struct loaded_log log = {
        .name = g_strdup(name),
        .series = series,
        .start_ns = start_ns,
        .wall_ns = sum->wall_ns - set->wall_ns,
        .samples = sum->samples->len,
        .waits = sum->waits->len,
        .triggers = sum->triggers->len,
        .setting_changes = sum->setting_changes->len,
        .compiles = sum->compiles->len,
        .processes = profile->catalog->processes->len,
        .cpu_counts = profile->cpu_counts ? profile->cpu_counts->len : 0,
    };
    set->wall_ns = sum->wall_ns;
    set->is_mixed = !hc_series_is_the_only_one(set, series);
    g_ptr_array_add(set->logs, g_memdup2(&log, sizeof log));
}

static int by_series_and_start(const void *left, const void *right)
{
    const struct loaded_log *a = *(struct loaded_log *const *)left;
    const struct loaded_log *b = *(struct loaded_log *const *)right;
    if (a->series != b->series)
        return a->series > b->series ? 1 : -1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* Sets each log's delay, and adds up the time that lies between logs of one series. */
static bool place_logs(const struct hc_series_set *set, guint64 *missing_ns, GError **error)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(set->logs, NULL, NULL);
    g_ptr_array_set_free_func(sorted, NULL);
    g_ptr_array_sort(sorted, by_series_and_start);

    for (guint i = 1; i < sorted->len; i++) {
        const struct loaded_log *earlier = sorted->pdata[i - 1];
        struct loaded_log *log = sorted->pdata[i];
        if (!log->series || log->series != earlier->series)
            continue;

        guint64 apart_ns = log->start_ns - earlier->start_ns;
        if (apart_ns == 0) {
            g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_REPEATED,
                        "%s and %s hold the same part of one run, so leave one out", earlier->name,
                        log->name);
            return false;
        }
        log->delay_ns = earlier->delay_ns + apart_ns;
        *missing_ns += apart_ns - MIN(apart_ns, earlier->wall_ns);
    }
    return true;
}

static void delay_events(GArray *events, guint first, guint end, guint64 delay_ns)
{
    for (size_t i = first; i < end; i++)
        *(guint64 *)(events->data + i * g_array_get_element_size(events)) += delay_ns;
}

static void clear_run(void *run)
{
    g_free(((struct hc_run *)run)->name);
}

/* Marks what `log` added to the profile. */
static void mark_run(struct hc_profile *profile, const struct loaded_log *before,
                     const struct loaded_log *log, guint run)
{
    for (guint i = before->processes; i < log->processes; i++)
        ((struct hc_process *)profile->catalog->processes->pdata[i])->run = run;
    for (guint i = before->compiles; i < log->compiles; i++)
        ((struct hc_compile *)profile->sum.compiles->pdata[i])->run = run;
    for (guint i = before->triggers; i < log->triggers; i++)
        g_array_index(profile->sum.triggers, struct hc_trigger, i).run = run;
    for (guint i = before->cpu_counts; i < log->cpu_counts; i++)
        g_array_index(profile->cpu_counts, struct hc_cpu_count, i).run = run;
}

static void number_runs(const struct hc_series_set *set, struct hc_profile *profile)
{
    g_autoptr(GHashTable) by_series = g_hash_table_new(g_int64_hash, g_int64_equal);
    const struct loaded_log *before = &(struct loaded_log){0};

    profile->runs = g_array_new(FALSE, FALSE, sizeof(struct hc_run));
    g_array_set_clear_func(profile->runs, clear_run);
    for (guint i = 0; i < set->logs->len; i++) {
        struct loaded_log *log = set->logs->pdata[i];
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(by_series, &log->series));

        if (!number || !log->series) {
            g_array_append_vals(profile->runs, &(struct hc_run){g_path_get_basename(log->name), 0},
                                1);
            number = profile->runs->len;
            g_hash_table_insert(by_series, &log->series, GUINT_TO_POINTER(number));
        }

        struct hc_run *run = hc_run_at(profile->runs, number - 1);
        run->length_ns = MAX(run->length_ns, log->delay_ns + log->wall_ns);
        mark_run(profile, before, log, number - 1);
        before = log;
    }
}

bool hc_series_align(const struct hc_series_set *set, struct hc_profile *profile, GError **error)
{
    struct hc_window *sum = &profile->sum;
    struct loaded_log before = {0};
    bool is_moved = false;
    guint64 missing_ns = 0;

    if (!place_logs(set, &missing_ns, error))
        return false;
    if (missing_ns > 0) {
        g_autofree char *detail = g_strdup_printf("%.3f s", (double)missing_ns / 1e9);
        hc_notes_add(&sum->notes, HC_KEY_LOGS_MISSING, detail, 1);
    }
    for (guint i = 0; i < set->logs->len; i++) {
        const struct loaded_log *log = set->logs->pdata[i];
        guint64 delay_ns = log->delay_ns;
        delay_events(sum->samples, before.samples, log->samples, delay_ns);
        delay_events(sum->waits, before.waits, log->waits, delay_ns);
        delay_events(sum->triggers, before.triggers, log->triggers, delay_ns);
        delay_events(sum->setting_changes, before.setting_changes, log->setting_changes, delay_ns);
        delay_events(profile->cpu_counts, before.cpu_counts, log->cpu_counts, delay_ns);
        for (guint k = before.compiles; k < log->compiles; k++)
            hc_catalog_delay_compile(profile->catalog, sum->compiles->pdata[k], delay_ns);
        is_moved |= delay_ns > 0;
        before = *log;
    }
    if (set->logs->len > 0)
        number_runs(set, profile);
    if (is_moved)
        hc_sort_by_time(sum->triggers);
    return true;
}
