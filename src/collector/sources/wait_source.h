/* wait_source.h - has the threads of process images watched, and puts their waits in the window. */
#pragma once

#include "collector/sources/image.h"
#include "collector/waits/watcher.h"

struct hc_wait_source {
    struct hc_recorder *recorder;
    struct hc_control *control;
    struct hc_watcher *watcher; /* NULL until an image wants waits */
    uint64_t period_ns;
    GHashTable *subjects; /* by struct hc_image */
    GRand *random;

    /* Of the last image that ended with no exit, in case an exec ended it. */
    pid_t heir_pid;
    struct hc_time_split inheritance;
};

void hc_wait_source_init(struct hc_wait_source *source, struct hc_recorder *recorder,
                         struct hc_control *control);
void hc_wait_source_clear(struct hc_wait_source *source);

/* Does nothing if the record's settings want no waits. Times are since the start. */
void hc_wait_source_follow(struct hc_wait_source *source, struct hc_image *image,
                           const struct hc_process_record *record, uint64_t time_ns);

/* These three accept an image that is not followed. The last must come before it is cleared. */
void hc_wait_source_end_thread(struct hc_wait_source *source, struct hc_image *image, pid_t tid,
                               uint64_t time_ns);
void hc_wait_source_exit(struct hc_wait_source *source, struct hc_image *image,
                         const struct hc_cpu_usage *usage, uint64_t time_ns);
void hc_wait_source_forget(struct hc_wait_source *source, struct hc_image *image);

/* Takes a last look. What threads do from now on is no part of the profile. */
void hc_wait_source_finish(struct hc_wait_source *source);

/* Adds the waits since the last call. */
void hc_wait_source_update_window(struct hc_wait_source *source);

void hc_wait_source_keep(const struct hc_wait_source *source, struct hc_sweep *sweep);
