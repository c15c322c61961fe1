/*
 * reader.h - splits a stream of bytes into jitlog records, from 32-bit and 64-bit files alike.
 *
 * It checks only what it needs in order to read on. What the records mean, and whether the things
 * that they name exist, is for its caller: PyPy's own logs name things that they never define.
 */
#pragma once

#include "model/jitlog/error.h"
#include "model/jitlog/format.h"

#include <stdbool.h>

/* Bytes from the file: not NUL-ended, and not always UTF-8. */
struct hc_span {
    const char *bytes;
    size_t size;
};

struct hc_op_name {
    guint16 op;
    struct hc_span name;
};

/* A number, or text in two parts that hc_merge_value_text() joins. */
struct hc_merge_value {
    struct hc_slot slot;
    guint64 number;
    struct hc_span prefix;
    struct hc_span rest;
};

struct hc_logged_line {
    guint16 line;
    guint8 indent;
    struct hc_span text;
};

/* What it points to lasts only until the callback returns. */
struct hc_jitlog_record {
    enum hc_mark mark;
    union {
        struct {
            bool is_32_bit;
            struct hc_span machine;
        } header;
        struct {
            const struct hc_op_name *names;
            guint count;
        } resop_meta;
        struct {
            struct hc_span file;
            const struct hc_logged_line *lines;
            guint count;
        } source_code;
        struct {
            guint64 id;
            struct hc_span type;
            guint64 ref;
            struct hc_span driver;
        } start_trace;
        guint64 trace_id; /* the three stages, and ABORT_TRACE */
        struct hc_span input_args;
        struct {
            guint16 op; /* one that RESOP_META listed */
            struct hc_span text;
            guint64 descr; /* RESOP_DESCR only */
            struct hc_span failargs;
        } resop;
        struct {
            const struct hc_slot *slots;
            guint count;
        } init_merge_point;
        struct {
            guint8 slot;
            struct hc_span prefix;
        } common_prefix;
        struct {
            const struct hc_merge_value *values;
            guint count;
        } merge_point;
        struct {
            guint64 start;
            guint64 end;
        } asm_addr;
        struct {
            guint16 offset;
            struct hc_span bytes;
        } code;
        struct {
            guint64 descr;
            guint64 start;
        } stitch;
        struct {
            guint64 old_descr;
            guint64 new_descr;
            guint64 target;
        } redirect;
        struct {
            guint64 descr;
            gint64 number;
        } tmp_callback;
        struct {
            guint64 key;
            char type;
            guint64 count;
        } counter;
    };
};

/* A failure ends the reading; the reader adds the record's offset to the message. */
typedef bool (*hc_record_fn)(const struct hc_jitlog_record *record, void *context, GError **error);

struct hc_jitlog_reader;

struct hc_jitlog_reader *hc_jitlog_reader_new(hc_record_fn take, void *context);
void hc_jitlog_reader_free(struct hc_jitlog_reader *reader);

/* Takes the next bytes, split anywhere, and hands over each record that they complete. */
bool hc_jitlog_reader_feed(struct hc_jitlog_reader *reader, const guint8 *bytes, size_t size,
                           GError **error);

/* Fails if there was no whole header. Otherwise sets `cut` if a partial record is left over. */
bool hc_jitlog_reader_finish(const struct hc_jitlog_reader *reader, bool *cut, GError **error);

/* Where the last whole record ends. */
guint64 hc_jitlog_reader_offset(const struct hc_jitlog_reader *reader);

/* Valid UTF-8, for the caller to free. A prefix may end inside a character, so it joins first. */
char *hc_merge_value_text(const struct hc_merge_value *value);
