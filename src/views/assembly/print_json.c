#include "views/assembly/print.h"

#include "views/shared/view_json.h"

static const char *const flow_names[HC_CONTROL_FLOWS] = {"next", "jump", "call", "return"};

/* As text, since many readers keep only 53 bits of a number. */
static json_t *address_json(guint64 address)
{
    return json_sprintf("0x%" G_GINT64_MODIFIER "x", address);
}

static json_t *text_or_null(const char *text)
{
    return text ? hc_json_text(text) : json_null();
}

static void put_time(json_t *entry, const struct hc_summary *summary, struct hc_weight weight)
{
    hc_json_put_count(entry, "samples", weight.count);
    hc_json_put_number(entry, "self", hc_summary_share(summary, weight));
    hc_json_put_number(entry, "self_seconds", hc_seconds(weight.cpu_ns));
}

static void put_line(json_t *entry, struct hc_source_line line)
{
    hc_json_put_text(entry, "file", line.file ?: "");
    hc_json_put_count(entry, "line", MAX(line.line, 0));
}

static void put_notes(json_t *entry, const GPtrArray *notes)
{
    json_t *array = hc_json_put_array(entry, "notes");

    for (guint i = 0; i < notes->len; i++)
        json_array_append_new(array, hc_json_text(notes->pdata[i]));
}

static void put_instruction(json_t *entry, const struct hc_summary *summary,
                            const struct hc_listed_instruction *row)
{
    const struct hc_timed_instruction *instruction = row->instruction;
    const struct hc_decoded *decoded = &instruction->decoded;

    json_object_set_new(entry, "address", address_json(instruction->address));
    hc_json_put_count(entry, "size", decoded->size);
    hc_json_put_text(entry, "text", decoded->text);
    put_time(entry, summary, instruction->weight);
    hc_json_put_text(entry, "flow", flow_names[decoded->flow]);
    json_object_set_new(entry, "target",
                        decoded->target ? address_json(decoded->target) : json_null());
    json_object_set_new(entry, "target_name", text_or_null(row->target_name));
    hc_json_put_bool(entry, "is_target", instruction->is_target);
    put_line(entry, row->own);
    json_object_set_new(entry, "source", text_or_null(row->source_text));
    if (row->inlined.function) {
        json_t *inlined = hc_json_put_object(entry, "inlined");

        hc_json_put_text(inlined, "name", row->inlined.function);
        put_line(inlined, row->inlined);
    } else {
        json_object_set_new(entry, "inlined", json_null());
    }
}

static void put_listing(json_t *entry, const struct hc_summary *summary,
                        const struct hc_code_listing *listing)
{
    hc_view_put_identity(entry, listing->code->object);
    put_time(entry, summary, listing->code->weight);
    hc_json_put_text(entry, "path", listing->path);
    put_notes(entry, listing->notes);

    json_t *rows = hc_json_put_array(entry, "instructions");
    for (guint i = 0; i < listing->rows->len; i++)
        put_instruction(hc_json_append_object(rows), summary,
                        &g_array_index(listing->rows, struct hc_listed_instruction, i));
}

void hc_disassembly_print_json(const struct hc_profile *profile,
                               const struct hc_disassembly *disassembly, FILE *stream)
{
    struct hc_summary summary = hc_summary_for_json(profile);
    json_t *report = hc_view_json(profile, &summary);
    json_t *listings = hc_json_put_array(report, "disassemblies");
    json_t *unlisted = hc_json_put_object(report, "unlisted");

    for (guint i = 0; i < disassembly->listings->len; i++)
        put_listing(hc_json_append_object(listings), &summary,
                    &g_array_index(disassembly->listings, struct hc_code_listing, i));
    put_time(unlisted, &summary, disassembly->unlisted);
    put_notes(unlisted, disassembly->notes);
    hc_json_print(report, stream);
}
