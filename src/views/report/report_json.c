/* report_json.c - the report for programs. Its keys are promised for good. */
#include "views/report/report.h"

#include "views/report/waits.h"
#include "views/shared/functions.h"
#include "views/shared/view_json.h"

#include <math.h>

static void put_triggers(json_t *entry, const struct hc_function *function)
{
    hc_json_put_count(entry, "triggers", function->triggers);
    hc_json_put_number(entry, "first_trigger_seconds",
                       function->triggers ? hc_seconds(function->first_trigger_ns) : NAN);
    if (function->triggers && function->first_cause)
        json_object_set_new(entry, "first_trigger_cause",
                            json_string(hc_cause_names[function->first_cause]));
}

static void append_functions(json_t *array, const struct hc_profile *profile,
                             const struct hc_summary *summary, size_t most_rows)
{
    g_autoptr(GArray) functions = hc_functions_of(profile);

    for (guint i = 0; i < MIN(functions->len, most_rows); i++) {
        struct hc_function *function = &g_array_index(functions, struct hc_function, i);
        json_t *entry = hc_json_append_object(array);

        if (function->repeats) { /* so that the rows add up */
            function->heat = 0;
            function->triggers = 0;
        }
        hc_view_put_identity(entry, function->object);
        hc_view_put_tally(entry, summary, function->tally);
        hc_view_put_script_time(entry, summary, function);
        hc_json_put_number(entry, "share", profile->sum.charges ? function->heat : NAN);
        put_triggers(entry, function);
    }
}

static void append_attempt(json_t *array, const struct hc_compile *compile)
{
    json_t *entry = hc_json_append_object(array);

    hc_json_put_count(entry, "id", compile->index + 1);
    hc_json_put_number(entry, "begin_seconds", hc_seconds(compile->begin_ns));
    hc_json_put_number(entry, "cost_seconds", hc_seconds(compile->cost_ns));
    hc_json_put_text(entry, "outcome", compile->done ? "done" : "declined");
    hc_json_put_text(entry, "reason", compile->reason);
    hc_json_put_count(entry, "code_bytes", compile->end - compile->start);
    json_object_set_new(entry, "replaces",
                        compile->replaces ? json_integer(compile->replaces->index + 1)
                                          : json_null());
    hc_json_put_number(entry, "freed_seconds",
                       compile->freed ? hc_seconds(compile->freed_ns) : NAN);
}

static void append_compiles(json_t *array, const struct hc_profile *profile, size_t most_rows)
{
    g_autoptr(GArray) functions = hc_compiled_functions_of(profile);

    for (guint i = 0; i < MIN(functions->len, most_rows); i++) {
        const struct hc_compiled_function *function =
            &g_array_index(functions, struct hc_compiled_function, i);
        json_t *entry = hc_json_append_object(array);

        hc_view_put_identity(entry, function->source.object);
        put_triggers(entry, &function->source);
        hc_json_put_number(entry, "interpreted_seconds",
                           hc_seconds(function->source.tally.self.cpu_ns));
        hc_json_put_number(entry, "compiled_seconds", hc_seconds(function->compiled.cpu_ns));

        json_t *attempts = hc_json_put_array(entry, "attempts");
        for (guint k = 0; k < function->attempts->len; k++)
            append_attempt(attempts, function->attempts->pdata[k]);
    }
}

static void put_own_time(json_t *entry, struct hc_weight weight, struct hc_waited waited)
{
    hc_view_put_weight(entry, weight);
    hc_view_put_seconds(entry, (struct hc_tally){weight, weight, waited});
}

static void append_processes(json_t *array, const struct hc_profile *profile)
{
    g_autofree struct hc_weight *by_process = hc_tally_processes(profile);
    g_autofree struct hc_weight *by_thread = hc_tally_threads(profile);
    g_autofree struct hc_waited *process_waited = hc_tally_waited_by_process(profile);
    g_autofree struct hc_waited *thread_waited = hc_tally_waited_by_thread(profile);
    g_autofree bool *has_waits = g_new0(bool, profile->catalog->threads->len + 1);

    for (guint i = 0; i < profile->catalog->processes->len; i++) {
        const struct hc_process *process = profile->catalog->processes->pdata[i];
        json_t *entry = hc_json_append_object(array);

        hc_json_put_count(entry, "pid", process->pid);
        hc_json_put_text(entry, "command", process->command);
        put_own_time(entry, by_process[i], process_waited[i]);
        hc_json_put_array(entry, "threads");
    }
    for (guint i = 0; i < profile->sum.waits->len; i++)
        has_waits[hc_wait_at(profile->sum.waits, i)->thread->index] = true;
    for (guint i = 0; i < profile->catalog->threads->len; i++) {
        if (has_waits[i] && hc_weight_is_zero(by_thread[i]))
            continue; /* it only waited, and this is CPU time */

        const struct hc_thread *thread = profile->catalog->threads->pdata[i];
        json_t *process = json_array_get(array, thread->process->index);
        json_t *entry = hc_json_append_object(json_object_get(process, "threads"));

        hc_json_put_count(entry, "tid", thread->tid);
        hc_json_put_text(entry, "name", thread->name);
        put_own_time(entry, by_thread[i], thread_waited[i]);
    }
}

void hc_report_print_json(const struct hc_profile *profile, size_t most_rows, FILE *stream)
{
    struct hc_summary summary = hc_summary_for_json(profile);
    json_t *report = hc_view_json(profile, &summary);

    append_functions(hc_json_put_array(report, "functions"), profile, &summary, most_rows);
    append_compiles(hc_json_put_array(report, "compiles"), profile, most_rows);
    append_processes(hc_json_put_array(report, "processes"), profile);
    hc_append_waits_json(hc_json_put_array(report, "waits"), profile, most_rows);
    hc_json_print(report, stream);
}
