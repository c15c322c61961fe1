#include "views/annotate/print.h"

#include "views/display/warning_list.h"
#include "views/shared/cells.h"
#include "views/shared/lines.h"
#include "views/shared/printout.h"
#include "views/shared/view_json.h"

enum { SELF, TOTAL, OF_IT, WAITS, LINE, SOURCE, COLUMNS };
enum { TAB_WIDTH = 8 };

static const struct hc_column columns[COLUMNS] = {
    [SELF] = {.title = "self"},
    [TOTAL] = {"total", .drop_order = 2},
    [OF_IT] = {"of it", .drop_order = 1},
    [WAITS] = HC_WAITS_COLUMN,
    [LINE] = {.title = "line"},
    [SOURCE] = {"source", hc_text_shorten_end, .weight = 1, .least_width = 40},
};

static char *without_tabs(const char *text)
{
    g_auto(GStrv) pieces = g_strsplit(text, "\t", -1);
    GString *line = g_string_new(NULL);

    for (char **piece = pieces; *piece; piece++) {
        g_autofree char *harmless = hc_text_harmless(*piece);

        g_string_append_printf(line, "%s%*s", harmless,
                               TAB_WIDTH - hc_text_width(harmless) % TAB_WIDTH, "");
    }
    return g_strchomp(g_string_free(line, FALSE));
}

static void set_cells(struct hc_table *table, const struct hc_summary *summary,
                      const struct hc_listing *listing, const struct hc_listed_line *row)
{
    bool is_sampled = !hc_weight_is_zero(row->tally.total);
    g_autofree char *text = without_tabs(row->text ?: "");

    if (!hc_weight_is_zero(row->tally.self))
        hc_cell_marked_share(table, SELF, hc_summary_share(summary, row->tally.self));
    if (is_sampled) {
        hc_cell_share(table, TOTAL, hc_summary_share(summary, row->tally.total));
        hc_cell_marked_share(table, OF_IT,
                             hc_weight_fraction(row->tally.total, listing->function->tally.total));
    }
    hc_cell_waits(table, WAITS, &row->tally);
    if (row->number)
        hc_table_set(table, LINE, HC_FAINT, "%u", row->number);
    else
        hc_table_set(table, LINE, HC_FAINT, "none");
    hc_table_set(table, SOURCE, is_sampled ? HC_BOLD : HC_PLAIN, "%s", text);
}

static void append_listing(struct hc_printout *printout, const struct hc_listing *listing)
{
    const struct hc_function *function = listing->function;
    const struct hc_source_file *source = listing->source;
    const struct hc_module *module = function->object->module;
    const char *place = source ? source->path : (module ? module->name : listing->file);
    g_autofree char *name =
        g_strconcat(function->object->name, hc_function_suffix(function->object), NULL);
    struct hc_table *table = hc_table_new(columns, COLUMNS);

    hc_printout_say_function(printout, "lines of ", name, function->tally);
    if (*place)
        hc_printout_say(printout, HC_PLAIN, "  in ", "%s", place);
    if (function->object->is_script)
        hc_printout_say(printout, HC_PLAIN, "  with ", "%.1f%% interpreting, %.1f%% in native code",
                        100 * hc_summary_share(&printout->summary, function->interpreting),
                        100 * hc_summary_share(&printout->summary, function->native));
    for (guint i = 0; i < listing->rows->len; i++) {
        const struct hc_listed_line *row = &g_array_index(listing->rows, struct hc_listed_line, i);

        if (i > 0 && row[-1].text && row[-1].number + 1 < row->number) {
            hc_table_add_row(table);
            hc_table_set(table, LINE, HC_FAINT, "...");
        }
        hc_table_add_row(table);
        set_cells(table, &printout->summary, listing, row);
    }
    hc_printout_take_table(printout, table);
    if (source && source->problem)
        hc_printout_say(printout, HC_WARM, HC_NOTE_LABEL, "%s", source->problem);
    else if (!source)
        hc_printout_say(printout, HC_WARM, HC_NOTE_LABEL,
                        "the log has no source lines for this code%s",
                        module && !*listing->file ? ": " HC_HOW_TO_GET_LINES : "");
}

void hc_annotation_print(const struct hc_profile *profile, const struct hc_annotation *annotation,
                         FILE *stream)
{
    struct hc_listings listings = hc_listings_of(profile, annotation);
    struct hc_printout printout = hc_printout_begin(profile, stream);

    for (guint i = 0; i < listings.all->len; i++) {
        g_string_append(printout.out, i > 0 ? "\n" : "");
        append_listing(&printout, &g_array_index(listings.all, struct hc_listing, i));
    }
    hc_printout_end(&printout);
    hc_listings_clear(&listings);
}

static void put_listing(json_t *entry, const struct hc_summary *summary,
                        const struct hc_listing *listing)
{
    const struct hc_function *function = listing->function;
    const struct hc_source_file *source = listing->source;

    hc_view_put_identity(entry, function->object);
    hc_view_put_tally(entry, summary, function->tally);
    hc_view_put_script_time(entry, summary, function);
    hc_json_put_text(entry, "source_path", source ? source->path : "");
    hc_json_put_text(entry, "source_status",
                     source ? hc_source_status_names[source->status] : "unknown");

    json_t *lines = hc_json_put_array(entry, "lines");
    for (guint i = 0; i < listing->rows->len; i++) {
        const struct hc_listed_line *row = &g_array_index(listing->rows, struct hc_listed_line, i);
        json_t *line = hc_json_append_object(lines);

        hc_json_put_count(line, "line", row->number);
        hc_view_put_tally(line, summary, row->tally);
        json_object_set_new(line, "text", row->text ? hc_json_text(row->text) : json_null());
    }
}

void hc_annotation_print_json(const struct hc_profile *profile,
                              const struct hc_annotation *annotation, FILE *stream)
{
    struct hc_listings listings = hc_listings_of(profile, annotation);
    struct hc_summary summary = hc_summary_for_json(profile);
    json_t *report = hc_view_json(profile, &summary);
    json_t *array = hc_json_put_array(report, "listings");

    for (guint i = 0; i < listings.all->len; i++)
        put_listing(hc_json_append_object(array), &summary,
                    &g_array_index(listings.all, struct hc_listing, i));
    hc_json_print(report, stream);
    hc_listings_clear(&listings);
}
