/*
 * writer.h - appends one record of each kind to a 64-bit jitlog.
 *
 * Text must be valid UTF-8, and the order of records is the caller's to keep.
 */
#pragma once

#include "model/jitlog/format.h"

/* `text` is NULL for the value of an 'i' slot. */
struct hc_slot_value {
    const char *text;
    guint64 number;
};

struct hc_source_code_line {
    guint16 line;
    guint8 indent;
    const char *text;
};

void hc_jitlog_header(GByteArray *out, const char *machine);
/* An op's number is its place in `names`. */
void hc_jitlog_resop_meta(GByteArray *out, const char *const *names, guint16 count);
void hc_jitlog_source_code(GByteArray *out, const char *file,
                           const struct hc_source_code_line *lines, guint16 count);

void hc_jitlog_start_trace(GByteArray *out, guint64 id, const char *type, guint64 ref,
                           const char *driver);
void hc_jitlog_trace(GByteArray *out, guint64 id);
void hc_jitlog_trace_opt(GByteArray *out, guint64 id);
void hc_jitlog_trace_asm(GByteArray *out, guint64 id);
void hc_jitlog_abort_trace(GByteArray *out, guint64 id);
void hc_jitlog_input_args(GByteArray *out, const char *names);

/* `text` is "result,argument,...", and for the second ends with the descr's text. */
void hc_jitlog_resop(GByteArray *out, guint16 op, const char *text, const char *failargs);
void hc_jitlog_resop_descr(GByteArray *out, guint16 op, const char *text, guint64 descr,
                           const char *failargs);

void hc_jitlog_init_merge_point(GByteArray *out, const struct hc_slot *slots, guint16 count);
void hc_jitlog_common_prefix(GByteArray *out, guint8 slot, const char *prefix);
/* Writes each value whole, which is right whatever the slot's prefix. */
void hc_jitlog_merge_point(GByteArray *out, const struct hc_slot_value *values, guint16 count);

void hc_jitlog_asm_addr(GByteArray *out, guint64 start, guint64 end);
void hc_jitlog_asm(GByteArray *out, guint16 offset, const void *code, guint32 size);
void hc_jitlog_stitch_bridge(GByteArray *out, guint64 descr, guint64 start);
void hc_jitlog_redirect_assembler(GByteArray *out, guint64 old_descr, guint64 new_descr,
                                  guint64 target);
void hc_jitlog_tmp_callback(GByteArray *out, guint64 descr, gint64 number);
void hc_jitlog_counter(GByteArray *out, guint64 key, char type, guint64 count);
