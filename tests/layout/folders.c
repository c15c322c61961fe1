#include "layout/folders.h"

GStrv words_from(const char *command)
{
    struct outcome ran = shell("%s", command);
    g_autofree char *text = g_strstrip(g_strdup(ran.out));

    ck_assert_msg(ran.status == 0, "%.500s: %.2000s", command, ran.err);
    return g_regex_split_simple("\\s+", text, 0, 0);
}

static GStrv folders_in_rows_ending(const char *ending)
{
    g_autofree char *command =
        g_strdup_printf("sed -n '/^| Folder in/,/^$/s/^| `\\([a-z_\\/]*\\)` .*%s$/\\1/p' "
                        "\"$SOURCE_DIR/docs/architecture.md\"",
                        ending);

    return words_from(command);
}

GStrv all_folders(void)
{
    return folders_in_rows_ending("|");
}

GStrv signal_safe_folders(void)
{
    return folders_in_rows_ending("| yes |");
}

void copy_sources(void)
{
    ck_assert_int_eq(shell("cp -R --no-preserve=mode \"$SOURCE_DIR/src\" .").status, 0);
}
