/* values.h - numbers in flags, as people type them. */
#pragma once

#include <glib.h>

/* "5" or "5%" gives 5. NAN if it is anything else. */
double hc_percent_in(const char *text);

/* "1.5", "1.5s", "200ms" or "2min". NAN if it is no time, or is negative or over 30 years. */
double hc_seconds_in(const char *text);

/* A whole number within the bounds, or else a usage error. */
guint64 hc_count_from_flag(const char *command, const char *flag, const char *text, guint64 least,
                           guint64 most);
