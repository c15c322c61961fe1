/* waits.h - the time that threads spent off a CPU. It is kept apart from samples, and CPU time. */
#pragma once

#include "model/profile/catalog.h"

enum hc_wait_kind {
    HC_WAIT_LOCK,
    HC_WAIT_SLEEP,
    HC_WAIT_DISK,
    HC_WAIT_NETWORK, /* or a pipe */
    HC_WAIT_CHILD,
    HC_WAIT_CPU, /* the thread was ready to run */
    HC_WAIT_OTHER,
    HC_WAIT_KINDS,
};
extern const char *const hc_wait_kind_names[HC_WAIT_KINDS]; /* for logs and JSON */
extern const char *const hc_wait_kind_words[HC_WAIT_KINDS]; /* for people */

/* The object for a wait whose stack could not be read. It is alone on its stack. */
#define HC_NAME_NO_STACK "[no stack]"

/* One thread's waiting in one place: `ns` of the `span_ns` that end at `time_ns`. */
struct hc_wait {
    guint64 time_ns;
    const struct hc_node *node;     /* the innermost frame */
    const struct hc_thread *thread; /* NULL only in totals */
    enum hc_wait_kind kind;
    guint64 count; /* of the looks that found it; may be 0 */
    guint64 ns;
    guint64 span_ns; /* hc_window_add_wait() makes it at least `ns`, so 0 is an unbroken wait */
};

/* Nanoseconds of each kind. */
struct hc_waited {
    guint64 ns[HC_WAIT_KINDS];
};

static inline void hc_waited_add(struct hc_waited *sum, const struct hc_waited *more)
{
    for (int kind = 0; kind < HC_WAIT_KINDS; kind++)
        sum->ns[kind] += more->ns[kind];
}

/* The kind that has the most time, or HC_WAIT_KINDS if none has any. */
enum hc_wait_kind hc_waited_most(const struct hc_waited *waited);

static inline struct hc_wait *hc_wait_at(const GArray *waits, guint index)
{
    return &g_array_index(waits, struct hc_wait, index);
}

static inline guint64 hc_wait_start_ns(const struct hc_wait *wait)
{
    return wait->time_ns - MIN(wait->span_ns, wait->time_ns);
}

/* The node of HC_NAME_NO_STACK. */
const struct hc_node *hc_no_stack_node(struct hc_catalog *catalog);

/* Leaves the part of a wait that lies between two times. Returns false if there is none. */
bool hc_wait_clip(struct hc_wait *wait, guint64 from_ns, guint64 to_ns);

/*
 * These shorten an array of waits from `first` on, by adding up those of one thread, stack and
 * kind. Joining takes only those that follow each other with no break, and so keeps their times.
 */
void hc_waits_join(GArray *waits, guint first);
void hc_waits_sum(GArray *waits, guint first);
