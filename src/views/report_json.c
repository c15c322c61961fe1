/* report_json.c - the report for programs. Its keys are promised for good. */
#include "views/report.h"

#include "views/compiles.h"
#include "views/functions.h"
#include "views/json.h"
#include "views/warnings.h"

#include <math.h>

static void put_text(json_t *object, const char *key, const char *bytes)
{
    json_object_set_new(object, key, hc_json_text(bytes));
}

static void put_number(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, hc_json_number(value));
}

static void put_count(json_t *object, const char *key, guint64 count)
{
    json_object_set_new(object, key, json_integer((json_int_t)MIN(count, G_MAXINT64)));
}

static json_t *put_array(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

static json_t *append_object(json_t *array)
{
    json_array_append_new(array, json_object());
    return json_array_get(array, json_array_size(array) - 1);
}

static void put_weight(json_t *object, struct hc_weight weight)
{
    put_count(object, "samples", weight.count);
    put_number(object, "sampled_seconds", hc_seconds(weight.cpu_ns));
}

static void put_run(json_t *report, const struct hc_profile *profile,
                    const struct hc_summary *summary)
{
    const struct hc_run *run = &profile->run;

    put_text(report, "command", run->command);
    json_object_set_new(report, "complete", json_boolean(run->ended));
    put_weight(report, profile->sampled);
    put_count(report, "lost", hc_profile_lost(profile));
    put_number(report, "cpu_seconds", summary->cpu_seconds);
    put_number(report, "user_seconds", run->has_kernel_times ? hc_seconds(run->user_ns) : NAN);
    put_number(report, "system_seconds", run->has_kernel_times ? hc_seconds(run->system_ns) : NAN);
    put_number(report, "unseen_seconds", summary->unseen_seconds);
    put_number(report, "wall_seconds", hc_seconds(run->wall_ns));
    put_number(report, "hz", summary->hz_asked);
    put_number(report, "hz_reached", summary->hz_reached);
}

static void put_stacks(json_t *report, const guint64 counts[HC_STACK_ENDS])
{
    json_t *stacks = json_object();

    put_count(stacks, "whole", counts[HC_STACK_WHOLE]);
    put_count(stacks, "cut", counts[HC_STACK_TOO_DEEP] + counts[HC_STACK_BROKEN]);
    put_count(stacks, "too_deep", counts[HC_STACK_TOO_DEEP]);
    put_count(stacks, "broken", counts[HC_STACK_BROKEN]);
    json_object_set_new(report, "stacks", stacks);
}

static void append_losses(json_t *array, const struct hc_profile *profile)
{
    for (guint i = 0; i < profile->losses->len; i++) {
        const struct hc_loss *loss = profile->losses->pdata[i];

        if (loss->count > 0) {
            json_t *entry = append_object(array);

            put_text(entry, "cause", loss->cause);
            put_count(entry, "samples", loss->count);
        }
    }
}

static void append_warnings(json_t *array, const struct hc_profile *profile,
                            const struct hc_summary *summary)
{
    g_autoptr(GArray) warnings = hc_warnings_of(profile, summary);

    hc_warn_of_anonymous_code(warnings, profile);
    for (guint i = 0; i < warnings->len; i++) {
        const struct hc_warning *warning = &g_array_index(warnings, struct hc_warning, i);
        json_t *entry = append_object(array);

        put_text(entry, "kind", warning->kind);
        put_text(entry, "message", warning->message);
    }
}

static void put_identity(json_t *entry, const struct hc_object *object)
{
    put_text(entry, "name", object->name);
    put_text(entry, "module", object->module ? object->module->name : "");
    put_text(entry, "file", object->file);
    put_count(entry, "line", object->line);
    put_text(entry, "kind", hc_object_kind_names[object->kind]);
}

static void put_triggers(json_t *entry, const struct hc_function *function)
{
    put_count(entry, "triggers", function->triggers);
    put_number(entry, "first_trigger_seconds",
               function->triggers ? hc_seconds(function->first_trigger_ns) : NAN);
}

static void append_functions(json_t *array, const struct hc_profile *profile,
                             const struct hc_summary *summary, size_t most_rows)
{
    g_autoptr(GArray) functions = hc_functions_of(profile, profile->rows);

    for (guint i = 0; i < MIN(functions->len, most_rows); i++) {
        const struct hc_function *function = &g_array_index(functions, struct hc_function, i);
        json_t *entry = append_object(array);

        put_identity(entry, function->object);
        put_count(entry, "samples", function->self.count);
        put_number(entry, "self", hc_summary_fraction(summary, hc_seconds(function->self.cpu_ns)));
        put_number(entry, "total",
                   hc_summary_fraction(summary, hc_seconds(function->total.cpu_ns)));
        put_number(entry, "share", profile->has_charges ? function->share : NAN);
        put_triggers(entry, function);
    }
}

static void append_attempt(json_t *array, const struct hc_compile *compile)
{
    json_t *entry = append_object(array);

    put_count(entry, "id", compile->index + 1);
    put_number(entry, "begin_seconds", hc_seconds(compile->begin_ns));
    put_number(entry, "cost_seconds", hc_seconds(compile->cost_ns));
    put_text(entry, "outcome", compile->done ? "done" : "declined");
    put_text(entry, "reason", compile->reason);
    put_count(entry, "code_bytes", compile->end - compile->start);
    json_object_set_new(entry, "replaces",
                        compile->replaces ? json_integer(compile->replaces->index + 1)
                                          : json_null());
    put_number(entry, "freed_seconds", compile->freed ? hc_seconds(compile->freed_ns) : NAN);
}

static void append_compiles(json_t *array, const struct hc_profile *profile, size_t most_rows)
{
    g_autoptr(GArray) functions = hc_compiled_functions_of(profile);

    for (guint i = 0; i < MIN(functions->len, most_rows); i++) {
        const struct hc_compiled_function *function =
            &g_array_index(functions, struct hc_compiled_function, i);
        json_t *entry = append_object(array);

        put_identity(entry, function->source.object);
        put_triggers(entry, &function->source);
        put_number(entry, "interpreted_seconds", hc_seconds(function->source.self.cpu_ns));
        put_number(entry, "compiled_seconds", hc_seconds(function->compiled.cpu_ns));

        json_t *attempts = put_array(entry, "attempts");
        for (guint k = 0; k < function->attempts->len; k++)
            append_attempt(attempts, function->attempts->pdata[k]);
    }
}

static void append_processes(json_t *array, const struct hc_profile *profile)
{
    g_autofree struct hc_weight *by_process = g_new0(struct hc_weight, profile->processes->len);
    g_autofree struct hc_weight *by_thread = g_new0(struct hc_weight, profile->threads->len);

    for (guint i = 0; i < profile->rows->len; i++) {
        const struct hc_row *row = &g_array_index(profile->rows, struct hc_row, i);

        hc_weight_add(&by_process[row->thread->process->index], row->weight);
        hc_weight_add(&by_thread[row->thread->index], row->weight);
    }
    for (guint i = 0; i < profile->processes->len; i++) {
        const struct hc_process *process = profile->processes->pdata[i];
        json_t *entry = append_object(array);

        put_count(entry, "pid", process->pid);
        put_text(entry, "command", process->command);
        put_weight(entry, by_process[i]);
        put_array(entry, "threads");
    }
    for (guint i = 0; i < profile->threads->len; i++) {
        const struct hc_thread *thread = profile->threads->pdata[i];
        json_t *process = json_array_get(array, thread->process->index);
        json_t *entry = append_object(json_object_get(process, "threads"));

        put_count(entry, "tid", thread->tid);
        put_text(entry, "name", thread->name);
        put_weight(entry, by_thread[i]);
    }
}

void hc_report_print_json(const struct hc_profile *profile, size_t most_rows, FILE *stream)
{
    struct hc_summary summary = hc_summary_of(profile);
    json_t *report = json_object();

    put_run(report, profile, &summary);
    put_stacks(report, summary.stacks);
    append_losses(put_array(report, "losses"), profile);
    append_warnings(put_array(report, "warnings"), profile, &summary);
    append_functions(put_array(report, "functions"), profile, &summary, most_rows);
    append_compiles(put_array(report, "compiles"), profile, most_rows);
    append_processes(put_array(report, "processes"), profile);
    hc_json_print(report, stream);
}
