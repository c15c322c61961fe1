#include "views/shared/names.h"

#include "model/profile/tally.h"
#include "views/display/function_name.h"
#include "views/display/text.h"

#include <string.h>

enum { MOST_LISTED = 8, WIDEST_LISTED = 200, MOST_COMPARED_BYTES = 128, SHORTEST_MISSPELT = 4 };

enum match { WHOLE, BUT_ARGUMENTS, BUT_SCOPE, PART, NONE };

G_DEFINE_QUARK(hc_view_error, hc_view_error)

/* In a set of names, the value of a Python function's, whose scopes end in a dot. */
static const char script_mark;

static enum match match_of(const char *name, bool is_script, const char *typed)
{
    if (g_str_equal(name, typed))
        return WHOLE;

    g_autofree char *bare = hc_function_name_bare(name);
    g_autofree char *scoped = g_strconcat(is_script ? "." : "::", typed, NULL);

    if (g_str_equal(bare, typed))
        return BUT_ARGUMENTS;
    if (g_str_has_suffix(bare, scoped) || g_str_has_suffix(name, scoped))
        return BUT_SCOPE;
    return strstr(name, typed) || strstr(bare, typed) ? PART : NONE;
}

/* The fewest edits that make `typed` a part of `name`, whatever the case. */
static size_t edits_between(const char *name, const char *typed)
{
    size_t length = strnlen(typed, MOST_COMPARED_BYTES);
    size_t edits[MOST_COMPARED_BYTES + 1];
    size_t fewest = length;

    for (size_t i = 0; i <= length; i++)
        edits[i] = i;
    for (size_t at = 0; at < MOST_COMPARED_BYTES && name[at]; at++) {
        size_t diagonal = 0;

        for (size_t i = 1; i <= length; i++) {
            size_t changed =
                diagonal + (g_ascii_tolower(name[at]) != g_ascii_tolower(typed[i - 1]));
            size_t skipped = MIN(edits[i], edits[i - 1]) + 1;

            diagonal = edits[i];
            edits[i] = MIN(changed, skipped);
        }
        fewest = MIN(fewest, edits[length]);
    }
    return fewest;
}

static GHashTable *near_misses(GHashTable *names, const char *typed)
{
    g_autoptr(GList) all = g_hash_table_get_keys(names);
    GHashTable *nearest = g_hash_table_new(NULL, NULL);
    size_t length = strnlen(typed, MOST_COMPARED_BYTES);
    size_t fewest = length < SHORTEST_MISSPELT ? 0 : (length + 1) / 3;

    for (const GList *name = all; name; name = name->next) {
        size_t edits = edits_between(name->data, typed);

        if (edits < fewest)
            g_hash_table_remove_all(nearest);
        if (edits <= fewest)
            g_hash_table_add(nearest, name->data);
        fewest = MIN(fewest, edits);
    }
    return nearest;
}

static int shortest_first(const void *left, const void *right)
{
    if (strlen(left) != strlen(right))
        return strlen(left) < strlen(right) ? -1 : 1;
    return strcmp(left, right);
}

char *hc_names_list(GHashTable *names)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(names), shortest_first);
    GString *list = g_string_new(NULL);
    guint listed = 0;

    for (const GList *name = sorted; name && listed < MOST_LISTED; name = name->next) {
        g_autofree char *harmless = hc_text_harmless(name->data);
        g_autofree char *shortened = hc_text_shorten(harmless, WIDEST_LISTED);

        g_string_append_printf(list, "%s'%s'", listed++ ? ", " : "", shortened);
    }
    if (listed < g_hash_table_size(names))
        g_string_append_printf(list, " and %u more", g_hash_table_size(names) - listed);
    return g_string_free(list, FALSE);
}

/* NULL if none is as close as `closest`. */
static GHashTable *closest_matches(GHashTable *names, const char *typed, enum match closest)
{
    g_autoptr(GList) all = g_hash_table_get_keys(names);
    g_autoptr(GHashTable) matches = g_hash_table_new(NULL, NULL);

    for (const GList *name = all; name; name = name->next) {
        enum match match =
            match_of(name->data, g_hash_table_lookup(names, name->data) == &script_mark, typed);

        if (match < closest)
            g_hash_table_remove_all(matches);
        if (match <= closest)
            g_hash_table_add(matches, name->data);
        closest = MIN(closest, match);
    }
    return g_hash_table_size(matches) > 0 ? g_steal_pointer(&matches) : NULL;
}

