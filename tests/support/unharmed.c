#include "support/unharmed.h"

enum { BROKEN_REQUIREMENT = 99, NO_SUCH_CASE = 2, NOT_FOUND = 127 };

json_t *report_when_complete(const char *log)
{
    return shell_json("flock --timeout 30 %s true && \"$HOTCHARGE\" report --json %s", log, log);
}

json_t *profile_unharmed(const char *settings, const char *command)
{
    struct outcome bare = shell("ulimit -c 0; exec %s", command);
    struct outcome preloaded = shell("ulimit -c 0; exec env %s HOTCHARGE_JITLOG=unharmed.jitlog "
                                     "LD_PRELOAD=\"$LIBHOTCHARGE\" %s",
                                     settings, command);

    ck_assert_msg(bare.status != BROKEN_REQUIREMENT && bare.status != NO_SUCH_CASE &&
                      bare.status != NOT_FOUND,
                  "%s fails even bare: %.500s %.500s", command, bare.out, bare.err);
    ck_assert_msg(preloaded.status == bare.status && strcmp(preloaded.out, bare.out) == 0,
                  "%s %s: status %d, not %d: %.500s", settings, command, preloaded.status,
                  bare.status, preloaded.out);
    return report_when_complete("unharmed.jitlog");
}

double self_seconds(const json_t *report, const char *function)
{
    return number_at(report, "cpu_seconds") * function_value(report, function, "self");
}
