#include "display/text.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static const char ELLIPSIS[] = "...";
enum { ELLIPSIS_WIDTH = sizeof ELLIPSIS - 1 };

static bool is_harmless(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);

    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *hc_text_harmless(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    GString *text = g_string_new(NULL);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);

        if (is_harmless(character))
            g_string_append_unichar(text, character);
        else
            g_string_append_printf(text, character <= 0xff ? "\\x%02x" : "\\u%04x", character);
    }
    return g_string_free(text, FALSE);
}

static int width_at(const char *at)
{
    gunichar character = g_utf8_get_char(at);

    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

int hc_text_width(const char *text)
{
    int width = 0;

    for (; *text; text = g_utf8_next_char(text))
        width += width_at(text);
    return width;
}

char *hc_text_shorten(const char *text, int width)
{
    int tail_width = hc_text_width(text);

    if (tail_width <= width)
        return g_strdup(text);
    if (width <= ELLIPSIS_WIDTH)
        return g_strndup(ELLIPSIS, MAX(width, 0));

    /* The end of a name or a path says more than its start, so it gets two thirds. */
    int room = width - ELLIPSIS_WIDTH;
    const char *head_end = text;
    const char *tail = text;

    for (int left = room / 3; width_at(head_end) <= left; head_end = g_utf8_next_char(head_end)) {
        left -= width_at(head_end);
        room -= width_at(head_end);
    }
    for (; *tail && (tail_width > room || width_at(tail) == 0); tail = g_utf8_next_char(tail))
        tail_width -= width_at(tail);
    return g_strdup_printf("%.*s%s%s", (int)(head_end - text), text, ELLIPSIS, tail);
}

char *hc_text_shorten_end(const char *text, int width)
{
    if (hc_text_width(text) <= width || width <= ELLIPSIS_WIDTH)
        return hc_text_shorten(text, width);

    const char *end = text;
    for (int left = width - ELLIPSIS_WIDTH; width_at(end) <= left; end = g_utf8_next_char(end))
        left -= width_at(end);
    return g_strdup_printf("%.*s%s", (int)(end - text), text, ELLIPSIS);
}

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
        if (*at == open && (depth > 0 || (at > name && !strchr(": <", at[-1]))) && depth++ == 0)
            arguments = at + 1;
        if (depth == 0) {
            g_string_append_len(kept, at, (gssize)token_length(at));
        } else if (*at == close && --depth == 0 && keeps_brackets) {
            int shown = at - arguments <= ELLIPSIS_WIDTH ? (int)(at - arguments) : 0;

            g_string_append_printf(kept, "%c%.*s%s%c", open, shown, arguments,
                                   arguments + shown == at ? "" : ELLIPSIS, close);
        }
    }
    if (depth > 0)
        g_string_assign(kept, name);
    return g_string_free(kept, FALSE);
}

char *hc_text_without_parameters(const char *name)
{
    return without_arguments(name, '(', ')', false);
}

char *hc_text_bare_name(const char *name)
{
    g_autofree char *no_templates = without_arguments(name, '<', '>', false);

    return hc_text_without_parameters(no_templates);
}

char *hc_text_shorten_name(const char *name, int width)
{
    if (hc_text_width(name) <= width)
        return g_strdup(name);

    g_autofree char *no_templates = without_arguments(name, '<', '>', true);
    if (hc_text_width(no_templates) <= width)
        return g_steal_pointer(&no_templates);

    g_autofree char *no_parameters = without_arguments(no_templates, '(', ')', true);
    return hc_text_shorten(no_parameters, width);
}
