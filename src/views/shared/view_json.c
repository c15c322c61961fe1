#include "views/shared/view_json.h"

#include "model/profile/weighing.h"
#include "views/shared/warnings.h"

#include <math.h>

void hc_view_put_weight(json_t *object, struct hc_weight weight)
{
    hc_json_put_count(object, "samples", weight.count);
    hc_json_put_number(object, "sampled_seconds", hc_seconds(weight.cpu_ns));
}

static void put_waited(json_t *entry, const struct hc_waited *waited)
{
    enum hc_wait_kind most = hc_waited_most(waited);
    if (most == HC_WAIT_KINDS)
        return;

    json_t *kinds = hc_json_put_object(entry, "wait_kinds");
    for (int kind = 0; kind < HC_WAIT_KINDS; kind++)
        if (waited->ns[kind] > 0)
            hc_json_put_number(kinds, hc_wait_kind_names[kind], hc_seconds(waited->ns[kind]));
    hc_json_put_text(entry, "wait_kind", hc_wait_kind_names[most]);
}

static void put_waits(json_t *report, const struct hc_window *run)
{
    struct hc_waited waited = {0};

    for (guint i = 0; i < run->waits->len; i++)
        waited.ns[hc_wait_at(run->waits, i)->kind] += hc_wait_at(run->waits, i)->ns;
    hc_json_put_text(report, "time", hc_time_names[run->time]);
    hc_json_put_number(report, "wait_seconds", hc_seconds(run->waited_ns));
    put_waited(report, &waited);
}

static void put_run(json_t *report, const struct hc_profile *profile,
                    const struct hc_summary *summary)
{
    const struct hc_window *run = &profile->sum;

    hc_json_put_text(report, "command", run->command);
    hc_json_put_bool(report, "complete", run->ended);
    hc_view_put_weight(report, profile->sum.sampled);
    hc_json_put_count(report, "lost", hc_profile_lost(profile));
    hc_json_put_number(report, "cpu_seconds", summary->cpu_seconds);
    hc_json_put_number(report, "user_seconds",
                       run->has_kernel_times ? hc_seconds(run->user_ns) : NAN);
    hc_json_put_number(report, "system_seconds",
                       run->has_kernel_times ? hc_seconds(run->system_ns) : NAN);
    hc_json_put_number(report, "unseen_seconds", summary->unseen_seconds);
    if (summary->paused_seconds > 0)
        hc_json_put_number(report, "paused_seconds", summary->paused_seconds);
    hc_json_put_number(report, "wall_seconds", hc_seconds(run->wall_ns));
    hc_json_put_number(report, "hz", summary->hz_asked);
    hc_json_put_number(report, "hz_reached", summary->hz_reached);
}

static void put_stacks(json_t *report, const guint64 counts[HC_STACK_ENDS])
{
    json_t *stacks = hc_json_put_object(report, "stacks");

    hc_json_put_count(stacks, "whole", counts[HC_STACK_WHOLE]);
    hc_json_put_count(stacks, "cut", counts[HC_STACK_TOO_DEEP] + counts[HC_STACK_BROKEN]);
    hc_json_put_count(stacks, "too_deep", counts[HC_STACK_TOO_DEEP]);
    hc_json_put_count(stacks, "broken", counts[HC_STACK_BROKEN]);
}

static void append_losses(json_t *array, const struct hc_profile *profile)
{
    for (guint i = 0; i < profile->sum.losses.all->len; i++) {
        const struct hc_run_note *loss = profile->sum.losses.all->pdata[i];

        if (loss->count > 0) {
            json_t *entry = hc_json_append_object(array);

            hc_json_put_text(entry, "cause", loss->key);
            hc_json_put_count(entry, "samples", loss->count);
        }
    }
}

void hc_view_put_identity(json_t *entry, const struct hc_object *object)
{
    hc_json_put_text(entry, "name", object->name);
    hc_json_put_text(entry, "module", object->module ? object->module->name : "");
    hc_json_put_text(entry, "file", object->file);
    hc_json_put_count(entry, "line", object->line);
    hc_json_put_text(entry, "kind", hc_object_kind_names[object->kind]);
}

void hc_view_put_seconds(json_t *entry, struct hc_tally tally)
{
    hc_json_put_number(entry, "self_seconds", hc_seconds(tally.self.cpu_ns));
    hc_json_put_number(entry, "total_seconds", hc_seconds(tally.total.cpu_ns));
    put_waited(entry, &tally.waited);
}

void hc_view_put_tally(json_t *entry, const struct hc_summary *summary, struct hc_tally tally)
{
    hc_json_put_count(entry, "samples", tally.self.count);
    hc_json_put_number(entry, "self", hc_summary_share(summary, tally.self));
    hc_json_put_number(entry, "total", hc_summary_share(summary, tally.total));
    hc_view_put_seconds(entry, tally);
}

void hc_view_put_script_time(json_t *entry, const struct hc_summary *summary,
                             const struct hc_function *function)
{
    if (!function->object->is_script)
        return;
    hc_json_put_number(entry, "interpreting", hc_summary_share(summary, function->interpreting));
    hc_json_put_number(entry, "native", hc_summary_share(summary, function->native));
}

json_t *hc_view_json(const struct hc_profile *profile, const struct hc_summary *summary)
{
    json_t *report = json_object();
    struct hc_summary as_in_text = hc_summary_of(profile);
    g_autoptr(GArray) warnings = hc_warnings_of(profile, &as_in_text);

    put_run(report, profile, summary);
    put_waits(report, &profile->sum);
    put_stacks(report, summary->stacks);
    append_losses(hc_json_put_array(report, "losses"), profile);
    json_object_set_new(report, "warnings", hc_warning_list_json(warnings));
    return report;
}
