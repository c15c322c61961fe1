/* html.h - prints a page that is one file: its style, script and data are all inside. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* Defines `symbol` as a string that holds the given files, each as HC_PAGE_FILE("name"). */
#define HC_EMBED(symbol, files)                                                                    \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol ":\n" files  \
            ".byte 0\n.popsection");                                                               \
    extern const char symbol[] /* NOLINT(bugprone-macro-parentheses): it is being declared */
#define HC_PAGE_FILE(name) ".incbin \"" HC_PAGE_FOLDER "/" name "\"\n"

/* What one kind of page adds to the files in page/common, which every page has. */
struct hc_html_page {
    const char *body;
    const char *style;
    const char *script;
};

/* The script gets `data` from pageData(). */
void hc_html_print(const struct hc_html_page *page, const json_t *data, FILE *stream);

/* A target's text, as it is to be shown. */
json_t *hc_html_text(const char *bytes);
