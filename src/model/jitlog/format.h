/* format.h - the marks and constants of the jitlog format, version 4. */
#pragma once

#include <glib.h>

enum { HC_JITLOG_VERSION = 4 };

/* The format has no limit of its own; this one bounds the reader's buffer, and so every string. */
enum { HC_MOST_RECORD_BYTES = 64 << 20 };

enum hc_mark {
    HC_MARK_INPUT_ARGS = 0x11,
    HC_MARK_RESOP_META,
    HC_MARK_RESOP,
    HC_MARK_RESOP_DESCR,
    HC_MARK_ASM_ADDR,
    HC_MARK_ASM,
    HC_MARK_TRACE,
    HC_MARK_TRACE_OPT,
    HC_MARK_TRACE_ASM,
    HC_MARK_STITCH_BRIDGE,
    HC_MARK_START_TRACE,
    HC_MARK_COUNTER,
    HC_MARK_INIT_MERGE_POINT,
    HC_MARK_HEADER,
    HC_MARK_MERGE_POINT,
    HC_MARK_COMMON_PREFIX,
    HC_MARK_ABORT_TRACE,
    HC_MARK_SOURCE_CODE,
    HC_MARK_REDIRECT_ASSEMBLER,
    HC_MARK_TMP_CALLBACK,
    HC_MARKS_END,
};

enum hc_slot_meaning {
    HC_SLOT_FILE = 1,
    HC_SLOT_LINE = 2,
    HC_SLOT_INDEX = 4,
    HC_SLOT_SCOPE = 8,
    HC_SLOT_OPCODE = 16,
};

/* One of the values that make up a merge point, as it is laid out in the file. */
struct hc_slot {
    guint8 meaning;
    guint8 type; /* 's' or 'i' */
};

/* How a merge point gives a value. */
enum hc_value_form {
    HC_VALUE_NUMBER = 0x00,
    HC_VALUE_AFTER_PREFIX = 0x00,
    HC_VALUE_PREFIX_ONLY = 0xef,
    HC_VALUE_WHOLE = 0xff,
};
