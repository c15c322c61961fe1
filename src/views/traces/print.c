/* print.c - the ranked list of traces, and one trace's operations, as text. */
#include "views/traces/print.h"

#include "views/display/function_name.h"
#include "views/display/table.h"
#include "views/display/text.h"
#include "views/traces/notes.h"

#include <inttypes.h>

enum { COUNT, ITERATIONS, ID, KIND, FROM, OPS, CODE, SCOPE, SOURCE, COLUMNS };

static const struct hc_column columns[COLUMNS] = {
    [COUNT] = {.title = "count"},
    [ITERATIONS] = {"iterations", .drop_order = 4},
    [ID] = {.title = "id"},
    [KIND] = {"kind", hc_text_shorten, .weight = 1, .least_width = 16},
    [FROM] = {"from", .drop_order = 3},
    [OPS] = {"ops", .drop_order = 2},
    [CODE] = {"bytes", .drop_order = 1},
    [SCOPE] = {"scope", hc_function_name_shorten, .weight = 1, .least_width = 14},
    [SOURCE] = {"source", hc_text_shorten, .weight = 1, .least_width = 16},
};

static const char *const stage_meanings[HC_STAGES] = {"as recorded", "optimised", "as compiled"};

G_GNUC_PRINTF(4, 5)
static void append_text(struct hc_terminal terminal, GString *out, enum hc_style style,
                        const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *harmless = hc_text_harmless(bytes);
    hc_terminal_append(terminal, out, style, harmless);
}

/* Returns how many traces the list may show, which is all but the journals. */
static guint append_heading(const struct hc_traces *traces, struct hc_terminal terminal,
                            GString *out)
{
    guint of_kind[HC_TRACE_KINDS] = {0};
    guint aborted = 0;

    for (guint i = 0; i < traces->ranked->len; i++) {
        const struct hc_trace *trace = traces->ranked->pdata[i];

        if (trace->aborted && trace->kind != HC_TRACE_JOURNAL)
            aborted++;
        else
            of_kind[trace->kind]++;
    }

    guint listed = traces->ranked->len - of_kind[HC_TRACE_JOURNAL];
    g_autoptr(GString) heading = g_string_new(traces->name);
    g_string_append_printf(heading, ", %u trace%s", listed, hc_plural(listed));
    for (int kind = 0; kind < HC_TRACE_JOURNAL; kind++)
        if (of_kind[kind])
            g_string_append_printf(heading, ", %u %s%s%s", of_kind[kind], hc_trace_kind_names[kind],
                                   kind == HC_TRACE_ENTRY ? " point" : "",
                                   hc_plural(of_kind[kind]));
    if (aborted)
        g_string_append_printf(heading, ", %u aborted", aborted);
    hc_terminal_append_paragraph(terminal, out, HC_BOLD, "hotcharge: ", heading->str);
    return listed;
}

static char *source_of(const struct hc_position *position)
{
    const char *file = position->file ? position->file : "";

    return *file && position->line ? g_strdup_printf("%s:%u", file, position->line)
                                   : g_strdup(file);
}

static const char *fate_of(const struct hc_trace *trace)
{
    if (trace->aborted)
        return "aborted ";
    return trace->replaced_by ? "replaced " : "";
}

static void add_row(struct hc_table *table, const struct hc_trace *trace)
{
    const struct hc_position *position = hc_trace_position(trace);
    enum hc_stage stage = trace->stages[HC_STAGE_OPT].present ? HC_STAGE_OPT : HC_STAGE_NOOPT;
    const char *driver = *trace->driver ? trace->driver : trace->bridge_driver;
    g_autofree char *source = source_of(position);

    hc_table_add_row(table);
    hc_table_set(table, COUNT, HC_PLAIN, "%" PRIu64, trace->count);
    if (trace->iterations)
        hc_table_set(table, ITERATIONS, HC_PLAIN, "%" PRIu64, trace->iterations);
    hc_table_set(table, ID, HC_PLAIN, "%" PRIu64, trace->id);
    hc_table_set(table, KIND, trace->aborted ? HC_WARM : HC_PLAIN, "%s%s", fate_of(trace),
                 hc_trace_kind_names[trace->kind]);
    if (trace->parent)
        hc_table_set(table, FROM, HC_PLAIN, "%" PRIu64, trace->parent->id);
    if (trace->kind != HC_TRACE_OBJECT && trace->kind != HC_TRACE_COMPILE)
        hc_table_set(table, OPS, HC_PLAIN, "%" PRIu64, trace->stages[stage].length);
    if (trace->code_bytes)
        hc_table_set(table, CODE, HC_PLAIN, "%" PRIu64, trace->code_bytes);
    if (position->scope)
        hc_table_set(table, SCOPE, HC_PLAIN, "%s", position->scope);
    else if (driver && *driver)
        hc_table_set(table, SCOPE, HC_FAINT, "(%s)", driver);
    hc_table_set(table, SOURCE, HC_FAINT, "%s", source);
}

