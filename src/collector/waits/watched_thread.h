/* watched_thread.h - looks at one thread, and keeps its waits until they are taken. */
#pragma once

#include "collector/waits/stack_reader.h"
#include "model/profile/waits.h"

/* Where a thread slept. It is in a g_atomic_rc_box. */
struct hc_resting_place {
    const struct hc_node *node; /* NULL until it is named; the looks never touch this */
    enum hc_wait_kind kind;
    enum hc_stack_end end;
    int depth; /* 0 if the stack could not be read */
    struct hc_frame innermost_first[];
};

struct hc_raw_wait {
    struct hc_resting_place *place; /* held; NULL for sleep that no look met */
    uint64_t end_ns;                /* of hc_monotonic_ns(), as all times here */
    uint64_t ns;
};

struct hc_watched_thread {
    struct hc_thread_files files;
    char name[HC_THREAD_NAME_BYTES];
    struct hc_time_split time_split;
    struct hc_resting_place *place;      /* held, if it was asleep at the last look */
    struct hc_resting_place *last_place; /* held: where it was last found asleep; or NULL */
    struct hc_other_python_thread python;
    uint64_t born_ns;
    uint64_t moved_ns;      /* when a look last found that it had run */
    uint64_t retry_ns;      /* when to read its stack again though it has not moved; or 0 */
    uint64_t named_ns;      /* when `name` was read */
    uint64_t changed_ns;    /* when a look last found it new, in a new place, or sleeping unseen */
    uint64_t unread_cpu_ns; /* its image's, after the look that last read it */
    bool is_counting;       /* if not, the next look only starts the split */
    bool is_name_told;
    bool has_ended;

    /* Not yet taken. */
    GArray *waits;     /* or NULL */
    uint64_t taken_ns; /* the time of the last look, when they last were */
    uint64_t queued_ns;
};

/* What the threads of a process share. */
struct hc_look_context {
    struct hc_symbols *symbols;
    struct hc_stack_reader *reader; /* NULL until a thread is found asleep */
    int denial;                     /* an errno value, once the kernel has denied a read */
    uint64_t reach_ns;              /* see time_split.h */
};

/* NULL if it is gone. Its whole life counts, unless that began before `since_ns`. */
struct hc_watched_thread *hc_watched_thread_new(pid_t pid, pid_t tid, uint64_t since_ns);
void hc_watched_thread_free(struct hc_watched_thread *thread);

/* Returns false if it is gone. */
bool hc_watched_thread_look(struct hc_watched_thread *thread, struct hc_look_context *context,
                            uint64_t now_ns);

/* For a thread that is known not to have run since the last look. */
void hc_watched_thread_stay(struct hc_watched_thread *thread, uint64_t now_ns);

/* It spent `tail_ns` off a CPU after the last look. */
void hc_watched_thread_end(struct hc_watched_thread *thread, uint64_t tail_ns, uint64_t reach_ns);

/* Returns its waits, in an array that releases their places, or NULL; and clears `queued_ns`. */
GArray *hc_watched_thread_take(struct hc_watched_thread *thread);

/* Whether a thread that has not run is where the last look found it. */
static inline bool hc_watched_thread_is_placed(const struct hc_watched_thread *thread,
                                               uint64_t now_ns)
{
    return thread->is_counting && thread->moved_ns &&
           (!thread->retry_ns || now_ns < thread->retry_ns);
}
