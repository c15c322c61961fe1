/* flamegraph.c - gathers the data of the flame graph page; page/model.js reads it. */
#include "views/export/formats.h"

#include "model/profile/weighing.h"
#include "views/display/text.h"
#include "views/export/html.h"
#include "views/export/roots.h"
#include "views/export/timeline.h"
#include "views/shared/functions.h"
#include "views/shared/warnings.h"

enum { MOST_TRIGGERS = 2000, CUT_FUNCTION = 0 };

static json_t *text_of(const char *bytes)
{
    g_autofree char *harmless = hc_text_harmless(bytes);

    return json_string(harmless);
}

static json_t *describe(const struct hc_object *object)
{
    return json_pack("{so ss so so sI}", "name",
                     text_of(*object->name ? object->name : HC_NAME_MISSING), "kind",
                     hc_object_kind_names[object->kind], "module",
                     text_of(object->module ? object->module->name : ""), "file",
                     text_of(object->file), "line", (json_int_t)object->line);
}

/* A new array that says which functions were sampled or have fired. */
static bool *shown_functions(const struct hc_profile *profile, const guint *function_of)
{
    g_autofree bool *sampled = hc_sampled_nodes(profile);
    bool *is_shown = g_new0(bool, profile->catalog->objects->len);

    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        is_shown[function_of[node->object->index]] |= sampled[i];
    }
    for (guint i = 0; i < profile->sum.triggers->len; i++) {
        const struct hc_trigger *trigger =
            &g_array_index(profile->sum.triggers, struct hc_trigger, i);

        is_shown[function_of[trigger->object->index]] = true;
    }
    return is_shown;
}

/* Gives each object the index in `list` of its function. */
static guint *list_functions(const struct hc_profile *profile, json_t *list)
{
    g_autofree guint *function_of = hc_functions_by_object(profile);
    g_autofree bool *is_shown = shown_functions(profile, function_of);
    guint *places = g_new0(guint, profile->catalog->objects->len);

    json_array_append_new(list, json_pack("{ss ss}", "name", "(callers unknown)", "kind", "cut"));
    for (guint i = 0; i < profile->catalog->objects->len; i++) {
        places[i] = is_shown[i] ? json_array_size(list) : places[function_of[i]];
        if (is_shown[i])
            json_array_append_new(list, describe(profile->catalog->objects->pdata[i]));
    }
    return places;
}

/* Two numbers for each stack: its parent and its function. */
static json_t *list_stacks(const struct hc_stacks *stacks)
{
    json_t *list = json_array();

    for (guint i = 0; i < stacks->all->len; i++) {
        json_array_append_new(list, json_integer(hc_stack_at(stacks, i)->parent));
        json_array_append_new(list, json_integer(hc_stack_at(stacks, i)->function));
    }
    return list;
}

static json_t *list_triggers(const GArray *triggers, const guint *functions)
{
    json_t *list = json_array();

    for (guint i = 0; i < MIN(triggers->len, MOST_TRIGGERS); i++) {
        const struct hc_trigger *trigger = &g_array_index(triggers, struct hc_trigger, i);

        json_array_append_new(list,
                              json_pack("{sf sI}", "time", hc_seconds(trigger->time_ns), "function",
                                        (json_int_t)functions[trigger->object->index]));
    }
    return list;
}

static json_t *list_warnings(const struct hc_profile *profile, const struct hc_summary *summary)
{
    g_autoptr(GArray) warnings = hc_warnings_of(profile, summary);
    json_t *list = json_array();

    for (guint i = 0; i < warnings->len; i++)
        json_array_append_new(list, text_of(g_array_index(warnings, struct hc_warning, i).message));
    if (profile->sum.triggers->len > MOST_TRIGGERS)
        json_array_append_new(list, json_sprintf("only the first %d of %u triggers are marked",
                                                 MOST_TRIGGERS, profile->sum.triggers->len));
    return list;
}

void hc_export_flamegraph(const struct hc_profile *profile, FILE *stream)
{
    struct hc_summary summary = hc_summary_of(profile);
    json_t *data = json_pack("{so sI sf sf s[]}", "command", text_of(profile->sum.command), "logs",
                             (json_int_t)profile->logs, "wall", hc_seconds(profile->sum.wall_ns),
                             "unseen", summary.unseen_seconds, "functions");
    g_autofree guint *functions = list_functions(profile, json_object_get(data, "functions"));
    struct hc_stacks stacks = hc_stacks_of(profile, functions, CUT_FUNCTION);

    hc_put_programs_at_roots(profile, &stacks, data);
    json_object_set_new(data, "partial",
                        json_boolean(hc_notes_have(&profile->sum.notes, HC_KEY_SELECTION)));
    json_object_set_new(data, "time", json_string(hc_time_words[profile->sum.time]));
    json_object_set_new(data, "warnings", list_warnings(profile, &summary));
    json_object_set_new(data, "triggers", list_triggers(profile->sum.triggers, functions));
    json_object_set_new(data, "stacks", list_stacks(&stacks));
    json_object_set_new(data, "slices", hc_timeline_of(profile, &stacks));
    hc_html_print(data, stream);
    hc_stacks_clear(&stacks);
    json_decref(data);
}
