#include "base/settings.h"

#include <float.h>
#include <string.h>

const struct hc_unit hc_seconds_units[] = {
    {"us", 1, 1e6},
    {"ms", 1, 1e3},
    {"s", 1, 1},
    {"sec", 1, 1},
    {"secs", 1, 1},
    {"second", 1, 1},
    {"seconds", 1, 1},
    {"m", 60, 1},
    {"min", 60, 1},
    {"mins", 60, 1},
    {"minute", 60, 1},
    {"minutes", 60, 1},
    {"h", 3600, 1},
    {"hour", 3600, 1},
    {"hours", 3600, 1},
    {"d", 86400, 1},
    {"day", 86400, 1},
    {"days", 86400, 1},
    {0},
};
static const struct hc_unit milliseconds_units[] = {
    {"us", 1, 1e3}, {"ms", 1, 1}, {"s", 1e3, 1}, {0}};
static const struct hc_unit share_units[] = {{"%", 1, 100}, {0}};
static const struct hc_unit rate_units[] = {{"Hz", 1, 1}, {"kHz", 1e3, 1}, {0}};

const struct hc_setting hc_settings[HC_SETTINGS] = {
    [HC_WATERMARK] = {"watermark", "HOTCHARGE_WATERMARK", "heat above which a function fires",
                      "a number above 0 and at most 1", .initial = 0.09, .most = 1,
                      .above_least = true, .units = share_units},
    [HC_HALFLIFE] = {"halflife", "HOTCHARGE_HALFLIFE",
                     "CPU seconds in which a charge halves; 0 for no decay",
                     "a number of seconds, 0 or more", .initial = 0.5, .most = DBL_MAX,
                     .units = hc_seconds_units},
    [HC_PARENT2] = {"parent2", "HOTCHARGE_PARENT2",
                    "a caller gets half this, times its callee's charge", "a number from 0 to 2",
                    .initial = 0.5, .most = 2},
    [HC_CONFIDENCE] = {"confidence", "HOTCHARGE_CONFIDENCE",
                       "standard errors by which heat must pass the watermark",
                       "a number from 0 to 10", .initial = 3, .most = 10},
    [HC_BUDGET] = {.name = "budget",
                   .variable = "HOTCHARGE_BUDGET",
                   .help = "self time after which any function fires; 0 for never",
                   .range = "a number of milliseconds, 0 or more",
                   .most = DBL_MAX,
                   .units = milliseconds_units},
    [HC_FRAMES] = {.name = "frames",
                   .variable = "HOTCHARGE_FRAMES",
                   .help = "charge native, VM (guest) or Python (script) functions",
                   .range = "native (0), guest (1) or script (2)",
                   .most = 2,
                   .whole = true,
                   .words = (const char *const[]){"native", "guest", "script", NULL}},
    [HC_UNIT] = {"unit", NULL, "charge for one millisecond of CPU time", "a number above 0",
                 .initial = 1, .most = DBL_MAX, .above_least = true},
    [HC_TOTAL] = {"total", NULL, "sum of all charges", "a number, 0 or more", .most = DBL_MAX},
    [HC_HZ] = {"hz", "HOTCHARGE_HZ", "samples a CPU second", "a number from 1 to 10000",
               .initial = 250, .least = 1, .most = 10000, .units = rate_units},
    [HC_TOP] = {"top", "HOTCHARGE_TOP", "rows in the report; 0 for no report",
                "a whole number from 0 to 1000000000", .initial = 10, .most = 1e9, .whole = true},
    [HC_ROTATE] = {"rotate", "HOTCHARGE_ROTATE",
                   "seconds after which a new log starts; 0 for never",
                   "0, or a number of seconds from 0.01 to 1000000000", .least = 0.01, .most = 1e9,
                   .zero_is_off = true, .is_fixed = true, .units = hc_seconds_units},
    [HC_KEEP] = {"keep", "HOTCHARGE_KEEP", "how many of a run's rotated logs to keep; 0 for all",
                 "a whole number from 0 to 1000000", .most = 1e6, .whole = true, .is_fixed = true},
    [HC_DURATION] = {"duration", "HOTCHARGE_DURATION",
                     "seconds until the profile ends and reports; 0 for never",
                     "0, or a number of seconds from 0.01 to 1000000000", .least = 0.01,
                     .most = 1e9, .zero_is_off = true, .is_fixed = true, .units = hc_seconds_units},
    [HC_PAUSED] = {.name = "paused",
                   .variable = "HOTCHARGE_PAUSED",
                   .help = "take no samples until `hotcharge ctl PID resume`",
                   .range = "no (0) or yes (1)",
                   .most = 1,
                   .whole = true,
                   .is_switch = true,
                   .words = (const char *const[]){"no", "yes", NULL}},
    [HC_COST] = {.name = "cost",
                 .variable = "HOTCHARGE_COST",
                 .help = "milliseconds that a compile takes; 0 to use the watermark",
                 .range = "a number of milliseconds, 0 or more",
                 .most = DBL_MAX,
                 .units = milliseconds_units},
    [HC_HORIZON] = {"horizon", "HOTCHARGE_HORIZON",
                    "CPU seconds in which a compile must repay its cost",
                    "a number of seconds from 0 to 1000000000", .initial = 2, .most = 1e9,
                    .units = hc_seconds_units},
    [HC_WAITS] = {"waits", "HOTCHARGE_WAITS", "looks a second at waiting threads",
                  "0, or a number from 1 to 1000", .least = 1, .most = 1000, .zero_is_off = true,
                  .is_fixed = true, .units = rate_units},
    [HC_REPORT] = {"report", "HOTCHARGE_REPORT", "file for the report; %p is the pid",
                   .range = "a path"},
    [HC_JITLOG] = {"jitlog", "HOTCHARGE_JITLOG", "file for the log; %p is the pid, and %t the time",
                   .range = "a path"},
    [HC_WARM_START] = {"warm", "HOTCHARGE_WARM",
                       "an earlier log or list; what paid off there fires at once",
                       .range = "a path"},
};

