/* print_json.c - a comparison for programs. Its keys are promised for good. */
#include "views/diff/print.h"

#include "model/profile/weighing.h"
#include "views/display/warning_list.h"
#include "views/shared/view_json.h"

static void put_run(json_t *entry, const struct hc_profile *profile)
{
    hc_json_put_text(entry, "command", profile->sum.command);
    hc_json_put_bool(entry, "complete", profile->sum.ended);
    hc_view_put_weight(entry, profile->sum.sampled);
    hc_json_put_number(entry, "hz_reached", hc_summary_of(profile).hz_reached);
}

void hc_diff_put_times(json_t *entry, const struct hc_difference *difference)
{
    hc_json_put_number(entry, "old_seconds", difference->seconds[HC_OLD]);
    hc_json_put_number(entry, "new_seconds", difference->seconds[HC_NEW]);
    hc_json_put_number(entry, "change_seconds", hc_difference_seconds(difference));
    hc_json_put_number(entry, "change", hc_difference_fraction(difference));
    hc_json_put_text(entry, "direction", hc_difference_direction(difference));
    hc_json_put_bool(entry, "significant", difference->significant);
    hc_json_put_bool(entry, "unclear", difference->unclear);
    hc_json_put_bool(entry, "regression", difference->regression);
}

static void put_function(json_t *entry, const struct hc_difference *function)
{
    const struct hc_object *object = hc_difference_object(function);

    hc_json_put_text(entry, "name", hc_difference_name(function));
    hc_json_put_text(entry, "module", object->module ? object->module->name : "");
    hc_json_put_text(entry, "file", function->pair.pooled ? "" : object->file);
    hc_json_put_text(entry, "kind", hc_object_kind_names[object->kind]);
    hc_json_put_count(entry, "old_samples", function->pair.self[HC_OLD].count);
    hc_json_put_count(entry, "new_samples", function->pair.self[HC_NEW].count);
    hc_view_put_seconds(entry, function->pair.tallies[HC_NEW]);
    hc_diff_put_times(entry, function);
}

void hc_diff_print_json(const struct hc_comparison *comparison, size_t most_rows, FILE *stream)
{
    json_t *diff = json_object();

    for (enum hc_side side = HC_OLD; side < HC_SIDES; side++)
        put_run(hc_json_put_object(diff, hc_side_names[side]), comparison->profiles[side]);
    hc_json_put_text(diff, "time", hc_time_names[comparison->profiles[HC_NEW]->sum.time]);
    hc_json_put_number(diff, "noise", comparison->rules.noise);
    hc_json_put_number(diff, "threshold", comparison->rules.threshold);
    hc_json_put_bool(diff, "significant",
                     comparison->whole.significant || comparison->significant > 0);
    hc_json_put_bool(diff, "regression", comparison->regressions > 0);
    hc_diff_put_times(hc_json_put_object(diff, "program"), &comparison->whole);
    json_object_set_new(diff, "warnings", hc_warning_list_json(comparison->warnings));

    json_t *functions = hc_json_put_array(diff, "functions");
    for (guint i = 0; i < MIN(comparison->functions->len, most_rows); i++)
        put_function(hc_json_append_object(functions),
                     &g_array_index(comparison->functions, struct hc_difference, i));
    hc_json_print(diff, stream);
}
