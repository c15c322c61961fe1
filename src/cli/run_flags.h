/* run_flags.h - the settings and outputs that `run` and `attach` take from flags and variables. */
#pragma once

#include "cli/options.h"
#include "collector/collection.h"

struct hc_run_flags {
    struct hc_setting_flags settings;
    char *log_path; /* empty for no log */
    char *report_path;
};

/* Once `settings` has been parsed. Exits after a usage error. */
void hc_run_flags_settle(struct hc_run_flags *flags, const char *command);
void hc_run_flags_clear(struct hc_run_flags *flags);

/* Takes the variable out of the environment. The caller frees the result. */
char *hc_take_path(const struct hc_setting_flags *settings, enum hc_setting_id id,
                   const char *fallback);

/* For a job that has its `first_pid`. Returns false after saying why. */
bool hc_run_flags_open_outputs(const struct hc_run_flags *flags, struct hc_collection *job);
