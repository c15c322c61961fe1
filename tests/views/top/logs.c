#include "views/top/logs.h"

struct known_log open_log_for_top(const char *path)
{
    struct known_log log = known_log_open(path, known_empty_profile());

    hc_window_set(&log.profile->sum, 0, HC_PARENT2, 0);
    return log;
}

static void fire(struct hc_profile *profile, const char *name)
{
    struct hc_trigger trigger = {.time_ns = profile->sum.wall_ns + 100000000,
                                 .object = known_object(profile, name),
                                 .share = 0.25};

    g_array_append_val(profile->sum.triggers, trigger);
}

void write_phases(const char *path, const char *early, const char *late)
{
    struct known_log log = open_log_for_top(path);
    g_autofree char *direct = g_strconcat("main|", early, NULL);
    g_autofree char *left = g_strconcat("main|left|", late, "|", late, NULL);
    g_autofree char *right = g_strconcat("main|right|", late, NULL);

    fire(log.profile, early);
    for (int flush = 0; flush < 10; flush++) {
        known_samples(log.profile, direct, 50, HC_STACK_WHOLE);
        known_log_flush(&log);
    }
    fire(log.profile, late);
    for (int flush = 0; flush < 5; flush++) {
        known_samples(log.profile, left, 40, HC_STACK_WHOLE);
        known_samples(log.profile, right, 10, HC_STACK_WHOLE);
        known_log_flush(&log);
    }
    known_log_end(&log);
}