int hc_setting_find(const char *name)
{
    for (int id = 0; id < HC_SETTINGS; id++)
        if (strcmp(name, hc_settings[id].name) == 0)
            return id;
    return -1;
}

void hc_settings_fill_with_defaults(double values[HC_NUMERIC_SETTINGS])
{
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        values[id] = hc_settings[id].initial;
}

double hc_setting_default_of_commands(enum hc_setting_id id)
{
    return id == HC_WAITS ? HC_USUAL_WAITS : hc_settings[id].initial;
}

bool hc_setting_accepts(enum hc_setting_id id, double value)
{
    if (id >= HC_NUMERIC_SETTINGS)
        return false;

    const struct hc_setting *setting = &hc_settings[id];
    bool high_enough = setting->above_least ? value > setting->least : value >= setting->least;
    return (high_enough || (setting->zero_is_off && value == 0)) && value <= setting->most &&
           (!setting->whole || value == (double)(long)value);
}

const char *hc_settings_warning_of(enum hc_mismatch kind, const double values[HC_NUMERIC_SETTINGS])
{
    /* Decay caps the evidence at 2 * halflife * hz / ln 2 samples, and a trigger needs 16. */
    const double least_samples_a_halflife = 5.6;

    if (kind == HC_BUDGET_BELOW_A_SAMPLE && values[HC_BUDGET] > 0 &&
        values[HC_BUDGET] * values[HC_HZ] < 1000)
        return "budget is less than one sample (1000 / hz milliseconds), so all code fires at its "
               "first sample; raise budget or hz";
    if (kind == HC_EVIDENCE_OUT_OF_REACH && values[HC_COST] == 0 && values[HC_CONFIDENCE] > 0 &&
        values[HC_HALFLIFE] > 0 && values[HC_HALFLIFE] * values[HC_HZ] < least_samples_a_halflife)
        return "no sample can fire a trigger while halflife * hz is under 5.6; raise either, or "
               "set confidence to 0";
    return NULL;
}

const char *hc_settings_warning(const double values[HC_NUMERIC_SETTINGS])
{
    const char *warning = NULL;

    for (int kind = 0; kind < HC_MISMATCHES && !warning; kind++)
        warning = hc_settings_warning_of(kind, values);
    return warning;
}
