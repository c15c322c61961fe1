#include "collector/sinks/sinks.h"

#include "model/profile/totals.h"

/* A burst of records is handed on in parts, so that its memory can be used again. */
enum { MOST_EVENTS_A_WINDOW = 8192 };

void hc_sinks_init(struct hc_sinks *sinks, struct hc_log_files *logs, uint64_t token)
{
    *sinks = (struct hc_sinks){.totals = hc_profile_new(), .logs = logs};
    sinks->viewers = hc_viewers_new(sinks->totals, token);
}

void hc_sinks_clear(struct hc_sinks *sinks)
{
    hc_viewers_free(sinks->viewers);
    hc_profile_free(sinks->totals);
}

bool hc_sinks_want_sweep(const struct hc_sinks *sinks)
{
    return hc_totals_want_sweep(sinks->totals, sinks->size_after_sweep);
}

bool hc_sinks_want_window(const struct hc_sinks *sinks, const struct hc_window *open)
{
    return open->samples->len + open->triggers->len >= MOST_EVENTS_A_WINDOW ||
           hc_sinks_want_sweep(sinks);
}

void hc_sinks_take(struct hc_sinks *sinks, struct hc_window *window, const struct hc_heat *heat,
                   bool with_charges)
{
    struct hc_catalog *catalog = sinks->totals->catalog;
    bool rotates = !window->ended && hc_window_end_ns(window) >= hc_log_files_due_ns(sinks->logs);

    if (with_charges || rotates || window->ended || hc_viewers_have_newcomer(sinks->viewers))
        window->charges = hc_heat_charges(heat, catalog);
    hc_log_files_write(sinks->logs, catalog, window,
                       rotates || window->ended ? HC_FLUSH_LAST : HC_FLUSH_NEWS);
    hc_viewers_write(sinks->viewers, window);
    hc_window_add(&sinks->totals->sum, window);
    for (guint i = 0; i < window->compiles->len; i++)
        hc_catalog_set_code(catalog, window->compiles->pdata[i], NULL);
    hc_window_advance(window);
    if (rotates)
        hc_log_files_rotate(sinks->logs, sinks->totals);
}

void hc_sinks_sweep(struct hc_sinks *sinks, struct hc_sweep *sweep)
{
    hc_totals_fold(sinks->totals, sweep);
    hc_log_files_sweep(sinks->logs, sweep);
    hc_viewers_sweep(sinks->viewers, sweep);
}

void hc_sinks_finish_sweep(struct hc_sinks *sinks, struct hc_sweep *sweep)
{
    hc_sweep_finish(sweep);
    sinks->size_after_sweep = hc_totals_size(sinks->totals);
}
