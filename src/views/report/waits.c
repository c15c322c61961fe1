#include "views/report/waits.h"

#include "views/shared/cells.h"
#include "views/shared/view_json.h"
#include "views/shared/wait_places.h"

enum { MOST_PLACES = 5 };

static const double LEAST_FRACTION_OF_THE_RUN = 0.02;

enum { WAITED, THREADS, KIND, FUNCTION, CALL, MODULE, COLUMNS };

static const struct hc_column columns[COLUMNS] = {
    [WAITED] = {.title = "waited"},
    [THREADS] = {"threads", .drop_order = 3},
    [KIND] = {"kind", hc_text_shorten, .weight = 1, .least_width = 17},
    [FUNCTION] = HC_FUNCTION_COLUMN,
    [CALL] = {"in", hc_function_name_shorten, .weight = 1, .least_width = 16, .drop_order = 2},
    [MODULE] = HC_MODULE_COLUMN,
};

static void add_place(struct hc_table *table, const struct hc_wait_place *place)
{
    hc_table_add_row(table);
    hc_cell_seconds(table, WAITED, place->elapsed_ns);
    if (place->threads > 1 || place->is_idle)
        hc_table_set(table, THREADS, HC_PLAIN, "%u%s", place->threads,
                     place->is_idle ? " idle" : "");
    hc_table_set(table, KIND, HC_PLAIN, "%s", hc_wait_kind_words[place->kind]);
    hc_cell_function(table, FUNCTION, place->function);
    if (place->call)
        hc_table_set(table, CALL, HC_FAINT, "%s", place->call->name);
    hc_cell_module(table, MODULE, place->function);
}

void hc_append_waits(struct hc_printout *printout, size_t most_rows)
{
    const struct hc_window *run = &printout->profile->sum;
    if (!hc_waits_matter(printout->profile, &printout->summary))
        return;

    g_autoptr(GArray) places = hc_wait_places_of(printout->profile);
    struct hc_table *table = hc_table_new(columns, COLUMNS);
    double least_ns = LEAST_FRACTION_OF_THE_RUN * (double)MIN(run->wall_ns, run->waited_ns);
    guint rows = 0;

    for (guint i = 0; i < places->len && rows < MIN(most_rows, MOST_PLACES); i++) {
        const struct hc_wait_place *place = &g_array_index(places, struct hc_wait_place, i);

        if ((double)place->elapsed_ns >= least_ns) {
            add_place(table, place);
            rows++;
        }
    }
    if (rows > 0 && run->time == HC_TIME_CPU)
        hc_printout_say(printout, HC_BOLD, "waits: ",
                        "on a CPU for only %.0f%% of the run; --time wait shows all of the rest",
                        100 * printout->summary.cpu_seconds / hc_seconds(run->wall_ns));
    else if (rows > 0)
        hc_printout_say(printout, HC_BOLD, "waits: ", "by the program's own functions");
    hc_printout_take_table(printout, table);
    printout->explains_idling = rows > 0;
}

void hc_append_waits_json(json_t *array, const struct hc_profile *profile, size_t most_rows)
{
    g_autoptr(GArray) places = hc_wait_places_of(profile);

    for (guint i = 0; i < MIN(places->len, most_rows); i++) {
        const struct hc_wait_place *place = &g_array_index(places, struct hc_wait_place, i);
        json_t *entry = hc_json_append_object(array);

        hc_view_put_identity(entry, place->function);
        hc_json_put_text(entry, "wait_kind", hc_wait_kind_names[place->kind]);
        hc_json_put_text(entry, "call", place->call ? place->call->name : "");
        hc_json_put_count(entry, "threads", place->threads);
        hc_json_put_number(entry, "elapsed_seconds", hc_seconds(place->elapsed_ns));
        hc_json_put_number(entry, "total_seconds", hc_seconds(place->total_ns));
        hc_json_put_bool(entry, "idle", place->is_idle);
    }
}
