/* emitter.c - the text of ops, and the traces that stand for objects and compile attempts. */
#include "profile/emitter.h"

#include "jitlog/writer.h"

#include <math.h>
#include <string.h>

/* Leaves room for the rest of the record. */
enum { MOST_CODE_BYTES = HC_MOST_RECORD_BYTES - 16 };

/* Values are escaped, so only hc_arg_key() leaves this byte at the end of the text. */
#define AWAITS_VALUE '\n'

static GString *next_argument(struct hc_emitter *emitter)
{
    GString *text = emitter->text;
    if (text->str[text->len - 1] != AWAITS_VALUE)
        return g_string_append_c(text, ',');
    text->str[text->len - 1] = '=';
    return text;
}

void hc_arg_number(struct hc_emitter *emitter, guint64 number)
{
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, number);
    g_string_append(next_argument(emitter), digits);
}

void hc_arg_address(struct hc_emitter *emitter, guint64 address)
{
    g_string_append_printf(next_argument(emitter), "0x%" G_GINT64_MODIFIER "x", address);
}

void hc_arg_real(struct hc_emitter *emitter, double real)
{
    /* Readers refuse what is not finite, and a target can send anything. */
    real = isnan(real) ? 0 : CLAMP(real, -G_MAXDOUBLE, G_MAXDOUBLE);

    /* 15 digits keep 0.09 as it was typed; the values that they would change get all 17. */
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.15g", real), NULL) != real)
        g_ascii_dtostr(digits, sizeof digits, real);
    g_string_append(next_argument(emitter), digits);
}

void hc_arg_text(struct hc_emitter *emitter, const char *text)
{
    GString *out = next_argument(emitter);
    for (; *text; text++) {
        if (g_ascii_isprint(*text) && !strchr("%,<>&\"'{}", *text))
            g_string_append_c(out, *text);
        else
            g_string_append_printf(out, "%%%02X", (guchar)*text);
    }
}

void hc_arg_key(struct hc_emitter *emitter, const char *key)
{
    hc_arg_text(emitter, key);
    g_string_append_c(emitter->text, AWAITS_VALUE);
}

void hc_arg_option(struct hc_emitter *emitter, const char *key, guint64 number)
{
    if (number) {
        hc_arg_key(emitter, key);
        hc_arg_number(emitter, number);
    }
}

void hc_emit(struct hc_emitter *emitter, enum hc_op op)
{
    hc_jitlog_resop(emitter->out, op, emitter->text->str, "");
    g_string_assign(emitter->text, "?");
}

void hc_emit_with_descr(struct hc_emitter *emitter, enum hc_op op, const char *descr_text,
                        guint64 descr)
{
    g_string_append(next_argument(emitter), descr_text);
    hc_jitlog_resop_descr(emitter->out, op, emitter->text->str, descr, "");
    g_string_assign(emitter->text, "?");
}

static guint64 start_trace(struct hc_emitter *emitter, const char *type, guint64 ref,
                           const char *name)
{
    g_autofree char *driver = g_strconcat(HC_DRIVER_PREFIX, name, NULL);
    hc_jitlog_start_trace(emitter->out, ++emitter->trace, type, ref, driver);
    emitter->journal = NULL;
    return emitter->trace;
}

void hc_emit_journal(struct hc_emitter *emitter, const char *name)
{
    if (g_strcmp0(emitter->journal, name) == 0)
        return;
    hc_jitlog_trace_opt(emitter->out, start_trace(emitter, "bridge", 0, name));
    emitter->journal = name;
}

/* What the stock tools name and search a trace by. */
static void emit_position(struct hc_emitter *emitter, const struct hc_object *object)
{
    static const struct hc_slot slots[] = {
        {HC_SLOT_FILE, 's'},  {HC_SLOT_LINE, 'i'},   {HC_SLOT_SCOPE, 's'},
        {HC_SLOT_INDEX, 'i'}, {HC_SLOT_OPCODE, 's'},
    };
    g_autofree char *file = g_utf8_make_valid(object->file, -1);
    g_autofree char *name = g_utf8_make_valid(object->name, -1);
    const struct hc_slot_value values[] = {
        {.text = file},
        {.number = object->line},
        {.text = name},
        {.number = 0},
        {.text = hc_object_kind_names[object->kind]},
    };
    hc_jitlog_init_merge_point(emitter->out, slots, G_N_ELEMENTS(slots));
    hc_jitlog_merge_point(emitter->out, values, G_N_ELEMENTS(values));
}