static void append_list(const struct hc_traces *traces, const struct hc_trace_choice *choice,
                        struct hc_terminal terminal, GString *out)
{
    guint listed = append_heading(traces, terminal, out);
    struct hc_table *table = hc_table_new(columns, COLUMNS);
    guint rows = 0;

    for (guint i = 0; i < traces->ranked->len && rows < choice->most_rows; i++) {
        const struct hc_trace *trace = traces->ranked->pdata[i];

        if (hc_trace_is_chosen(trace, choice) && (choice->id || trace->kind != HC_TRACE_JOURNAL)) {
            add_row(table, trace);
            rows++;
        }
    }
    hc_table_finish(table, terminal, out);
    if (!choice->id && rows < listed)
        g_string_append_printf(out, "  ... and %u more; --top %u lists them all\n", listed - rows,
                               listed);
}

static char *spaced(const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);

    return g_strjoinv(", ", items);
}

static void append_operation(const struct hc_operation *operation, struct hc_terminal terminal,
                             GString *out)
{
    const struct hc_branch *branch = operation->branch;
    g_autofree char *arguments = spaced(operation->arguments);
    g_autofree char *failargs = spaced(operation->failargs);

    append_text(terminal, out, HC_PLAIN, "    %s%s%s(%s)", operation->result,
                *operation->result ? " = " : "", operation->name, arguments);
    if (operation->descr)
        append_text(terminal, out, HC_FAINT, " %s", operation->descr);
    if (*failargs)
        append_text(terminal, out, HC_FAINT, " [%s]", failargs);
    if (branch && branch->bridge)
        append_text(terminal, out, HC_HOT, "  -> trace %" PRIu64, branch->bridge->id);
    if (branch && branch->count)
        append_text(terminal, out, HC_HOT, "  (%" PRIu64 " time%s)", branch->count,
                    hc_plural(branch->count));
    g_string_append_c(out, '\n');
}

static void append_position(const struct hc_position *position, struct hc_terminal terminal,
                            GString *out)
{
    g_autofree char *source = source_of(position);

    append_text(terminal, out, HC_WARM, "  # %s %s", position->scope ? position->scope : "",
                source);
    g_string_append_c(out, '\n');
}

/* Equal texts are the same pointer. */
static bool same_line(const struct hc_position *one, const struct hc_position *other)
{
    return one->scope == other->scope && one->file == other->file && one->line == other->line;
}

static void append_stage(const struct hc_trace *trace, enum hc_stage stage,
                         struct hc_terminal terminal, GString *out)
{
    const GArray *operations = trace->stages[stage].operations;
    struct hc_position shown = {0};

    g_string_append_c(out, '\n');
    append_text(terminal, out, HC_BOLD, "trace %" PRIu64 ", stage %s (%s): %u operation%s",
                trace->id, hc_stage_names[stage], stage_meanings[stage],
                operations ? operations->len : 0, hc_plural(trace->stages[stage].length));
    g_string_append_c(out, '\n');
    for (guint i = 0; operations && i < operations->len; i++) {
        const struct hc_operation *operation = &g_array_index(operations, struct hc_operation, i);

        if (operation->starts_pass && i > 0)
            g_string_append(out, "  another pass\n");
        if (operation->inputs) {
            g_autofree char *inputs = spaced(operation->inputs);

            append_text(terminal, out, HC_PLAIN, "  inputs: %s", inputs);
            g_string_append_c(out, '\n');
        }
        if (hc_position_is_known(&operation->position) && !same_line(&operation->position, &shown))
            append_position(&operation->position, terminal, out);
        shown = operation->position;
        append_operation(operation, terminal, out);
    }
}

void hc_traces_print(const struct hc_traces *traces, const struct hc_trace_choice *choice,
                     FILE *stream)
{
    struct hc_terminal terminal = hc_terminal_of(stream);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GArray) notes = hc_traces_notes(traces);

    append_list(traces, choice, terminal, out);
    hc_warning_list_append(notes, terminal, out);
    for (guint i = 0; choice->id && i < traces->ranked->len; i++) {
        const struct hc_trace *trace = traces->ranked->pdata[i];

        for (int stage = 0; hc_trace_is_chosen(trace, choice) && stage < HC_STAGES; stage++)
            if (hc_stage_is_chosen(stage, choice) &&
                (trace->stages[stage].present || choice->stage != HC_STAGES))
                append_stage(trace, stage, terminal, out);
    }
    fwrite(out->str, 1, out->len, stream);
}
