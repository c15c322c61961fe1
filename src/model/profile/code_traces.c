/* code_traces.c - an object is laid out as a loop, and a compile attempt as a bridge off it. */
#include "model/profile/code_traces.h"

#include "model/jitlog/writer.h"

/* Leaves room for the rest of the record. */
enum { MOST_CODE_BYTES = HC_MOST_RECORD_BYTES - 16 };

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
    guint64 id = hc_emit_trace(emitter, "loop", 0, kind);
    hc_set_id(emitter, HC_OBJECTS, object, id);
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
    hc_arg_option(emitter, "module", hc_id_of(emitter, HC_MODULES, object->module));
    hc_arg_option(emitter, "origin", hc_object_id(emitter, object->origin));
    hc_arg_option(emitter, "script", object->is_script);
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

void hc_emit_compile(struct hc_emitter *emitter, const struct hc_compile *compile)
{
    guint64 replaced = hc_id_of(emitter, HC_COMPILES, compile->replaces);
    guint64 object = hc_object_id(emitter, compile->object);
    guint64 id = hc_emit_trace(emitter, "bridge", hc_guard_descr(object), "compile");
    hc_set_id(emitter, HC_COMPILES, compile, id);
    hc_jitlog_trace(emitter->out, id);
    emit_position(emitter, compile->object);

    hc_jitlog_trace_opt(emitter->out, id);
    emit_position(emitter, compile->object);
    hc_arg_number(emitter, hc_log_time(emitter, compile->begin_ns));
    hc_arg_number(emitter, object);
    hc_arg_text(emitter, compile->object->name);
    hc_arg_text(emitter, compile->done ? "done" : "declined");
    hc_arg_text(emitter, compile->reason);
    hc_arg_option(emitter, "cost_ns", compile->cost_ns);
    hc_arg_option(emitter, "jit_object", hc_object_id(emitter, compile->jit_object));
    hc_arg_option(emitter, "helpers", compile->owns_helpers);
    hc_emit(emitter, HC_OP_COMPILE);

    if (!compile->done) {
        hc_jitlog_abort_trace(emitter->out, id);
        return;
    }
    if (compile->start == compile->end) /* it has no address, so there is nothing to stitch */
        return;
    emit_code(emitter, compile, id);
    hc_jitlog_stitch_bridge(emitter->out, hc_guard_descr(object), compile->start);
    if (replaced)
        hc_jitlog_redirect_assembler(emitter->out, hc_entry_descr(replaced), hc_entry_descr(id),
                                     id);
}
