/*
 * profile.h - the one model of a profile: the collector or a log fills it, and every view reads it.
 *
 * The profile owns everything in it, and pointers last as long as it does. Constructors copy what
 * they are given. Text is never NULL ("" is unknown) and is exactly what the target gave, so it may
 * hold any bytes; equal texts of one profile are the same pointer. An `index` is a place in the
 * profile's array of that kind, where a parent always comes before its children.
 * Times are nanoseconds since the run began.
 */
#pragma once

#include "core/frame.h"
#include "core/settings.h"

#include <glib.h>

/* Constructors cut longer text, so that whatever the model holds fits in a log. */
enum { HC_MOST_TEXT_BYTES = 1 << 20 };

struct hc_module {
    guint index;
    const char *name; /* "libc.so.6" */
    const char *path;
    const char *build_id; /* hex */
};

enum hc_object_kind { HC_OBJECT_NATIVE, HC_OBJECT_JIT, HC_OBJECT_INTERP, HC_OBJECT_KINDS };
extern const char *const hc_object_kind_names[HC_OBJECT_KINDS];

/* A function, or any other piece of code that is charged as one. */
struct hc_object {
    guint index;
    enum hc_object_kind kind;
    const char *name;
    const struct hc_module *module; /* or NULL */
    const char *file;
    guint32 line;
    guint64 start; /* with a module, addresses are the file's own */
    guint64 end;
    const struct hc_object *origin; /* what a jit object was compiled from, or NULL */

    /* As of the latest snapshot, if the profile `has_charges`. The collector assigns them. */
    double charge;
    double share;
};

/* The object that takes the charges and triggers of this one. */
static inline const struct hc_object *hc_object_source(const struct hc_object *object)
{
    return object->origin ? object->origin : object;
}

/* The object for time in which guest frames were wanted, and there was none. */
#define HC_NAME_OUTSIDE "[outside guest code]"

/* The object for code that lies in no file, and that nothing has named. */
#define HC_NAME_ANONYMOUS "[anonymous code]"

/* What a function is called if its runtime gives it an empty name. */
#define HC_NAME_NAMELESS "(anonymous)"

/* A place in the source. Inlining makes a chain of them, innermost first. */
struct hc_site {
    guint index;
    guint depth;         /* 1 for a site with no `outer` */
    const char *inlined; /* the inlined function that holds the line; "" for the object itself */
    const char *file;
    guint32 line;
    const struct hc_site *outer; /* where `inlined` was called, or NULL */
};

/* What a source file was like during the run. */
struct hc_fingerprint {
    const char *path;
    guint64 size;
    guint64 mtime_ns;        /* since 1970 */
    const char *sha256;      /* hex */
    bool has_other_versions; /* as when the file was edited between merged runs */
};

/* Shares of time go by `cpu_ns`; `count` is the evidence behind them. */
struct hc_weight {
    guint64 count;
    guint64 cpu_ns;
};

static inline void hc_weight_add(struct hc_weight *sum, struct hc_weight more)
{
    sum->count += more.count;
    sum->cpu_ns += more.cpu_ns;
}

/* A frame of the call tree. Following `parent` gives its stack, innermost first. */
struct hc_node {
    guint index;
    guint depth;                  /* 1 for an outermost frame */
    const struct hc_node *parent; /* NULL for an outermost frame */
    const struct hc_object *object;
    const struct hc_site *site; /* or NULL */
    guint32 line;               /* in the object's own source, or 0 */
    enum hc_stack_end end;      /* whether the stack was cut; the same on all of its frames */
    bool provisional;           /* its object may be replaced, when a name comes late */
    struct hc_weight self;      /* the sum of the rows that name this node */
};

struct hc_process {
    guint index;
    const struct hc_process *parent; /* or NULL */
    guint32 pid;
    const char *command;
};

struct hc_thread {
    guint index;
    const struct hc_process *process;
    guint32 tid;
    const char *name; /* the latest */
};

