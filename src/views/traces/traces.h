/*
 * traces.h - a jitlog as a JIT sees it: loops, bridges and aborts, with how often each was entered.
 *
 * Text is valid UTF-8, but may hold control characters. It all lasts as long as the hc_traces.
 */
#pragma once

#include "model/jitlog/input.h"

enum hc_stage { HC_STAGE_NOOPT, HC_STAGE_OPT, HC_STAGE_ASM, HC_STAGES };
extern const char *const hc_stage_names[HC_STAGES];

/* The format has only loops and bridges. These are what PyPy, then hotcharge, use them for. */
enum hc_trace_kind {
    HC_TRACE_LOOP,
    HC_TRACE_BRIDGE,
    HC_TRACE_ENTRY,
    HC_TRACE_OBJECT,
    HC_TRACE_COMPILE,
    HC_TRACE_JOURNAL,
    HC_TRACE_KINDS,
};
extern const char *const hc_trace_kind_names[HC_TRACE_KINDS];

/* What a merge point says. NULL and 0 stand for what it leaves out. */
struct hc_position {
    const char *scope;
    const char *file;
    const char *opcode;
    guint32 line;
};

/* A guard or a label in compiled code. */
struct hc_branch {
    struct hc_trace *holder; /* NULL if the log began after it was compiled */
    struct hc_trace *bridge; /* where a guard leads, or NULL */
    bool is_label;
    guint64 count; /* of passes through a label, or from a guard into its bridge */
};

struct hc_operation {
    const char *name;
    const char *result;    /* "" for none */
    const char *arguments; /* joined by commas, as are `failargs` */
    const char *failargs;
    const char *descr; /* or NULL */
    guint64 descr_number;
    const struct hc_branch *branch; /* or NULL */
    struct hc_position position;    /* of the last merge point before it */
    bool starts_pass;               /* a JIT may go through a stage again, as to unroll a loop */
    const char *inputs;             /* of the pass that it starts, or NULL */
};

struct hc_trace_stage {
    bool present;
    guint64 length;           /* in operations */
    struct hc_position start; /* its first merge point */
    GArray *operations;       /* NULL unless they were asked for */
};

struct hc_trace {
    guint64 id; /* not unique if the process forked */
    bool is_loop;
    enum hc_trace_kind kind;
    const char *driver;
    const char *bridge_driver; /* or NULL; PyPy logs a loop's driver only in its bridges */
    bool aborted;
    guint64 count;      /* its own entries */
    guint64 iterations; /* the count of its busiest label */
    guint64 code_bytes;
    const struct hc_trace *parent;      /* holds the guard that leads here; or NULL */
    const struct hc_trace *replaced_by; /* or NULL */
    struct hc_trace_stage stages[HC_STAGES];
};

struct hc_traces {
    const char *name; /* of the log */
    const char *machine;
    GPtrArray *ranked; /* by falling count, then iterations, then as in the log */
    bool is_profile;   /* hotcharge wrote it */
    bool has_counters;
    guint64 stray_counters; /* that name nothing in the log */
    guint64 repeated_ids;
    bool cut;
    bool is_growing;    /* it lacks its end only because its run goes on */
    guint64 end_offset; /* of the last whole record */

    GStringChunk *texts;
    GPtrArray *branches;
};

/*
 * Reads `path` as hc_input_read() does. Operations are kept only for traces whose id is
 * `*detailed`, and for none if that is NULL. A cut log is no error. On failure the message starts
 * with the path.
 */
struct hc_traces *hc_traces_load(const char *path, const guint64 *detailed,
                                 const struct hc_progress *progress, GError **error);
void hc_traces_free(struct hc_traces *traces);

/* Where its optimised code starts or, if it has none, where recording did. */
const struct hc_position *hc_trace_position(const struct hc_trace *trace);

static inline bool hc_position_is_known(const struct hc_position *position)
{
    return position->scope || position->file;
}
