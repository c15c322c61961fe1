/* writer.c - lays out jitlog records: a mark, then little-endian fields. */
#include "model/jitlog/writer.h"

#include <string.h>

static void put_number(GByteArray *out, guint64 number, guint size)
{
    guint64 little = GUINT64_TO_LE(number);
    g_byte_array_append(out, (const guint8 *)&little, size);
}

static void put_u8(GByteArray *out, guint8 number)
{
    put_number(out, number, sizeof number);
}

static void put_u16(GByteArray *out, guint16 number)
{
    put_number(out, number, sizeof number);
}

static void put_u64(GByteArray *out, guint64 number)
{
    put_number(out, number, sizeof number);
}

static void put_bytes(GByteArray *out, const void *bytes, guint32 size)
{
    put_number(out, size, sizeof size);
    g_byte_array_append(out, bytes, size);
}

static void put_text(GByteArray *out, const char *text)
{
    put_bytes(out, text, strlen(text));
}

void hc_jitlog_header(GByteArray *out, const char *machine)
{
    put_u8(out, HC_MARK_HEADER);
    put_u16(out, HC_JITLOG_VERSION);
    put_u8(out, FALSE); /* not 32-bit */
    put_text(out, machine);
}

void hc_jitlog_resop_meta(GByteArray *out, const char *const *names, guint16 count)
{
    put_u8(out, HC_MARK_RESOP_META);
    put_u16(out, count);
    for (guint op = 0; op < count; op++) {
        put_u16(out, op);
        put_text(out, names[op]);
    }
}

void hc_jitlog_source_code(GByteArray *out, const char *file,
                           const struct hc_source_code_line *lines, guint16 count)
{
    put_u8(out, HC_MARK_SOURCE_CODE);
    put_text(out, file);
    put_u16(out, count);
    for (guint i = 0; i < count; i++) {
        put_u16(out, lines[i].line);
        put_u8(out, lines[i].indent);
        put_text(out, lines[i].text);
    }
}

void hc_jitlog_start_trace(GByteArray *out, guint64 id, const char *type, guint64 ref,
                           const char *driver)
{
    put_u8(out, HC_MARK_START_TRACE);
    put_u64(out, id);
    put_text(out, type);
    put_u64(out, ref);
    put_text(out, driver);
}

static void put_trace_mark(GByteArray *out, enum hc_mark mark, guint64 id)
{
    put_u8(out, mark);
    put_u64(out, id);
}

void hc_jitlog_trace(GByteArray *out, guint64 id)
{
    put_trace_mark(out, HC_MARK_TRACE, id);
}

void hc_jitlog_trace_opt(GByteArray *out, guint64 id)
{
    put_trace_mark(out, HC_MARK_TRACE_OPT, id);
}

void hc_jitlog_trace_asm(GByteArray *out, guint64 id)
{
    put_trace_mark(out, HC_MARK_TRACE_ASM, id);
}

void hc_jitlog_abort_trace(GByteArray *out, guint64 id)
{
    put_trace_mark(out, HC_MARK_ABORT_TRACE, id);
}

void hc_jitlog_input_args(GByteArray *out, const char *names)
{
    put_u8(out, HC_MARK_INPUT_ARGS);
    put_text(out, names);
}

void hc_jitlog_resop(GByteArray *out, guint16 op, const char *text, const char *failargs)
{
    put_u8(out, HC_MARK_RESOP);
    put_u16(out, op);
    put_text(out, text);
    put_text(out, failargs);
}

void hc_jitlog_resop_descr(GByteArray *out, guint16 op, const char *text, guint64 descr,
                           const char *failargs)
{
    put_u8(out, HC_MARK_RESOP_DESCR);
    put_u16(out, op);
    put_text(out, text);
    put_u64(out, descr);
    put_text(out, failargs);
}

void hc_jitlog_init_merge_point(GByteArray *out, const struct hc_slot *slots, guint16 count)
{
    put_u8(out, HC_MARK_INIT_MERGE_POINT);
    put_u16(out, count);
    g_byte_array_append(out, (const guint8 *)slots, count * sizeof *slots);
}

void hc_jitlog_common_prefix(GByteArray *out, guint8 slot, const char *prefix)
{
    put_u8(out, HC_MARK_COMMON_PREFIX);
    put_u8(out, slot);
    put_text(out, prefix);
}

void hc_jitlog_merge_point(GByteArray *out, const struct hc_slot_value *values, guint16 count)
{
    put_u8(out, HC_MARK_MERGE_POINT);
    for (guint i = 0; i < count; i++) {
        put_u8(out, values[i].text ? HC_VALUE_WHOLE : HC_VALUE_NUMBER);
        if (values[i].text)
            put_text(out, values[i].text);
        else
            put_u64(out, values[i].number);
    }
}

void hc_jitlog_asm_addr(GByteArray *out, guint64 start, guint64 end)
{
    put_u8(out, HC_MARK_ASM_ADDR);
    put_u64(out, start);
    put_u64(out, end);
}

void hc_jitlog_asm(GByteArray *out, guint16 offset, const void *code, guint32 size)
{
    put_u8(out, HC_MARK_ASM);
    put_u16(out, offset);
    put_bytes(out, code, size);
}

void hc_jitlog_stitch_bridge(GByteArray *out, guint64 descr, guint64 start)
{
    put_u8(out, HC_MARK_STITCH_BRIDGE);
    put_u64(out, descr);
    put_u64(out, start);
}

void hc_jitlog_redirect_assembler(GByteArray *out, guint64 old_descr, guint64 new_descr,
                                  guint64 target)
{
    put_u8(out, HC_MARK_REDIRECT_ASSEMBLER);
    put_u64(out, old_descr);
    put_u64(out, new_descr);
    put_u64(out, target);
}

void hc_jitlog_tmp_callback(GByteArray *out, guint64 descr, gint64 number)
{
    put_u8(out, HC_MARK_TMP_CALLBACK);
    put_u64(out, descr);
    put_u64(out, number);
}

void hc_jitlog_counter(GByteArray *out, guint64 key, char type, guint64 count)
{
    put_u8(out, HC_MARK_COUNTER);
    put_u64(out, key);
    put_u8(out, type);
    put_u64(out, count);
}