/* Samples whose innermost frame is `node`. From a log, the time is that of their flush. */
struct hc_row {
    guint64 time_ns;
    const struct hc_node *node;
    const struct hc_thread *thread;
    struct hc_weight weight;
};

struct hc_trigger {
    guint64 time_ns;
    const struct hc_object *object;
    const struct hc_process *process; /* or NULL */
    double charge;
    double share; /* NAN if the log does not say */
};

/* An attempt to compile `object`, once its outcome is known. */
struct hc_compile {
    guint index;
    const struct hc_object *object;
    guint64 begin_ns;
    guint64 cost_ns;
    bool done;
    const char *reason; /* why it was declined */

    /* Only if done. */
    guint64 start;
    guint64 end;
    GBytes *code;                       /* or NULL */
    const struct hc_object *jit_object; /* takes the samples inside the code; or NULL */
    const struct hc_compile *replaces;  /* an earlier done attempt, or NULL */
    bool freed;
    guint64 freed_ns;
};

struct hc_setting_change {
    guint64 time_ns;
    enum hc_setting_id id;
    double value;
};

struct hc_loss {
    const char *cause; /* a few words that a report can show, such as "ring full" */
    guint64 count;
};

/* Keys of notes. A view shows a key that it does not know as it is, with its detail. */
#define HC_KEY_PERF_CLOCK "perf_clock"             /* in use, so system time is not sampled */
#define HC_KEY_PERF_DENIED "perf_denied"           /* detail: the error */
#define HC_KEY_THREAD_UNSAMPLED "thread_unsampled" /* count: threads with no clock; detail: why */
#define HC_KEY_LEDGER_BUSY "ledger_busy"           /* count: samples that no trigger saw */
#define HC_KEY_STOPPED "stopped"                   /* sampling was off for part of the run */
#define HC_KEY_NOT_PRELOADED "not_preloaded"       /* detail: the program, and why */
#define HC_KEY_COMPILES_LOST "compiles_lost"       /* a compile's outcome found no room */
#define HC_KEY_NO_LIBUNWIND "no_libunwind"         /* so stacks are cut; detail: the error */
#define HC_KEY_CONFINED "confined"                 /* a thread forbade itself system calls */
#define HC_KEY_PERF_MAP "perf_map"                 /* detail: why names from one are missing */
#define HC_KEY_LOG_CUT "log_cut" /* from the loader; detail: the log, and where it stops */

/* Something that a reader of the figures should know. */
struct hc_run_note {
    const char *key;
    const char *detail;
    guint64 count;
};

/* The collector assigns these. Merging adds them up, and keeps the first command and period. */
struct hc_run {
    const char *command; /* from hc_profile_text() */
    guint64 period_ns;
    guint64 wall_ns;
    guint64 user_ns; /* as the kernel counts it */
    guint64 system_ns;
    bool has_kernel_times; /* when false, take the CPU time to be the sampled time */
    bool ended;            /* false while it runs, and if it or its log was cut short */
};

struct hc_profile {
    struct hc_run run;
    struct hc_weight sampled; /* the sum of all rows */
    guint64 code_bytes;       /* that the compiles hold */
    guint provisional_nodes;
    guint logs;       /* how many were loaded into it */
    bool has_charges; /* never for merged logs; the collector sets it with the charges */
    double settings[HC_NUMERIC_SETTINGS]; /* the latest */

    /* Arrays of pointers. */
    GPtrArray *modules;
    GPtrArray *objects;
    GPtrArray *sites;
    GPtrArray *fingerprints;
    GPtrArray *nodes;
    GPtrArray *processes;
    GPtrArray *threads;
    GPtrArray *compiles;
    GPtrArray *losses;
    GPtrArray *notes;

    /* Arrays of structs, in the order in which they were added. */
    GArray *rows;
    GArray *triggers;
    GArray *setting_changes;

