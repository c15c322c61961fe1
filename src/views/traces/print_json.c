/* print_json.c - the traces as JSON. Each is written in turn, as a tree of all would be huge. */
#include "views/traces/print.h"

#include "views/traces/notes.h"

static json_t *id_of(const struct hc_trace *trace)
{
    return trace ? json_integer((json_int_t)trace->id) : json_null();
}

static json_t *position_json(const struct hc_position *position)
{
    return json_pack("{s:s?, s:s?, s:o}", "scope", position->scope, "file", position->file, "line",
                     position->line ? json_integer(position->line) : json_null());
}

static json_t *operation_json(const struct hc_operation *operation)
{
    const struct hc_branch *branch = operation->branch;
    json_t *json =
        json_pack("{s:s, s:s, s:s, s:s*, s:s*, s:s*, s:s*}", "name", operation->name, "result",
                  operation->result, "arguments", operation->arguments, "descr", operation->descr,
                  "failargs", *operation->failargs ? operation->failargs : NULL, "inputs",
                  operation->inputs, "opcode", operation->position.opcode);

    if (hc_position_is_known(&operation->position))
        json_object_update_new(json, position_json(&operation->position));
    if (branch && branch->count)
        json_object_set_new(json, "count", json_integer((json_int_t)branch->count));
    if (branch && branch->bridge)
        json_object_set_new(json, "bridge", id_of(branch->bridge));
    return json;
}

static json_t *trace_json(const struct hc_trace *trace)
{
    json_t *lengths = json_object();
    json_t *json = json_pack("{s:o, s:s, s:s, s:b, s:I, s:I}", "id", id_of(trace), "type",
                             trace->is_loop ? "loop" : "bridge", "kind",
                             hc_trace_kind_names[trace->kind], "aborted", trace->aborted, "count",
                             (json_int_t)trace->count, "iterations", (json_int_t)trace->iterations);

    for (int stage = 0; stage < HC_STAGES; stage++)
        if (trace->stages[stage].present)
            json_object_set_new(lengths, hc_stage_names[stage],
                                json_integer((json_int_t)trace->stages[stage].length));
    json_object_update_new(json, position_json(&trace->stages[HC_STAGE_OPT].start));
    json_object_update_new(json, json_pack("{s:o, s:s, s:o, s:o, s:I, s:o}", "recorded_at",
                                           position_json(&trace->stages[HC_STAGE_NOOPT].start),
                                           "driver", trace->driver, "parent", id_of(trace->parent),
                                           "replaced_by", id_of(trace->replaced_by), "code_bytes",
                                           (json_int_t)trace->code_bytes, "ops", lengths));
    return json;
}

/* Prints `before`, then an object that is left open for more members. */
static void open_object(const char *before, json_t *object, FILE *stream)
{
    fprintf(stream, "%s{", before);
    json_dumpf(object, stream, JSON_EMBED | JSON_ENSURE_ASCII);
    json_decref(object);
}

static void print_stages(const struct hc_trace *trace, const struct hc_trace_choice *choice,
                         FILE *stream)
{
    const char *comma = "";

    fputs(", \"stages\": {", stream);
    for (int stage = 0; stage < HC_STAGES; stage++) {
        const GArray *operations = trace->stages[stage].operations;

        if (!operations || !hc_stage_is_chosen(stage, choice))
            continue;
        fprintf(stream, "%s\n    \"%s\": [", comma, hc_stage_names[stage]);
        for (guint i = 0; i < operations->len; i++) {
            open_object(i ? ",\n      " : "\n      ",
                        operation_json(&g_array_index(operations, struct hc_operation, i)), stream);
            fputc('}', stream);
        }
        fputc(']', stream);
        comma = ",";
    }
    fputc('}', stream);
}

void hc_traces_print_json(const struct hc_traces *traces, const struct hc_trace_choice *choice,
                          FILE *stream)
{
    g_autoptr(GArray) notes = hc_traces_notes(traces);
    size_t rows = 0;

    open_object("",
                json_pack("{s:s, s:b, s:o}", "machine", traces->machine, "log_cut", traces->cut,
                          "warnings", hc_warning_list_json(notes)),
                stream);
    fputs(", \"traces\": [", stream);
    for (guint i = 0; i < traces->ranked->len && rows < choice->most_rows; i++) {
        const struct hc_trace *trace = traces->ranked->pdata[i];

        if (!hc_trace_is_chosen(trace, choice))
            continue;
        open_object(rows++ ? ",\n  " : "\n  ", trace_json(trace), stream);
        if (choice->id)
            print_stages(trace, choice, stream);
        fputc('}', stream);
    }
    fputs("\n]}\n", stream);
}
