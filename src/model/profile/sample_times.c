#include "model/profile/sample_times.h"

/* Not strtoull(), which would be a tenth of the cost of loading a long log. */
static bool take_number(const char **text, guint64 *number)
{
    const char *first = *text;

    for (*number = 0; g_ascii_isdigit(**text) && *number <= G_MAXINT64 / 10; ++*text)
        *number = *number * 10 + (**text - '0');
    return *text > first;
}

static bool take_character(const char **text, char wanted)
{
    bool is_there = **text == wanted;

    *text += is_there;
    return is_there;
}

bool hc_sample_times_next(const char **list, struct hc_sample_time *time)
{
    const char *rest = *list;

    *time = (struct hc_sample_time){0};
    if (!take_number(&rest, &time->ago_us))
        return false;
    time->has_weight = take_character(&rest, ':');
    if (time->has_weight &&
        !(take_number(&rest, &time->weight.count) && take_character(&rest, ':') &&
          take_number(&rest, &time->weight.cpu_ns)))
        return false;
    if (*rest && !take_character(&rest, ' '))
        return false;
    *list = rest;
    return true;
}

bool hc_sample_times_check(const char *list, struct hc_weight sum, struct hc_weight *usual)
{
    guint64 plain = 0;

    for (struct hc_sample_time time; hc_sample_times_next(&list, &time);) {
        if (time.weight.count > sum.count || time.weight.cpu_ns > sum.cpu_ns)
            return false;
        sum.count -= time.weight.count;
        sum.cpu_ns -= time.weight.cpu_ns;
        plain += !time.has_weight;
    }
    *usual = (struct hc_weight){sum.count / MAX(plain, 1), sum.cpu_ns / MAX(plain, 1)};
    return !*list && usual->count * plain == sum.count && usual->cpu_ns * plain == sum.cpu_ns;
}
