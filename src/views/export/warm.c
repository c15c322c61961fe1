/*
 * warm.c - distils a log into a warm list: the registered functions whose compiles paid off.
 *
 * A function that was compiled at once has next to no interpreted time, so the saving is worked out
 * from its compiled time too. That is why a warm run's log gives a good list again.
 */
#include "views/export/formats.h"

#include "base/payback.h"
#include "common/warm_format.h"
#include "views/shared/functions.h"

#include <math.h>

struct warm_line {
    const struct hc_object *object;
    double saving_ms;
};

static double milliseconds(guint64 ns)
{
    return (double)ns / 1e6;
}

/* Of its first compile that was done, which is what a warm start brings on; or infinity. */
static double cost_ms(const struct hc_compiled_function *function)
{
    for (guint i = 0; i < function->attempts->len; i++) {
        const struct hc_compile *compile = function->attempts->pdata[i];

        if (compile->done)
            return milliseconds(compile->cost_ns);
    }
    return INFINITY;
}

/*
 * Compiled code is often too fast to be sampled at all. By Good and Turing's estimate, that which
 * was never seen ran for as long, in all, as that which was seen once.
 */
static double unseen_compiled_ms(const GArray *functions)
{
    guint unseen = 0;
    guint seen_once = 0;
    double ms = 0;

    for (guint i = 0; i < functions->len; i++) {
        const struct hc_compiled_function *function =
            &g_array_index(functions, struct hc_compiled_function, i);

        unseen += function->compiled.count == 0 && isfinite(cost_ms(function));
        if (function->compiled.count == 1) {
            seen_once++;
            ms += milliseconds(function->compiled.cpu_ns);
        }
    }
    return seen_once >= 2 ? ms / MAX(unseen, seen_once) : 0;
}

static void add_if_it_paid(GArray *entries, const struct hc_object *object, double interpreted_ms,
                           double cost)
{
    struct warm_line entry = {object, interpreted_ms * HC_PART_SAVED - cost};

    if (object->kind == HC_OBJECT_INTERP && entry.saving_ms > 0)
        g_array_append_val(entries, entry);
}

static void add_compiled(GArray *entries, const struct hc_profile *profile)
{
    g_autoptr(GArray) functions = hc_compiled_functions_of(profile);
    double unseen_ms = unseen_compiled_ms(functions);

    for (guint i = 0; i < functions->len; i++) {
        const struct hc_compiled_function *function =
            &g_array_index(functions, struct hc_compiled_function, i);
        double compiled_ms =
            function->compiled.count ? milliseconds(function->compiled.cpu_ns) : unseen_ms;

        add_if_it_paid(entries, function->source.object,
                       milliseconds(function->source.tally.self.cpu_ns) +
                           compiled_ms / (1 - HC_PART_SAVED),
                       cost_ms(function));
    }
}

/* For a host that reports no compiles: each firing stands for one, at the setting's cost. */
static void add_fired(GArray *entries, const struct hc_profile *profile)
{
    g_autoptr(GArray) functions = hc_functions_of(profile);

    for (guint i = 0; i < functions->len; i++) {
        const struct hc_function *function = &g_array_index(functions, struct hc_function, i);

        if (function->triggers > 0)
            add_if_it_paid(entries, function->object, milliseconds(function->tally.self.cpu_ns),
                           profile->sum.settings[HC_COST]);
    }
}

static int by_falling_saving(const void *left, const void *right)
{
    const struct warm_line *a = left;
    const struct warm_line *b = right;

    return (a->saving_ms < b->saving_ms) - (a->saving_ms > b->saving_ms);
}

/* Whatever a reader would trim, or take for a comment, or a terminal would obey, is escaped. */
static void write_field(const char *text, FILE *stream)
{
    bool is_unicode = g_utf8_validate(text, -1, NULL);

    for (const guchar *next = (const guchar *)text; *next; next++) {
        bool is_first = next == (const guchar *)text;
        bool is_wide_control = next[0] == 0xc2 && next[1] < 0xa0;

        if (is_unicode && is_wide_control) {
            fprintf(stream, "\\x%02x\\x%02x", next[0], next[1]);
            next++;
        } else if (g_ascii_iscntrl(*next) || *next == '\\' || (*next >= 0x80 && !is_unicode) ||
                   (*next == '#' && is_first) || (*next == ' ' && (is_first || !next[1]))) {
            fprintf(stream, "\\x%02x", *next);
        } else {
            fputc(*next, stream);
        }
    }
    fputc('\t', stream);
}

void hc_export_warm(const struct hc_profile *profile, FILE *stream)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct warm_line));

    if (profile->sum.compiles->len > 0)
        add_compiled(entries, profile);
    else
        add_fired(entries, profile);
    g_array_sort(entries, by_falling_saving);

    fputs(HC_WARM_HEADING, stream);
    for (guint i = 0; i < entries->len; i++) {
        const struct warm_line *entry = &g_array_index(entries, struct warm_line, i);

        write_field(entry->object->name, stream);
        write_field(entry->object->file, stream);
        fprintf(stream, "%u\t%.0f\n", entry->object->line, ceil(entry->saving_ms));
    }
}
