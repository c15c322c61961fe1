#include "cli/values.h"

#include "cli/failure.h"
#include "common/setting_text.h"

#include <math.h>

static const double MOST_SECONDS = 1e9;

double hc_percent_in(const char *text)
{
    static const struct hc_unit units[] = {{"%", 1, 1}, {0}};
    double percent = 0;

    return hc_read_quantity(text, units, &percent) && isfinite(percent) ? percent : NAN;
}

double hc_seconds_in(const char *text)
{
    double seconds = 0;

    return hc_read_quantity(text, hc_seconds_units, &seconds) && seconds >= 0 &&
                   seconds <= MOST_SECONDS
               ? seconds
               : NAN;
}

static bool read_count(const char *text, guint64 least, guint64 most, guint64 *count)
{
    g_autofree char *digits = g_strstrip(g_strdup(text));

    return g_ascii_string_to_unsigned(digits, 10, least, most, count, NULL);
}

pid_t hc_pid_in(const char *text)
{
    guint64 pid = 0;

    return read_count(text, 1, G_MAXINT, &pid) ? (pid_t)pid : 0;
}

guint64 hc_count_from_flag(const char *command, const char *flag, const char *text, guint64 least,
                           guint64 most)
{
    guint64 count = 0;

    if (!read_count(text, least, most, &count))
        hc_usage_error(command,
                       "--%s needs a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
                       ", not '%s'",
                       flag, least, most, text);
    return count;
}

pid_t hc_pid_from_operands(const char *command, char *const *operands)
{
    if (!operands[0] || operands[1])
        hc_usage_error(command, "%s needs one process id", command);

    pid_t pid = hc_pid_in(operands[0]);
    if (!pid)
        hc_usage_error(command, "%s needs a process id, not '%s'", command, operands[0]);
    return pid;
}

void hc_check_folder_flag(const char *command, const char *flag, const char *folder)
{
    if (folder && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        hc_usage_error(command, "--%s needs a folder, and '%s' is not one", flag, folder);
}

int hc_word_from_flag(const char *command, const char *flag, const char *text,
                      const char *const *words, int count)
{
    g_autofree char *word = g_strstrip(g_strdup(text));
    g_autoptr(GString) choices = g_string_new(words[0]);

    for (int i = 0; i < count; i++)
        if (g_ascii_strcasecmp(word, words[i]) == 0)
            return i;
    for (int i = 1; i < count; i++)
        g_string_append_printf(choices, "%s%s", i + 1 < count ? ", " : " or ", words[i]);
    hc_usage_error(command, "--%s needs %s, not '%s'", flag, choices->str, text);
}

double hc_setting_from_flag(const char *command, enum hc_setting_id id, const char *text)
{
    char message[256];
    double value = 0;

    if (!hc_setting_parse(id, text, &value, message, sizeof message))
        hc_usage_error(command, "%s", message);
    return value;
}
