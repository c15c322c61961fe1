#include "cli/values.h"

#include "cli/options.h"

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

guint64 hc_count_from_flag(const char *command, const char *flag, const char *text, guint64 least,
                           guint64 most)
{
    g_autofree char *digits = g_strstrip(g_strdup(text));
    guint64 count = 0;

    if (!g_ascii_string_to_unsigned(digits, 10, least, most, &count, NULL))
        hc_usage_error(command,
                       "--%s needs a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
                       ", not '%s'",
                       flag, least, most, text);
    return count;
}
