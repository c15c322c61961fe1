#include "views/assembly/print.h"

#include "views/display/warning_list.h"
#include "views/shared/cells.h"
#include "views/shared/printout.h"

enum { SELF, OF_IT, ADDRESS, CODE, COLUMNS };
enum { WIDEST_NAME = 60 };

static const struct hc_column columns[COLUMNS] = {
    [SELF] = {.title = "self"},
    [OF_IT] = {"of it", .drop_order = 1},
    [ADDRESS] = {.title = "address"},
    [CODE] = {"code", hc_text_shorten_end, .weight = 1, .least_width = 40},
};

static char *short_name(const char *name)
{
    g_autofree char *harmless = hc_text_harmless(name);

    return hc_function_name_shorten(harmless, WIDEST_NAME);
}

static bool is_same_line(struct hc_source_line a, struct hc_source_line b)
{
    return a.line == b.line && g_strcmp0(a.file, b.file) == 0 &&
           g_strcmp0(a.function, b.function) == 0;
}

static void add_own_line(struct hc_table *table, const struct hc_listed_instruction *row)
{
    g_autofree char *file = g_path_get_basename(row->own.file ?: "?");
    g_autofree char *text = g_strstrip(g_strdelimit(g_strdup(row->source_text ?: ""), "\t", ' '));

    hc_table_add_row(table);
    if (row->own.line)
        hc_table_set(table, CODE, HC_FAINT, "%s:%d%s%s", file, row->own.line, *text ? "  " : "",
                     text);
    else
        hc_table_set(table, CODE, HC_FAINT, "(no line)");
}

static void add_inlined_line(struct hc_table *table, struct hc_source_line line)
{
    g_autofree char *file = g_path_get_basename(line.file ?: "?");
    g_autofree char *name = short_name(line.function ?: "?");

    hc_table_add_row(table);
    hc_table_set(table, CODE, HC_FAINT, "  %s:%d  inlined %s", file, line.line, name);
}

/* Says where the instruction comes from, if the one above it came from elsewhere. */
static void add_source(struct hc_table *table, const struct hc_listed_instruction *row,
                       const struct hc_listed_instruction *above)
{
    bool has_moved = !is_same_line(row->own, above->own);
    bool is_back = above->inlined.function && !row->inlined.function;

    if (has_moved || is_back)
        add_own_line(table, row);
    if (row->inlined.function && (has_moved || !is_same_line(row->inlined, above->inlined)))
        add_inlined_line(table, row->inlined);
}

static char jump_mark(const struct hc_timed_instruction *instruction)
{
    if (instruction->decoded.flow != HC_CONTROL_JUMP)
        return ' ';
    if (!instruction->jumps_inside)
        return '*';
    return instruction->decoded.target <= instruction->address ? '^' : 'v';
}

static void add_instruction(struct hc_table *table, const struct hc_summary *summary,
                            const struct hc_sampled_code *code,
                            const struct hc_listed_instruction *row)
{
    const struct hc_timed_instruction *instruction = row->instruction;
    bool is_sampled = !hc_weight_is_zero(instruction->weight);
    g_autofree char *name = row->target_name ? short_name(row->target_name) : NULL;

    hc_table_add_row(table);
    if (is_sampled) {
        hc_cell_share(table, SELF, hc_summary_share(summary, instruction->weight));
        hc_cell_marked_share(table, OF_IT, hc_weight_fraction(instruction->weight, code->weight));
    }
    hc_table_set(table, ADDRESS, HC_FAINT, "%" G_GINT64_MODIFIER "x", instruction->address);
    hc_table_set(table, CODE, is_sampled ? HC_BOLD : HC_PLAIN, "%c %c %s%s%s%s",
                 instruction->is_target ? '>' : ' ', jump_mark(instruction),
                 instruction->decoded.text, name ? " <" : "", name ?: "", name ? ">" : "");
}

static void add_gap(struct hc_table *table)
{
    hc_table_add_row(table);
    hc_table_set(table, ADDRESS, HC_FAINT, HC_ELLIPSIS);
}

static void append_rows(struct hc_printout *printout, const struct hc_code_listing *listing)
{
    static const struct hc_listed_instruction nothing;
    const struct hc_listed_instruction *rows = (const void *)listing->rows->data;
    const GArray *all = listing->instructions;
    struct hc_table *table = hc_table_new(columns, COLUMNS);

    for (guint i = 0; i < listing->rows->len; i++) {
        if (rows[i].follows_gap)
            add_gap(table);
        add_source(table, &rows[i], i == 0 || rows[i].follows_gap ? &nothing : &rows[i - 1]);
        add_instruction(table, &printout->summary, listing->code, &rows[i]);
        if (i + 1 == listing->rows->len &&
            rows[i].instruction != hc_instruction_at(all, all->len - 1))
            add_gap(table);
    }
    hc_printout_take_table(printout, table);
}

static void append_notes(struct hc_printout *printout, const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++)
        hc_printout_say(printout, HC_WARM, HC_NOTE_LABEL, "%s", (const char *)notes->pdata[i]);
}

static void append_listing(struct hc_printout *printout, const struct hc_code_listing *listing)
{
    const struct hc_sampled_code *code = listing->code;
    char *(*shown)(const char *name) = printout->terminal.width ? short_name : hc_text_harmless;
    g_autofree char *inlined = shown(code->inlined ?: "");
    g_autofree char *name = shown(code->object->name);

    hc_printout_say(printout, HC_BOLD, "instructions of ", "%s%s%s%s: %.1f%% self", inlined,
                    code->inlined ? ", inlined in " : "", name, hc_function_suffix(code->object),
                    100 * hc_summary_share(&printout->summary, code->weight));
    if (code->compile)
        hc_printout_say(printout, HC_PLAIN, "  in ", "the compile at %.2f s",
                        hc_seconds(code->compile->begin_ns));
    else
        hc_printout_say(printout, HC_PLAIN, "  in ", "%s", listing->path);
    append_rows(printout, listing);
    append_notes(printout, listing->notes);
}

void hc_disassembly_print(const struct hc_profile *profile,
                          const struct hc_disassembly *disassembly, FILE *stream)
{
    struct hc_printout printout = hc_printout_begin(profile, stream);

    for (guint i = 0; i < disassembly->listings->len; i++) {
        g_string_append(printout.out, i > 0 ? "\n" : "");
        append_listing(&printout, &g_array_index(disassembly->listings, struct hc_code_listing, i));
    }
    append_notes(&printout, disassembly->notes);
    hc_printout_end(&printout);
}
