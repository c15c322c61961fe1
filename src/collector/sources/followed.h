/* followed.h - keeps up with the processes and threads that the kernel's perf records tell of. */
#pragma once

#include "collector/sources/outside_image.h"
#include "collector/sources/perf_rings.h"
#include "model/profile/window.h"

struct hc_followed {
    struct hc_outside_run run;
    GHashTable *processes; /* by pid */
    int rings;
    uint64_t period_ns;
    bool yields_to_library;
    struct hc_notes losses; /* that no window has yet */
    uint64_t lost_by_rings; /* the sum of what their records of losses have said */
    uint64_t lost_and_counted;
};

/* The caller sets `rings` and `period_ns`, and the run's channel, symbols and settings. */
void hc_followed_init(struct hc_followed *followed);
void hc_followed_clear(struct hc_followed *followed);

/* For a thread whose clock has just been started. Adds its process too, if that is new. */
void hc_followed_add(struct hc_followed *followed, pid_t pid, pid_t tid, bool began_earlier);
bool hc_followed_has(const struct hc_followed *followed, pid_t pid, pid_t tid);

/* An hc_perf_visitor, whose context is the hc_followed. */
void hc_followed_take(const struct perf_event_header *record, struct hc_perf_origin origin,
                      int ring, void *context);

/* A ring tells of a loss only with its next record, which may never come. The clocks know sooner.
 */
void hc_followed_count_losses(struct hc_followed *followed, uint64_t lost_in_all);

/* Announces the images that have had time to load the library, and have not. */
void hc_followed_announce(struct hc_followed *followed);

/* Ends the processes whose end was lost. */
void hc_followed_review(struct hc_followed *followed);

/* Adds the losses and notes that are new since the last call. */
void hc_followed_update_window(struct hc_followed *followed, struct hc_window *window);