    /* What lets a log writer find the changes to things that it has already written. */
    GPtrArray *renamed_threads;
    GPtrArray *named_nodes;
    GPtrArray *freed_compiles;
    guint64 rows_compacted_away;

    struct hc_profile_tables *tables; /* private */
};

struct hc_profile *hc_profile_new(void);
void hc_profile_free(struct hc_profile *profile);

/* The profile's own copy of `text`; NULL gives "". */
const char *hc_profile_text(struct hc_profile *profile, const char *text);

/* These return the one that is equal to what they are given, adding it if there is none. */
const struct hc_module *hc_profile_module(struct hc_profile *profile, const char *name,
                                          const char *path, const char *build_id);
/* Reads the fields of `like` from `kind` to `origin`. */
struct hc_object *hc_profile_object(struct hc_profile *profile, const struct hc_object *like);
const struct hc_site *hc_profile_site(struct hc_profile *profile, const char *inlined,
                                      const char *file, guint32 line, const struct hc_site *outer);
/* `end` is read only for an outermost frame: the others take their parent's. */
const struct hc_node *hc_profile_node(struct hc_profile *profile, const struct hc_node *parent,
                                      const struct hc_object *object, guint32 line,
                                      const struct hc_site *site, enum hc_stack_end end);
/* The caller raises the count of these two, which starts at 0. */
struct hc_loss *hc_profile_loss(struct hc_profile *profile, const char *cause);
struct hc_run_note *hc_profile_note(struct hc_profile *profile, const char *key,
                                    const char *detail);

/* Always a new node, so that hc_profile_name_node() can give it and its samples another object. */
const struct hc_node *hc_profile_add_provisional_node(struct hc_profile *profile,
                                                      const struct hc_node *parent,
                                                      const struct hc_object *object,
                                                      enum hc_stack_end end);
void hc_profile_name_node(struct hc_profile *profile, const struct hc_node *provisional,
                          const struct hc_object *object);

/* The first fingerprint of a path stands, and notes if others differ. Finding may give NULL. */
void hc_profile_add_fingerprint(struct hc_profile *profile, const struct hc_fingerprint *like);
const struct hc_fingerprint *hc_profile_find_fingerprint(const struct hc_profile *profile,
                                                         const char *path);

const struct hc_process *hc_profile_add_process(struct hc_profile *profile,
                                                const struct hc_process *parent, guint32 pid,
                                                const char *command);
const struct hc_thread *hc_profile_add_thread(struct hc_profile *profile,
                                              const struct hc_process *process, guint32 tid,
                                              const char *name);
/* Does nothing if the name is the same. */
void hc_profile_rename_thread(struct hc_profile *profile, const struct hc_thread *thread,
                              const char *name);

/* Returns false, and adds nothing, if a sum would pass 2^63 - 1. */
bool hc_profile_add_row(struct hc_profile *profile, const struct hc_row *row);

/* A new array of the rows from `first` on, with one for each node and thread, timed as its last. */
GArray *hc_profile_sum_rows(const struct hc_profile *profile, guint first);

/*
 * Keeps memory flat by replacing the rows with their sums, and letting go of machine code.
 * Call it just after every writer has been flushed; rows are summed only once enough build up.
 */
void hc_profile_compact(struct hc_profile *profile);

void hc_profile_add_trigger(struct hc_profile *profile, const struct hc_trigger *trigger);

/* Reads the fields of `like` from `object` to `replaces`, and takes a reference to its code. */
const struct hc_compile *hc_profile_add_compile(struct hc_profile *profile,
                                                const struct hc_compile *like);
void hc_profile_free_compile(struct hc_profile *profile, const struct hc_compile *compile,
                             guint64 time_ns);

/* Does nothing if the value is the same. Settings start at their defaults. */
void hc_profile_set(struct hc_profile *profile, guint64 time_ns, enum hc_setting_id id,
                    double value);

/* Lost samples, of all causes. */
guint64 hc_profile_lost(const struct hc_profile *profile);
