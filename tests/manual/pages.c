#include "manual/pages.h"

const char *page(const char *path)
{
    struct outcome file = shell("cat \"$SOURCE_DIR\"/%s", path);

    ck_assert_msg(file.status == 0, "%s", file.err);
    return file.out;
}

GStrv matches(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;

    ck_assert_msg(g_regex_match(regex, text, 0, &match), "no %s in: %.1000s", pattern, text);
    do {
        g_autofree char *group = g_match_info_fetch(match, 1);

        g_strv_builder_add(found, group);
    } while (g_match_info_next(match, NULL));
    return g_strv_builder_end(found);
}

char *first_match(const char *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *pattern = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_auto(GStrv) found = matches(pattern, text);
    return g_strdup(found[0]);
}