/* The viewer hides a loop's ops before its second label. */
static void emit_loop_labels(struct hc_emitter *emitter)
{
    hc_emit(emitter, HC_OP_LABEL);
    hc_emit(emitter, HC_OP_LABEL);
}

void hc_emit_object(struct hc_emitter *emitter, const struct hc_object *object)
{
    const char *kind = hc_object_kind_names[object->kind];
    guint64 id = start_trace(emitter, "loop", 0, kind);
    g_array_append_val(emitter->object_ids, id);
    hc_jitlog_trace(emitter->out, id);
    emit_position(emitter, object);

    hc_jitlog_trace_opt(emitter->out, id);
    emit_loop_labels(emitter);
    emit_position(emitter, object);
    hc_arg_number(emitter, id);
    hc_arg_text(emitter, kind);
    hc_arg_text(emitter, object->name);
    hc_arg_text(emitter, object->file);
    hc_arg_number(emitter, object->line);
    hc_arg_address(emitter, object->start);
    hc_arg_address(emitter, object->end);
    hc_arg_option(emitter, "module", object->module ? object->module->index + 1 : 0);
    hc_arg_option(emitter, "origin", object->origin ? hc_object_id(emitter, object->origin) : 0);
    hc_emit(emitter, HC_OP_OBJECT);

    hc_jitlog_trace_asm(emitter->out, id);
    emit_loop_labels(emitter);
    hc_emit_with_descr(emitter, HC_OP_GUARD, "<Watermark>", hc_guard_descr(id));
}

static void emit_code(struct hc_emitter *emitter, const struct hc_compile *compile, guint64 id)
{
    gsize size = 0;
    const void *code = compile->code ? g_bytes_get_data(compile->code, &size) : NULL;
    g_autofree char *token =
        g_strdup_printf("TargetToken(%" G_GUINT64_FORMAT ")", hc_entry_descr(id));

    hc_jitlog_trace_asm(emitter->out, id);
    hc_jitlog_asm_addr(emitter->out, compile->start, compile->end);
    hc_emit_with_descr(emitter, HC_OP_LABEL, token, hc_entry_descr(id));
    hc_arg_number(emitter, size);
    hc_emit(emitter, HC_OP_CODE);
    hc_jitlog_asm(emitter->out, 0, code, MIN(size, MOST_CODE_BYTES));
    hc_emit(emitter, HC_OP_FINISH);
}

guint64 hc_emit_compile(struct hc_emitter *emitter, const struct hc_compile *compile,
                        guint64 replaced)
{
    guint64 object = hc_object_id(emitter, compile->object);
    guint64 id = start_trace(emitter, "bridge", hc_guard_descr(object), "compile");
    hc_jitlog_trace(emitter->out, id);
    emit_position(emitter, compile->object);

    hc_jitlog_trace_opt(emitter->out, id);
    emit_position(emitter, compile->object);
    hc_arg_number(emitter, compile->begin_ns);
    hc_arg_number(emitter, object);
    hc_arg_text(emitter, compile->object->name);
    hc_arg_text(emitter, compile->done ? "done" : "declined");
    hc_arg_text(emitter, compile->reason);
    hc_arg_option(emitter, "cost_ns", compile->cost_ns);
    hc_arg_option(emitter, "jit_object",
                  compile->jit_object ? hc_object_id(emitter, compile->jit_object) : 0);
    hc_emit(emitter, HC_OP_COMPILE);

    if (!compile->done) {
        hc_jitlog_abort_trace(emitter->out, id);
        return id;
    }
    emit_code(emitter, compile, id);
    hc_jitlog_stitch_bridge(emitter->out, hc_guard_descr(object), compile->start);
    if (replaced)
        hc_jitlog_redirect_assembler(emitter->out, hc_entry_descr(replaced), hc_entry_descr(id),
                                     id);
    return id;
}
