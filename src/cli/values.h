/* values.h - numbers and words in flags, as people type them. */
#pragma once

#include "base/settings.h"

#include <glib.h>
#include <sys/types.h>

/* "5" or "5%" gives 5. NAN if it is anything else. */
double hc_percent_in(const char *text);

/* "1.5", "1.5s", "200ms" or "2min". NAN if it is no time, or is negative or over 30 years. */
double hc_seconds_in(const char *text);

/* 0 if it is no process id. */
pid_t hc_pid_in(const char *text);

/* The rest exit with a usage error that says what the flag takes. */
guint64 hc_count_from_flag(const char *command, const char *flag, const char *text, guint64 least,
                           guint64 most);
double hc_setting_from_flag(const char *command, enum hc_setting_id id, const char *text);
pid_t hc_pid_from_operands(const char *command, char *const *operands);

/* `folder` is NULL if the flag was not given. */
void hc_check_folder_flag(const char *command, const char *flag, const char *folder);

/* The index of `text` among `words`, whatever its case. */
int hc_word_from_flag(const char *command, const char *flag, const char *text,
                      const char *const *words, int count);
