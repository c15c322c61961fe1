#include "views/annotate/listings.h"

#include "views/shared/lines.h"

#include <string.h>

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
    const struct hc_listing *a = left;
    const struct hc_listing *b = right;

    if (a->function != b->function)
        return a->function < b->function ? -1 : 1;
    return (b->file == b->function->object->file) - (a->file == a->function->object->file);
}

static const char *text_of(const struct hc_listing *listing, guint64 number)
{
    const GPtrArray *lines = listing->source ? listing->source->lines : NULL;

    return lines && number > 0 && number <= lines->len ? lines->pdata[number - 1] : NULL;
}

/* The log does not say where a function ends, but it is seldom past a brace in the margin. */
static bool is_inside(const struct hc_listing *listing, guint64 number)
{
    const char *text = text_of(listing, number);

    return text && text[0] != '}';
}

static guint32 last_listed(const struct hc_listing *listing)
{
    const GArray *rows = listing->rows;

    return rows->len ? g_array_index(rows, struct hc_listed_line, rows->len - 1).number : 0;
}

static void add_row(struct hc_listing *listing, guint32 number, struct hc_tally tally)
{
    g_array_append_vals(listing->rows,
                        &(struct hc_listed_line){number, text_of(listing, number), tally}, 1);
}

/* Adds the context after the last row, stopping short of the line `next`. */
static void add_lines_after(struct hc_listing *listing, guint context, guint64 next)
{
    guint64 last = last_listed(listing);

    for (guint64 at = last;
         at - last < context && at + 1 < next && is_inside(listing, at) && text_of(listing, at + 1);
         at++)
        add_row(listing, at + 1, (struct hc_tally){0});
}

static void add_line(struct hc_listing *listing, guint context, guint32 number,
                     struct hc_tally tally)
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

/* The line after a Python function's last, which is told by its indentation. */
static guint64 end_of_script(const struct hc_listing *listing, guint context)
{
    const struct hc_object *object = listing->function->object;
    const char *head = text_of(listing, object->line);
    guint64 last = last_listed(listing);
    guint64 end = last + 1;

    if (!head || g_str_equal(object->name, "<module>"))
        return G_MAXUINT32;
    for (guint64 at = end; at - last <= context && text_of(listing, at); at++) {
        const char *text = text_of(listing, at);
        size_t indent = strspn(text, " \t");

        if (text[indent] && indent <= strspn(head, " \t"))
            break;
        if (text[indent])
            end = at + 1;
    }
    return end;
}

/* `lines` are in order, and of one function and file. */
static void add_lines(struct hc_listing *listing, guint context, const struct hc_line *lines,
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
    add_lines_after(listing, context,
                    object->is_script ? end_of_script(listing, context) : G_MAXUINT32);
}

static void clear_listing(void *listing)
{
    g_array_unref(((struct hc_listing *)listing)->rows);
}

struct hc_listings hc_listings_of(const struct hc_profile *profile,
                                  const struct hc_annotation *annotation)
{
    struct hc_listings listings = {
        g_array_new(FALSE, FALSE, sizeof(struct hc_listing)),
        hc_functions_of(profile),
        hc_source_files_new(),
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
        struct hc_listing listing = {g_hash_table_lookup(by_object, first->function), first->file,
                                     .rows =
                                         g_array_new(FALSE, FALSE, sizeof(struct hc_listed_line))};

        for (count = 1; i + count < lines->len; count++)
            if (first[count].function != first->function || first[count].file != first->file)
                break;
        if (*first->file && first[count - 1].number > 0)
            listing.source = hc_source_files_get(listings.sources, profile, first->file,
                                                 first->function->module, &annotation->search);
        add_lines(&listing, annotation->context, first, count);
        g_array_append_val(listings.all, listing);
    }
    g_array_sort(listings.all, by_rank);
    return listings;
}

void hc_listings_clear(struct hc_listings *listings)
{
    g_array_unref(listings->all);
    g_array_unref(listings->functions);
    g_hash_table_unref(listings->sources);
}
