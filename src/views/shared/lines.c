#include "views/shared/lines.h"

#include "views/shared/functions.h"

#include <string.h>

static guint hash_line(const void *key)
{
    const struct hc_line *line = key;

    return (line->function->index * 31 + g_direct_hash(line->file)) * 65599 + line->number;
}

static gboolean is_same_line(const void *left, const void *right)
{
    const struct hc_line *a = left;
    const struct hc_line *b = right;

    return a->function == b->function && a->file == b->file && a->number == b->number;
}

static int by_falling_time(const void *left, const void *right)
{
    const struct hc_line *a = left;
    const struct hc_line *b = right;

    return hc_weight_compare(a->tally.self, b->tally.self)
               ?: hc_weight_compare(a->tally.total, b->tally.total)
               ?: strcmp(a->file, b->file)
                  ?: (a->number > b->number) - (a->number < b->number);
}

const char **hc_files_by_node(const struct hc_profile *profile)
{
    g_autofree const char **outermost = g_new0(const char *, profile->catalog->sites->len + 1);
    const char **files = g_new0(const char *, profile->catalog->nodes->len);

    for (guint i = 0; i < profile->catalog->sites->len; i++) {
        const struct hc_site *site = profile->catalog->sites->pdata[i];

        outermost[i] = site->outer ? outermost[site->outer->index] : site->file;
    }
    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        files[i] = node->site && node->line ? outermost[node->site->index] : node->object->file;
    }
    return files;
}

GArray *hc_lines_of(const struct hc_profile *profile, GHashTable *names)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct hc_line));
    g_autoptr(GHashTable) indexes = g_hash_table_new_full(hash_line, is_same_line, g_free, NULL);
    g_autofree struct hc_weight *below = hc_tally_below(profile);
    g_autofree const char **files = hc_files_by_node(profile);
    g_autofree guint *function_of = hc_functions_by_node(profile);
    g_autofree guint *line_of = g_new(guint, profile->catalog->nodes->len);

    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];
        struct hc_line line = {
            .function = profile->catalog->objects->pdata[function_of[i]],
            .file = files[i],
            .number = node->line,
        };
        void *index = NULL;

        line_of[i] = HC_NO_GROUP;
        if (hc_weight_is_zero(below[i]) ||
            (names && !g_hash_table_contains(names, node->object->name)))
            continue;
        if (!g_hash_table_lookup_extended(indexes, &line, NULL, &index)) {
            index = GUINT_TO_POINTER(lines->len);
            g_hash_table_insert(indexes, g_memdup2(&line, sizeof line), index);
            g_array_append_val(lines, line);
        }
        line_of[i] = GPOINTER_TO_UINT(index);
    }

    g_autofree struct hc_tally *tallies = hc_tally_groups(profile, line_of, lines->len);
    for (guint i = 0; i < lines->len; i++)
        g_array_index(lines, struct hc_line, i).tally = tallies[i];
    g_array_sort(lines, by_falling_time);
    return lines;
}
