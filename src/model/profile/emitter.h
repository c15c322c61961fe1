/* emitter.h - writes a profile's ops, and starts and numbers its traces. */
#pragma once

#include "model/profile/ops.h"
#include "model/profile/window.h"

struct hc_emitter {
    GByteArray *out;
    GString *text;       /* of the op being built */
    guint64 trace;       /* the latest id */
    const char *journal; /* the latest trace's driver, if it is a journal */
    guint64 start_ns;    /* of the log, in the run */

    GArray *ids[HC_ENTRY_KINDS]; /* the log's number for each entry, by index */
    guint32 last_ids[HC_ENTRY_KINDS];
};

void hc_emitter_init(struct hc_emitter *emitter);
void hc_emitter_clear(struct hc_emitter *emitter);

/* 0 for NULL, and for an entry that is not in the log. */
guint32 hc_id_of(const struct hc_emitter *emitter, enum hc_entry_kind kind, const void *entry);
void hc_set_id(struct hc_emitter *emitter, enum hc_entry_kind kind, const void *entry, guint32 id);

static inline guint64 hc_object_id(const struct hc_emitter *emitter, const struct hc_object *object)
{
    return hc_id_of(emitter, HC_OBJECTS, object);
}

static inline guint64 hc_log_time(const struct hc_emitter *emitter, guint64 run_time_ns)
{
    return run_time_ns - MIN(run_time_ns, emitter->start_ns);
}

/* An op is written by giving its arguments in order, and then calling hc_emit(). */
void hc_arg_number(struct hc_emitter *emitter, guint64 number);
void hc_arg_address(struct hc_emitter *emitter, guint64 address);
void hc_arg_real(struct hc_emitter *emitter, double real);
/* As exact, and quicker, as it seeks no short form. */
void hc_arg_computed_real(struct hc_emitter *emitter, double real);
void hc_arg_text(struct hc_emitter *emitter, const char *text);
/* These add a number to the latest argument, alone or after a separator. */
void hc_arg_append_number(struct hc_emitter *emitter, guint64 number);
void hc_arg_extend(struct hc_emitter *emitter, char separator, guint64 number);
/* Makes the next argument an optional one, `key=value`. */
void hc_arg_key(struct hc_emitter *emitter, const char *key);
/* Gives `key=number`, unless the number is 0. */
void hc_arg_option(struct hc_emitter *emitter, const char *key, guint64 number);

void hc_emit(struct hc_emitter *emitter, enum hc_op op);
/* `descr_text` is written as it is, unescaped. */
void hc_emit_with_descr(struct hc_emitter *emitter, enum hc_op op, const char *descr_text,
                        guint64 descr);

/* Starts a trace whose driver is HC_DRIVER_PREFIX and `name`. Returns its id. */
guint64 hc_emit_trace(struct hc_emitter *emitter, const char *type, guint64 ref, const char *name);

/* Starts a journal, unless the latest trace is one of this name. */
void hc_emit_journal(struct hc_emitter *emitter, const char *name);
