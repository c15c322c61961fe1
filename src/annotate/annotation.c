#include "annotate/annotation.h"

#include "views/functions.h"
#include "views/lines.h"
#include "views/page.h"

#include <string.h>

enum { SELF, TOTAL, OF_IT, LINE, SOURCE, COLUMNS };
enum { TAB_WIDTH = 8 };

static const struct hc_column columns[COLUMNS] = {
    [SELF] = {.title = "self"},
    [TOTAL] = {"total", .drop_order = 2},
    [OF_IT] = {"of it", .drop_order = 1},
    [LINE] = {.title = "line"},
    [SOURCE] = {"source", hc_text_shorten_end, .weight = 1, .least_width = 40},
};

struct row {
    guint32 number;
    const char *text; /* or NULL */
    struct hc_tally tally;
};

/* The lines that one function has in one file. */
struct listing {
    const struct hc_function *function;
    const char *file;
    const struct hc_source_file *source; /* NULL if no line is known */
    GArray *rows;
};

struct listings {
    GArray *all;
    GArray *functions;
    GHashTable *sources; /* by file and module, so that each is read once */
};

static int by_place(const void *left, const void *right)
{
    const struct hc_line *a = left;
    const struct hc_line *b = right;

    if (a->function != b->function)
        return a->function->index < b->function->index ? -1 : 1;
    return strcmp(a->file, b->file) ?: (a->number > b->number) - (a->number < b->number);
}

/* The busiest function first, and its own file before any that it includes. */
static int by_rank(const void *left, const void *right)
{
    const struct listing *a = left;
    const struct listing *b = right;

    if (a->function != b->function)
        return a->function < b->function ? -1 : 1;
    return (b->file == b->function->object->file) - (a->file == a->function->object->file);
}

static const char *text_of(const struct listing *listing, guint64 number)
{
    const GPtrArray *lines = listing->source ? listing->source->lines : NULL;

    return lines && number > 0 && number <= lines->len ? lines->pdata[number - 1] : NULL;
}

/* The log does not say where a function ends, but it is seldom past a brace in the margin. */
static bool is_inside(const struct listing *listing, guint64 number)
{
    const char *text = text_of(listing, number);

    return text && text[0] != '}';
}

static guint32 last_listed(const struct listing *listing)
{
    const GArray *rows = listing->rows;

    return rows->len ? g_array_index(rows, struct row, rows->len - 1).number : 0;
}

static void add_row(struct listing *listing, guint32 number, struct hc_tally tally)
{
    g_array_append_vals(listing->rows, &(struct row){number, text_of(listing, number), tally}, 1);
}

/* Adds the context after the last row, stopping short of the line `next`. */
static void add_lines_after(struct listing *listing, guint context, guint64 next)
{
    guint64 last = last_listed(listing);

    for (guint64 at = last;
         at - last < context && at + 1 < next && is_inside(listing, at) && text_of(listing, at + 1);
         at++)
        add_row(listing, at + 1, (struct hc_tally){0});
}

static void add_line(struct listing *listing, guint context, guint32 number, struct hc_tally tally)
{
    guint32 first = number;

    add_lines_after(listing, context, number);
    while (number - first < context && first > last_listed(listing) + 1 &&
           is_inside(listing, first - 1))
        first--;
    for (; first < number; first++)
        add_row(listing, first, (struct hc_tally){0});
    add_row(listing, number, tally);
}

/* `lines` are in order, and of one function and file. */
static void add_lines(struct listing *listing, guint context, const struct hc_line *lines,
                      guint count)
{
    const struct hc_object *object = listing->function->object;
    guint32 start = listing->file == object->file ? object->line : 0;

    for (guint i = 0; i < count; i++) {
        guint32 number = lines[i].number;

        if (last_listed(listing) < start && start < number && text_of(listing, start))
            add_line(listing, 0, start, (struct hc_tally){0});
        add_line(listing, number == start ? 0 : context, number, lines[i].tally);
    }
    add_lines_after(listing, context, G_MAXUINT32);
}

static const struct hc_source_file *source_of(GHashTable *sources, const struct hc_profile *profile,
                                              const struct hc_source_search *search,
                                              const struct hc_line *line)
{
    const struct hc_module *module = line->function->module;
    g_autofree char *key = g_strdup_printf("%u %s", module ? module->index + 1 : 0, line->file);
    struct hc_source_file *source = g_hash_table_lookup(sources, key);

    if (!source) {
        source = hc_source_file_read(profile, line->file, module, search);
        g_hash_table_insert(sources, g_steal_pointer(&key), source);
    }
    return source;
}

static void clear_listing(void *listing)
{
    g_array_unref(((struct listing *)listing)->rows);
}

