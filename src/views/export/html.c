#include "views/export/html.h"

#include <string.h>

#define FILE_TEXT(name) ".incbin \"" HC_PAGE_FOLDER "/" name "\"\n"

/* Defines `symbol` as a string that holds the given files. */
#define EMBED(symbol, files)                                                                       \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol ":\n" files  \
            ".byte 0\n.popsection");                                                               \
    extern const char symbol[] /* NOLINT(bugprone-macro-parentheses): it is being declared */

EMBED(hc_html_skeleton, FILE_TEXT("page.html"));
EMBED(hc_html_style, FILE_TEXT("page.css"));
EMBED(hc_html_script, FILE_TEXT("model.js") FILE_TEXT("widgets.js") FILE_TEXT("graph.js")
                          FILE_TEXT("timeline.js") FILE_TEXT("main.js"));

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

void hc_html_print(const json_t *data, FILE *stream)
{
    const char *html = print_up_to(hc_html_skeleton, "@STYLE@", stream);

    fputs(hc_html_style, stream);
    html = print_up_to(html, "@DATA@", stream);
    json_dump_callback(data, print_json, stream,
                       JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    html = print_up_to(html, "@SCRIPT@", stream);
    fputs(hc_html_script, stream);
    fputs(html, stream);
}
