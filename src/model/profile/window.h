/*
 * window.h - what happened in one span of a run. Its pointers lead into a catalog.
 *
 * A window is filled by one owner, who then closes it by handing it on as `const`. Adding windows
 * up gives a window for the whole of their spans. Times are nanoseconds since the run began.
 */
#pragma once

#include "base/settings.h"
#include "model/profile/notes.h"
#include "model/profile/sweep.h"
#include "model/profile/waits.h"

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

/* One sample, or a sum of several that is timed as the last of them. */
struct hc_sample {
    guint64 time_ns;
    const struct hc_node *node;     /* the innermost frame */
    const struct hc_thread *thread; /* NULL only in totals, which do not tell threads apart */
    struct hc_weight weight;
    guint64 address; /* in the running instruction, counted as its object's `start`; 0 if unknown */
};

/* After the first, as in enum hotcharge_cause. */
enum hc_cause {
    HC_CAUSE_UNKNOWN,
    HC_CAUSE_WATERMARK,
    HC_CAUSE_BUDGET,
    HC_CAUSE_PAYBACK,
    HC_CAUSE_WARM_START,
    HC_CAUSES
};
extern const char *const hc_cause_names[HC_CAUSES]; /* the first is empty */

static inline enum hc_cause hc_cause_of(guint64 public_cause)
{
    return public_cause < HC_CAUSES - 1 ? (enum hc_cause)(public_cause + 1) : HC_CAUSE_UNKNOWN;
}

struct hc_trigger {
    guint64 time_ns;
    const struct hc_object *object;
    const struct hc_process *process; /* or NULL */
    double charge;
    double share;    /* NAN if the log does not say */
    guint64 repeats; /* later firings that totals have folded into this one */
    enum hc_cause cause;
    guint run; /* see runs.h */
};

/* What the kernel counted for a process since it was last told of. See programs.h. */
struct hc_process_time {
    const struct hc_process *process; /* NULL only in totals, for those of a program that ended */
    const char *program;
    guint64 runs; /* how many those were */
    guint64 user_ns;
    guint64 system_ns;
    guint64 wall_ns; /* 0 only for a fork that only execs */
    guint64 end_ns;  /* once it has ended: the most CPU time that its own count can have missed */
};

struct hc_setting_change {
    guint64 time_ns;
    enum hc_setting_id id;
    double value;
    double previous;
};

struct hc_charge {
    const struct hc_object *object;
    double charge;
    double share;
};

/* What the samples of a view's sum stand for. See weighing.h. */
enum hc_time { HC_TIME_CPU, HC_TIME_WAIT, HC_TIME_WALL, HC_TIMES };

struct hc_window {
    guint64 start_ns;
    guint64 wall_ns;

    /* As the kernel counts it. A short window's can be negative, when a count is corrected. */
    gint64 user_ns;
    gint64 system_ns;
    bool has_kernel_times; /* when false, take the CPU time to be the sampled time */

    GArray *samples;          /* in no order */
    struct hc_weight sampled; /* their sum */
    GArray *waits;            /* each thread's in the order of their times */
    guint64 waited_ns;        /* their sum */
    guint64 looks;            /* the sum of their counts */
    GArray *triggers;
    GArray *setting_changes;
    GArray *process_times;
    struct hc_notes losses; /* of samples; each key is a cause, such as "ring full" */
    struct hc_notes notes;

    /* Set by hc_weigh(). */
    enum hc_time time;
    guint64 on_cpu_ns; /* the sampled time before that */

    /* The entries that began or changed. */
    GPtrArray *processes;
    GPtrArray *compiles;
    GPtrArray *freed_compiles;
    GPtrArray *renamed_threads;
    GPtrArray *named_nodes;

    /* As of the window's end. */
    const char *command; /* the catalog's text, or "" */
    guint64 period_ns;
    double settings[HC_NUMERIC_SETTINGS];
    GArray *charges; /* of the objects that have any; NULL if they were not taken */
    bool ended;      /* false while the run goes on, and if it or its log was cut short */
};

static inline guint64 hc_window_end_ns(const struct hc_window *window)
{
    return window->start_ns + window->wall_ns;
}

static inline const struct hc_sample *hc_window_sample(const struct hc_window *window, guint index)
{
    return &g_array_index(window->samples, struct hc_sample, index);
}

/* Start a run's first window, with the default settings, or one that follows another. */
void hc_window_init(struct hc_window *window);
void hc_window_init_after(struct hc_window *window, const struct hc_window *earlier);
void hc_window_clear(struct hc_window *window);

/* Empties a window that has been handed on, and makes it the one that follows. */
void hc_window_advance(struct hc_window *window);

/* Adds a later window. The sum keeps its own start, and its charges unless there are newer. */
void hc_window_add(struct hc_window *sum, const struct hc_window *more);

void hc_window_add_sample(struct hc_window *window, const struct hc_sample *sample);

/* Threads whose waits are equal in all else share an op in the log, so give them equal times. */
void hc_window_add_wait(struct hc_window *window, const struct hc_wait *wait);

/* Does nothing if the value is the same. */
void hc_window_set(struct hc_window *window, guint64 time_ns, enum hc_setting_id id, double value);

/* A new array with one sum for each node, thread and address, in the order of their first samples.
 */
GArray *hc_window_sum_samples(const struct hc_window *window);

/* A new array of the samples, in which those of one node and thread follow each other. */
GArray *hc_window_group_samples(const struct hc_window *window);

static inline bool hc_samples_are_one_group(const struct hc_sample *a, const struct hc_sample *b)
{
    return a->node == b->node && a->thread == b->thread;
}

/* Orders by time an array of samples, triggers or setting changes. Equals keep their order. */
void hc_sort_by_time(GArray *events);

void hc_window_keep(const struct hc_window *window, struct hc_sweep *sweep);