static struct listings listings_of(const struct hc_profile *profile,
                                   const struct hc_annotation *annotation)
{
    struct listings listings = {
        g_array_new(FALSE, FALSE, sizeof(struct listing)),
        hc_functions_of(profile, profile->rows),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)hc_source_file_free),
    };
    g_autoptr(GArray) lines = hc_lines_of(profile, annotation->names);
    g_autoptr(GHashTable) by_object = g_hash_table_new(NULL, NULL);

    g_array_set_clear_func(listings.all, clear_listing);
    for (guint i = 0; i < listings.functions->len; i++) {
        struct hc_function *function = &g_array_index(listings.functions, struct hc_function, i);

        g_hash_table_insert(by_object, (void *)function->object, function);
    }
    g_array_sort(lines, by_place);
    for (guint i = 0, count = 0; i < lines->len; i += count) {
        const struct hc_line *first = &g_array_index(lines, struct hc_line, i);
        struct listing listing = {g_hash_table_lookup(by_object, first->function), first->file,
                                  .rows = g_array_new(FALSE, FALSE, sizeof(struct row))};

        for (count = 1; i + count < lines->len; count++)
            if (first[count].function != first->function || first[count].file != first->file)
                break;
        if (*first->file && first[count - 1].number > 0)
            listing.source = source_of(listings.sources, profile, &annotation->search, first);
        add_lines(&listing, annotation->context, first, count);
        g_array_append_val(listings.all, listing);
    }
    g_array_sort(listings.all, by_rank);
    return listings;
}

static void clear_listings(struct listings *listings)
{
    g_array_unref(listings->all);
    g_array_unref(listings->functions);
    g_hash_table_unref(listings->sources);
}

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
                      const struct listing *listing, const struct row *row)
{
    bool is_sampled = !hc_weight_is_zero(row->tally.total);
    g_autofree char *text = without_tabs(row->text ?: "");

    if (!hc_weight_is_zero(row->tally.self))
        hc_cell_heat(table, SELF, hc_summary_share(summary, row->tally.self));
    if (is_sampled) {
        hc_cell_share(table, TOTAL, hc_summary_share(summary, row->tally.total));
        hc_cell_heat(table, OF_IT, hc_weight_fraction(row->tally.total, listing->function->total));
    }
    if (row->number)
        hc_table_set(table, LINE, HC_FAINT, "%u", row->number);
    else
        hc_table_set(table, LINE, HC_FAINT, "none");
    hc_table_set(table, SOURCE, is_sampled ? HC_BOLD : HC_PLAIN, "%s", text);
}

static void append_listing(struct hc_page *page, const struct listing *listing)
{
    const struct hc_function *function = listing->function;
    const struct hc_source_file *source = listing->source;
    const struct hc_module *module = function->object->module;
    const char *place = source ? source->path : (module ? module->name : listing->file);
    g_autofree char *name =
        g_strconcat(function->object->name, hc_function_suffix(function->object), NULL);
    struct hc_table *table = hc_table_new(columns, COLUMNS);

    hc_page_say_function(page, "lines of ", name,
                         (struct hc_tally){function->self, function->total});
    if (*place)
        hc_page_say(page, HC_PLAIN, "  in ", "%s", place);
    for (guint i = 0; i < listing->rows->len; i++) {
        const struct row *row = &g_array_index(listing->rows, struct row, i);

        if (i > 0 && row[-1].text && row[-1].number + 1 < row->number) {
            hc_table_add_row(table);
            hc_table_set(table, LINE, HC_FAINT, "...");
        }
        hc_table_add_row(table);
        set_cells(table, &page->summary, listing, row);
    }
    hc_page_take_table(page, table);
    if (source && source->problem)
        hc_page_say(page, HC_WARM, "  note: ", "%s", source->problem);
    else if (!source)
        hc_page_say(page, HC_WARM, "  note: ", "the log has no source lines for this code%s",
                    module && !*listing->file ? ": " HC_HOW_TO_GET_LINES : "");
}

void hc_annotation_print(const struct hc_profile *profile, const struct hc_annotation *annotation,
                         FILE *stream)
{
    struct listings listings = listings_of(profile, annotation);
    struct hc_page page = hc_page_begin(profile, stream);

    for (guint i = 0; i < listings.all->len; i++) {
        g_string_append(page.out, i > 0 ? "\n" : "");
        append_listing(&page, &g_array_index(listings.all, struct listing, i));
    }
    hc_page_end(&page);
    clear_listings(&listings);
}

static void put_listing(json_t *entry, const struct hc_summary *summary,
                        const struct listing *listing)
{
    const struct hc_function *function = listing->function;
    const struct hc_source_file *source = listing->source;

    hc_page_put_identity(entry, function->object);
    hc_page_put_tally(entry, summary, (struct hc_tally){function->self, function->total});
    hc_json_put_text(entry, "source_path", source ? source->path : "");
    hc_json_put_text(entry, "source_status",
                     source ? hc_source_status_names[source->status] : "unknown");

    json_t *lines = hc_json_put_array(entry, "lines");
    for (guint i = 0; i < listing->rows->len; i++) {
        const struct row *row = &g_array_index(listing->rows, struct row, i);
        json_t *line = hc_json_append_object(lines);

        hc_json_put_count(line, "line", row->number);
        hc_page_put_tally(line, summary, row->tally);
        json_object_set_new(line, "text", row->text ? hc_json_text(row->text) : json_null());
    }
}

void hc_annotation_print_json(const struct hc_profile *profile,
                              const struct hc_annotation *annotation, FILE *stream)
{
    struct listings listings = listings_of(profile, annotation);
    struct hc_summary summary = hc_summary_of(profile);
    json_t *report = hc_page_json(profile, &summary);
    json_t *array = hc_json_put_array(report, "listings");

    for (guint i = 0; i < listings.all->len; i++)
        put_listing(hc_json_append_object(array), &summary,
                    &g_array_index(listings.all, struct listing, i));
    hc_json_print(report, stream);
    clear_listings(&listings);
}
