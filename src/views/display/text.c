#include "views/display/text.h"

#include <glib.h>
#include <stdbool.h>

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
    if (width <= HC_ELLIPSIS_WIDTH)
        return g_strndup(HC_ELLIPSIS, MAX(width, 0));

    /* The end of a name or a path says more than its start, so it gets two thirds. */
    int room = width - HC_ELLIPSIS_WIDTH;
    const char *head_end = text;
    const char *tail = text;

    for (int left = room / 3; width_at(head_end) <= left; head_end = g_utf8_next_char(head_end)) {
        left -= width_at(head_end);
        room -= width_at(head_end);
    }
    for (; *tail && (tail_width > room || width_at(tail) == 0); tail = g_utf8_next_char(tail))
        tail_width -= width_at(tail);
    return g_strdup_printf("%.*s%s%s", (int)(head_end - text), text, HC_ELLIPSIS, tail);
}

char *hc_text_shorten_end(const char *text, int width)
{
    if (hc_text_width(text) <= width || width <= HC_ELLIPSIS_WIDTH)
        return hc_text_shorten(text, width);

    const char *end = text;
    for (int left = width - HC_ELLIPSIS_WIDTH; width_at(end) <= left; end = g_utf8_next_char(end))
        left -= width_at(end);
    return g_strdup_printf("%.*s%s", (int)(end - text), text, HC_ELLIPSIS);
}
