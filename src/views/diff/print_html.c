/* print_html.c - gathers the data of a comparison's page; html/page/diff/model.js reads it. */
#include "views/diff/print.h"

#include "views/diff/paths.h"
#include "views/display/json.h"
#include "views/display/warning_list.h"
#include "views/export/formats.h"
#include "views/html/html.h"
#include "views/shared/cells.h"

HC_EMBED(hc_diff_body, HC_PAGE_FILE("diff/body.html"));
HC_EMBED(hc_diff_style, HC_PAGE_FILE("diff/diff.css"));
HC_EMBED(hc_diff_script, HC_PAGE_FILE("diff/model.js") HC_PAGE_FILE("diff/figures.js")
                             HC_PAGE_FILE("diff/main.js"));

/* The page's functions begin with the two that are in no pair. */
static size_t place_of(int pair)
{
    return (size_t)(pair - HC_WHOLE_PROGRAM);
}

static json_t *describe(const struct hc_pair *pair)
{
    struct hc_difference function = {.pair = *pair};
    const struct hc_object *object = hc_difference_object(&function);
    const char *own_name = hc_difference_name(&function);
    g_autofree char *name =
        g_strconcat(*own_name ? own_name : HC_NAME_MISSING, hc_function_suffix(object), NULL);

    return json_pack("{so ss so so}", "name", hc_html_text(name), "kind",
                     hc_object_kind_names[object->kind], "module",
                     hc_html_text(object->module ? object->module->name : ""), "file",
                     hc_html_text(pair->pooled ? "" : object->file));
}

static void put_row(json_t *data, int pair, const struct hc_difference *difference, bool is_listed)
{
    json_t *function = json_array_get(json_object_get(data, "functions"), place_of(pair));

    hc_diff_put_times(hc_json_put_object(function, "row"), difference);
    if (is_listed)
        json_array_append_new(json_object_get(data, "listed"),
                              json_integer((json_int_t)place_of(pair)));
}

static void put_functions(json_t *data, const struct hc_comparison *comparison, size_t most_rows)
{
    const GArray *pairs = comparison->pairing.pairs;
    json_t *functions = json_pack("[{ss ss} {ss ss}]", "name", "(whole program)", "kind", "all",
                                  "name", "(callers unknown)", "kind", "cut");

    for (guint i = 0; i < pairs->len; i++)
        json_array_append_new(functions, describe(&g_array_index(pairs, struct hc_pair, i)));
    json_object_set_new(data, "functions", functions);
    hc_json_put_array(data, "listed");
    put_row(data, HC_WHOLE_PROGRAM, &comparison->whole, true);
    for (guint i = 0; i < comparison->functions->len; i++) {
        const struct hc_difference *function =
            &g_array_index(comparison->functions, struct hc_difference, i);

        put_row(data, (int)function->pair.number, function, i < most_rows);
    }
}

static void put_paths(json_t *data, const struct hc_comparison *comparison)
{
    g_autoptr(GArray) paths = hc_paths_of(comparison);
    json_t *list = hc_json_put_array(data, "paths");

    for (guint i = 0; i < paths->len; i++) {
        const struct hc_path *path = hc_path_at(paths, i);

        json_array_append_new(list, json_pack("[IIIIii]", (json_int_t)path->parent,
                                              (json_int_t)place_of(path->pair),
                                              (json_int_t)path->self[HC_OLD].cpu_ns,
                                              (json_int_t)path->self[HC_NEW].cpu_ns,
                                              path->self_changed, path->total_changed));
    }
}

void hc_diff_print_html(const struct hc_comparison *comparison, size_t most_rows, FILE *stream)
{
    static const struct hc_html_page page = {hc_diff_body, hc_diff_style, hc_diff_script};
    g_autofree char *result = hc_diff_result(comparison);
    json_t *data = json_pack("{ss s[] s[]}", "result", result, "runs", "warnings");

    for (enum hc_side side = HC_OLD; side < HC_SIDES; side++) {
        g_autofree char *figures = hc_diff_run_figures(comparison, side);

        json_array_append_new(json_object_get(data, "runs"),
                              json_pack("{so ss}", "command",
                                        hc_html_text(comparison->profiles[side]->sum.command),
                                        "figures", figures));
    }
    for (guint i = 0; i < comparison->warnings->len; i++)
        json_array_append_new(
            json_object_get(data, "warnings"),
            hc_html_text(g_array_index(comparison->warnings, struct hc_warning, i).message));
    put_functions(data, comparison, most_rows);
    put_paths(data, comparison);
    hc_html_print(&page, data, stream);
    json_decref(data);
}