GHashTable *hc_names_match(GHashTable *names, const char *kind, const char *typed, GError **error)
{
    /* A name may be pasted from source or a debugger, with spaces around it or its parameters. */
    g_autofree char *tidy = g_strstrip(hc_function_name_without_parameters(typed));
    GHashTable *matches = closest_matches(names, typed, BUT_SCOPE);

    if (!matches)
        matches = closest_matches(names, tidy, BUT_SCOPE) ?: closest_matches(names, typed, PART);
    if (matches)
        return matches;

    g_autoptr(GHashTable) near = near_misses(names, typed);
    bool lists_all = g_hash_table_size(near) == 0 && g_hash_table_size(names) <= MOST_LISTED;
    g_autofree char *list = hc_names_list(lists_all ? names : near);
    const char *lead = lists_all ? "; there is only " : "; the nearest: ";

    g_set_error(error, HC_VIEW_ERROR, 0, "no sampled %s matches '%s'%s%s", kind, typed,
                *list ? lead : "; a log holds only what some sample caught", list);
    return NULL;
}

static GHashTable *sampled_functions(const struct hc_profile *profile)
{
    GHashTable *names = g_hash_table_new(NULL, NULL);
    g_autofree struct hc_weight *below = hc_tally_below(profile);
    g_autofree bool *seen_site = g_new0(bool, profile->catalog->sites->len);

    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        if (hc_weight_is_zero(below[i]))
            continue;
        if (node->object->is_script)
            g_hash_table_insert(names, (char *)node->object->name, (void *)&script_mark);
        else
            g_hash_table_add(names, (char *)node->object->name);
        for (const struct hc_site *site = node->site; site && !seen_site[site->index];
             site = site->outer) {
            seen_site[site->index] = true;
            if (*site->inlined)
                g_hash_table_add(names, (char *)site->inlined);
        }
    }
    return names;
}

GHashTable *hc_names_match_functions(const struct hc_profile *profile, const char *typed,
                                     GError **error)
{
    g_autoptr(GHashTable) names = sampled_functions(profile);
    g_autoptr(GError) failure = NULL;
    GHashTable *matches = hc_names_match(names, "function", typed, &failure);

    if (!matches)
        g_set_error(error, HC_VIEW_ERROR, 0, "%s%s", failure->message,
                    profile->catalog->has_scripts ? "; only --stacks mixed has every function"
                                                  : "");
    return matches;
}

GHashTable *hc_names_match_one_function(const struct hc_profile *profile, const char *typed,
                                        GError **error)
{
    g_autoptr(GHashTable) matches = hc_names_match_functions(profile, typed, error);

    if (!matches)
        return NULL;

    g_autoptr(GList) all = g_hash_table_get_keys(matches);
    g_autoptr(GHashTable) bare = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const GList *name = all; name; name = name->next)
        g_hash_table_add(bare, hc_function_name_bare(name->data));
    if (g_hash_table_size(bare) == 1)
        return g_steal_pointer(&matches);

    g_autofree char *list = hc_names_list(bare);
    g_set_error(error, HC_VIEW_ERROR, 0, "'%s' matches %u functions; name one of them: %s", typed,
                g_hash_table_size(bare), list);
    return NULL;
}

bool *hc_names_find_in_sites(const struct hc_profile *profile, GHashTable *names)
{
    bool *found = g_new0(bool, profile->catalog->sites->len + 1);

    for (guint i = 0; i < profile->catalog->sites->len; i++) {
        const struct hc_site *site = profile->catalog->sites->pdata[i];

        found[i] = (*site->inlined && g_hash_table_contains(names, site->inlined)) ||
                   (site->outer && found[site->outer->index]);
    }
    return found;
}

bool hc_names_are_inlined(const struct hc_profile *profile, GHashTable *names)
{
    g_autofree struct hc_weight *below = hc_tally_below(profile);
    g_autofree bool *holds_name = hc_names_find_in_sites(profile, names);

    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        if (node->site && holds_name[node->site->index] && !hc_weight_is_zero(below[i]))
            return true;
    }
    return false;
}
