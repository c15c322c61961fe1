#include "views/display/function_name.h"

#include "views/display/text.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* How many bytes at `at` belong together: the brackets in `operator<<` and `->` open nothing. */
static size_t token_length(const char *at)
{
    if (strncmp(at, "operator()", strlen("operator()")) == 0)
        return strlen("operator()");
    if (strncmp(at, "operator", strlen("operator")) == 0)
        return strlen("operator") + strspn(at + strlen("operator"), "<>=-");
    return strncmp(at, "->", 2) == 0 ? 2 : 1;
}

/* Empties or drops the brackets that follow a word, and keeps such as Rust's `<T as Trait>::f`. */
static char *without_arguments(const char *name, char open, char close, bool keeps_brackets)
{
    GString *kept = g_string_new(NULL);
    const char *arguments = NULL;
    int depth = 0;

    for (const char *at = name; *at; at += token_length(at)) {
        if (*at == open && (depth > 0 || (at > name && !strchr(": <.", at[-1]))) && depth++ == 0)
            arguments = at + 1;
        if (depth == 0) {
            g_string_append_len(kept, at, (gssize)token_length(at));
        } else if (*at == close && --depth == 0 && keeps_brackets) {
            int shown = at - arguments <= HC_ELLIPSIS_WIDTH ? (int)(at - arguments) : 0;

            g_string_append_printf(kept, "%c%.*s%s%c", open, shown, arguments,
                                   arguments + shown == at ? "" : HC_ELLIPSIS, close);
        }
    }
    if (depth > 0)
        g_string_assign(kept, name);
    return g_string_free(kept, FALSE);
}

char *hc_function_name_without_parameters(const char *name)
{
    return without_arguments(name, '(', ')', false);
}

char *hc_function_name_bare(const char *name)
{
    g_autofree char *no_templates = without_arguments(name, '<', '>', false);

    return hc_function_name_without_parameters(no_templates);
}

char *hc_function_name_shorten(const char *name, int width)
{
    if (hc_text_width(name) <= width)
        return g_strdup(name);

    g_autofree char *no_templates = without_arguments(name, '<', '>', true);
    if (hc_text_width(no_templates) <= width)
        return g_steal_pointer(&no_templates);

    g_autofree char *no_parameters = without_arguments(no_templates, '(', ')', true);
    return hc_text_shorten(no_parameters, width);
}
