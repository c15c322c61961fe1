#include "stacks/python/python.h"

const char *python_value(const char *expression)
{
    struct outcome asked =
        shell(PYTHON " -c 'import sys, sysconfig; print(%s, end=\"\")'", expression);

    ck_assert_msg(asked.status == 0, "%s", asked.err);
    return asked.out;
}

int python_minor_version(void)
{
    return (int)g_ascii_strtoll(python_value("sys.version_info[1]"), NULL, 10);
}

const char *profile_command(const char *options, const char *command)
{
    struct outcome run = shell("\"$HOTCHARGE\" run --jitlog log %s -- %s > out", options, command);

    ck_assert_msg(run.status == 0, "status %d: %.2000s", run.status, run.err);

    struct outcome exported = shell("\"$HOTCHARGE\" export --format folded log");
    ck_assert_msg(exported.status == 0, "%.2000s", exported.err);
    return exported.out;
}

const char *profile_case(const char *options, const char *name)
{
    g_autofree char *command = g_strconcat(PYTHON " " TARGETS "/cases.py ", name, NULL);

    return profile_command(options, command);
}

static double count_samples(const char *folded, const char *first, const char *second)
{
    g_autoptr(GRegex) one = g_regex_new(first, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) other = g_regex_new(second, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(folded, "\n", -1);
    double samples = 0;

    for (char **line = lines; *line && **line; line++) {
        const char *count = strrchr(*line, ' ');
        g_autofree char *stack = g_strdup_printf(";%.*s;", (int)(count - *line), *line);

        if (g_regex_match(one, stack, 0, NULL) && g_regex_match(other, stack, 0, NULL))
            samples += g_ascii_strtod(count, NULL);
    }
    return samples;
}

double samples_matching(const char *folded, const char *pattern)
{
    return count_samples(folded, pattern, "");
}

void assert_share(const char *folded, const char *whole, const char *part, double share)
{
    double all = samples_matching(folded, whole);
    double some = count_samples(folded, whole, part);

    ck_assert_msg(all >= 10 && some >= share * all, "%g of %g samples in %s match %s", some, all,
                  whole, part);
}
