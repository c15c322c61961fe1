#include "views/html/html.h"

#include "views/display/text.h"

#include <glib.h>
#include <string.h>

HC_EMBED(hc_html_skeleton, HC_PAGE_FILE("common/skeleton.html"));
HC_EMBED(hc_html_style, HC_PAGE_FILE("common/common.css"));
HC_EMBED(hc_html_script, HC_PAGE_FILE("common/widgets.js") HC_PAGE_FILE("common/labels.js")
                             HC_PAGE_FILE("common/graph.js") HC_PAGE_FILE("common/bar.js")
                                 HC_PAGE_FILE("common/search.js") HC_PAGE_FILE("common/keys.js")
                                     HC_PAGE_FILE("common/address.js"));

/* Only a "<" can end a script element or open a comment in it, and JSON has another spelling. */
static int print_json(const char *text, size_t length, void *stream)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(text[i], stream);
    }
    return 0;
}

/* Prints the HTML from `at` up to `marker`, and returns what follows that. */
static const char *print_up_to(const char *at, const char *marker, FILE *stream)
{
    const char *found = strstr(at, marker);

    fwrite(at, 1, found - at, stream);
    return found + strlen(marker);
}

void hc_html_print(const struct hc_html_page *page, const json_t *data, FILE *stream)
{
    const char *html = print_up_to(hc_html_skeleton, "@STYLE@", stream);

    fputs(hc_html_style, stream);
    fputs(page->style, stream);
    html = print_up_to(html, "@BODY@", stream);
    fputs(page->body, stream);
    html = print_up_to(html, "@DATA@", stream);
    json_dump_callback(data, print_json, stream,
                       JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    html = print_up_to(html, "@SCRIPT@", stream);
    fputs(hc_html_script, stream);
    fputs(page->script, stream);
    fputs(html, stream);
}

json_t *hc_html_text(const char *bytes)
{
    g_autofree char *harmless = hc_text_harmless(bytes);

    return json_string(harmless);
}
