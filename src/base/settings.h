/* settings.h - the one table of settings, behind hotcharge_set(), HOTCHARGE_NAME and --name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum hc_setting_id {
    HC_WATERMARK,
    HC_HALFLIFE,
    HC_PARENT2,
    HC_CONFIDENCE,
    HC_BUDGET,
    HC_FRAMES,
    HC_UNIT,
    HC_TOTAL,
    HC_HZ,
    HC_TOP,
    HC_ROTATE,
    HC_KEEP,
    HC_DURATION,
    HC_PAUSED,
    HC_WAITS,
    HC_COST,
    HC_HORIZON,
    HC_NUMERIC_SETTINGS, /* those before this are numbers; those after it are paths */
    HC_REPORT = HC_NUMERIC_SETTINGS,
    HC_JITLOG,
    HC_WARM_START,
    HC_SETTINGS,
};

/* The setting `waits` under `run` and `attach`. */
enum { HC_USUAL_WAITS = 50 };

/* A number that is followed by `name` is worth `times` / `per` of itself. */
struct hc_unit {
    const char *name;
    double times;
    double per;
};

extern const struct hc_unit hc_seconds_units[];

struct hc_setting {
    const char *name;
    const char *variable; /* NULL for a setting that only the API has */
    const char *help;
    const char *range; /* completes "must be ..." */
    double initial;
    double least;
    double most;
    bool above_least; /* `least` itself is refused */
    bool zero_is_off; /* 0 is accepted too, though below `least` */
    bool whole;
    bool is_switch;              /* no or yes, and its flag alone says yes */
    bool is_fixed;               /* for the whole run, once it has begun */
    const char *const *words;    /* NULL, or NULL-ended names for the values 0, 1, ... */
    const struct hc_unit *units; /* that may follow a typed number, or NULL */
};

extern const struct hc_setting hc_settings[HC_SETTINGS];

/* Returns the setting's id, or -1. */
int hc_setting_find(const char *name);

void hc_settings_fill_with_defaults(double values[HC_NUMERIC_SETTINGS]);

/* The default under `run` and `attach`, which differs from a bare preload's for `waits`. */
double hc_setting_default_of_commands(enum hc_setting_id id);

bool hc_setting_accepts(enum hc_setting_id id, double value);

/* Settings that are in range, but do not go together. */
enum hc_mismatch { HC_EVIDENCE_OUT_OF_REACH, HC_BUDGET_BELOW_A_SAMPLE, HC_MISMATCHES };

/* Returns the warning's text if these values call for it, or NULL. */
const char *hc_settings_warning_of(enum hc_mismatch kind, const double values[HC_NUMERIC_SETTINGS]);

/* The first that they call for, or NULL. */
const char *hc_settings_warning(const double values[HC_NUMERIC_SETTINGS]);
