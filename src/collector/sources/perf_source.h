/*
 * perf_source.h - samples processes from outside, and makes the records that the library would.
 *
 * A thread of its own walks each copy of a stack as it comes, however long naming takes. The
 * processes are only read, and the kernel drops our events when we end.
 */
#pragma once

#include "collector/sources/drain.h"
#include "model/profile/window.h"

struct hc_perf_source;

enum hc_following {
    /* It was started without us. Its present descendants are followed too, and its past is not. */
    HC_FOLLOW_ATTACHED,
    /* It is part of a run. An image that loads the library is left to that, and so are its forks.
     */
    HC_FOLLOW_UNLESS_PRELOADED,
};

/*
 * `channel` numbers the images, and says when to pause. Returns NULL and sets errno on failure,
 * which hc_perf_refusal_text() explains.
 */
struct hc_perf_source *hc_perf_source_new(struct hc_channel *channel, struct hc_symbols *symbols,
                                          const double settings[HC_NUMERIC_SETTINGS]);
void hc_perf_source_free(struct hc_perf_source *source);

/*
 * Follows the threads of `pid`, and all threads and children that they start, through any exec.
 * Returns 0 or an errno value. It does no harm to follow a process twice.
 */
int hc_perf_source_follow(struct hc_perf_source *source, pid_t pid, enum hc_following how);

/* The three below accept NULL, and then do nothing. */

/* Polls as readable while a process's start or end waits to be taken, or many samples do. */
int hc_perf_source_descriptor(const struct hc_perf_source *source);

/* Visits the records of all that happened until that time, of hc_monotonic_ns(). */
void hc_perf_source_take(struct hc_perf_source *source, uint64_t until_ns, hc_record_visitor *visit,
                         void *context);

/* Adds the losses and notes that are new since the last call. */
void hc_perf_source_update_window(struct hc_perf_source *source, struct hc_window *window);
