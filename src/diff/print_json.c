/* print_json.c - a comparison for programs. Its keys are promised for good. */
#include "diff/print.h"

#include "views/page.h"

static json_t *json_of_run(const struct hc_profile *profile)
{
    struct hc_summary summary = hc_summary_of(profile);

    return json_pack("{so sb sI so so}", "command", hc_json_text(profile->run.command), "complete",
                     profile->run.ended, "samples", (json_int_t)profile->sampled.count,
                     "sampled_seconds", hc_json_number(summary.sampled_seconds), "hz_reached",
                     hc_json_number(summary.hz_reached));
}

static json_t *json_of_times(const struct hc_difference *difference)
{
    return json_pack("{so so so so ss sb sb}", "old_seconds",
                     hc_json_number(difference->seconds[HC_OLD]), "new_seconds",
                     hc_json_number(difference->seconds[HC_NEW]), "change_seconds",
                     hc_json_number(hc_difference_seconds(difference)), "change",
                     hc_json_number(hc_difference_fraction(difference)), "direction",
                     hc_difference_direction(difference), "significant", difference->significant,
                     "regression", difference->regression);
}

static json_t *json_of_function(const struct hc_difference *function)
{
    const struct hc_object *object = hc_difference_object(function);
    const struct hc_weight *self = function->pair.self;
    json_t *entry =
        json_pack("{so so so ss sI sI}", "name", hc_json_text(hc_difference_name(function)),
                  "module", hc_json_text(object->module ? object->module->name : ""), "file",
                  hc_json_text(function->pair.pooled ? "" : object->file), "kind",
                  hc_object_kind_names[object->kind], "old_samples", (json_int_t)self[HC_OLD].count,
                  "new_samples", (json_int_t)self[HC_NEW].count);

    json_object_update_new(entry, json_of_times(function));
    return entry;
}

void hc_diff_print_json(const struct hc_comparison *comparison, size_t most_rows, FILE *stream)
{
    json_t *functions = json_array();
    json_t *warnings = hc_page_warnings_json(comparison->warnings);

    for (guint i = 0; i < MIN(comparison->functions->len, most_rows); i++)
        json_array_append_new(functions, json_of_function(&g_array_index(comparison->functions,
                                                                         struct hc_difference, i)));
    hc_json_print(
        json_pack("{so so so so sb sb so so so}", "old", json_of_run(comparison->profiles[HC_OLD]),
                  "new", json_of_run(comparison->profiles[HC_NEW]), "noise",
                  hc_json_number(comparison->rules.noise), "threshold",
                  hc_json_number(comparison->rules.threshold), "significant",
                  comparison->whole.significant || comparison->significant > 0, "regression",
                  comparison->regressions > 0, "program", json_of_times(&comparison->whole),
                  "warnings", warnings, "functions", functions),
        stream);
}
