#include "views/html/events.h"

#include "views/html/html.h"
#include "views/shared/summary.h"

enum { MOST_OF_A_KIND = 2000 };

static json_t *event_of(const char *kind, guint64 time_ns, guint function, const char *detail)
{
    return json_pack("{ss sf sI so}", "kind", kind, "time", hc_seconds(time_ns), "function",
                     (json_int_t)function, "detail", hc_html_text(detail));
}

static void warn_if_cut(json_t *warnings, guint count, const char *kind)
{
    if (count > MOST_OF_A_KIND)
        json_array_append_new(warnings, json_sprintf("only the first %d of %u %s are marked",
                                                     MOST_OF_A_KIND, count, kind));
}

json_t *hc_events_of(const struct hc_profile *profile, const struct hc_axis *axis,
                     struct hc_function_list *functions, json_t *warnings)
{
    const struct hc_window *sum = &profile->sum;
    json_t *events = json_array();
    guint compiles = 0;

    for (guint i = 0; i < MIN(sum->triggers->len, MOST_OF_A_KIND); i++) {
        const struct hc_trigger *trigger = &g_array_index(sum->triggers, struct hc_trigger, i);

        json_array_append_new(events, event_of("trigger",
                                               hc_axis_time(axis, trigger->run, trigger->time_ns),
                                               hc_function_list_add(functions, trigger->object),
                                               hc_cause_names[trigger->cause]));
    }

    /* A selection keeps every compile, even of a function that it leaves out. */
    bool is_selection = hc_notes_have(&sum->notes, HC_KEY_SELECTION);
    for (guint i = 0; i < sum->compiles->len; i++) {
        const struct hc_compile *compile = sum->compiles->pdata[i];

        if ((is_selection && !hc_function_list_find(functions, compile->object)) ||
            ++compiles > MOST_OF_A_KIND)
            continue;

        g_autofree char *detail =
            g_strdup_printf("took %.3g ms%s%s", 1000 * hc_seconds(compile->cost_ns),
                            *compile->reason ? ": " : "", compile->reason);
        json_array_append_new(events,
                              event_of(compile->done ? "compile" : "declined",
                                       hc_axis_time(axis, compile->run, compile->begin_ns),
                                       hc_function_list_add(functions, compile->object), detail));
    }
    warn_if_cut(warnings, sum->triggers->len, "triggers");
    warn_if_cut(warnings, compiles, "compiles");
    return events;
}
