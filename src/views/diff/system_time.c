#include "views/diff/system_time.h"

#include "views/shared/summary.h"

#include <math.h>

static const double STANDARD_ERRORS = 3;

/* The functions of libc that do little but enter the kernel, under any of their aliases. */
static const char SYSTEM_CALL_PATTERN[] =
    "^(_|GI_|libc_)*(p?(read|write)v?|open(at)?|close|[fl]?stat(at|x)?|lseek|getdents|access|"
    "f(data)?sync|unlink(at)?|rename(at)?|m(un|re)?map|mprotect|madvise|brk|send(to|m?msg|file)?|"
    "recv(from|m?msg)?|accept4?|connect|socket|splice|copy_file_range|ioctl|fcntl|p?poll|p?select|"
    "epoll_(p?wait|ctl)|getrandom|sched_yield|Fork|v?fork|clone3?|execve|wait4|syscall)"
    "(64)?(_nocancel)?$";

static bool is_system_call(const struct hc_object *function)
{
    static GRegex *regex;

    if (!regex)
        regex = g_regex_new(SYSTEM_CALL_PATTERN, G_REGEX_RAW, 0, NULL);
    return function && function->module && g_str_has_prefix(function->module->name, "libc.so") &&
           g_regex_match(regex, function->name, 0, NULL);
}

struct hc_system_time hc_system_time_locate(const GArray *pairs, enum hc_side side,
                                            struct hc_measure counted)
{
    enum hc_side other = side == HC_OLD ? HC_NEW : HC_OLD;
    /* The kernel tells system time from user time by sampling too. */
    struct hc_system_time time = {.seconds = counted.seconds +
                                             STANDARD_ERRORS * sqrt(counted.seconds / counted.hz)};

    for (guint i = 0; i < pairs->len; i++) {
        const struct hc_pair *pair = &g_array_index(pairs, struct hc_pair, i);
        double excess = hc_seconds(pair->self[side].cpu_ns) - hc_seconds(pair->self[other].cpu_ns);

        if (excess > 0 && is_system_call(pair->objects[side]))
            time.in_system_calls += excess;
    }
    return time;
}

/* Any function can fault on a page, or make a system call of its own. */
double hc_system_time_most_in(struct hc_system_time time, const struct hc_object *function)
{
    if (time.seconds > 0 && is_system_call(function))
        return INFINITY;
    return fmax(0, time.seconds - time.in_system_calls);
}
