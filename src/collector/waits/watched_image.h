/* watched_image.h - finds the threads of one process image, and looks at those that are due. */
#pragma once

#include "collector/waits/watched_thread.h"

#include <dirent.h>

struct hc_watched_image {
    pid_t pid;
    uint64_t since_ns; /* the run's start, or the end of the last pause */
    struct hc_look_context context;
    GHashTable *threads; /* by tid. One that has ended stays until hc_watched_image_prune() */
    DIR *tasks;          /* NULL until the first look */
    uint64_t looked_ns;
    uint64_t listed_ns;
    uint64_t cpu_ns;       /* the process's clock, at the last look */
    uint64_t read_cpu_ns;  /* the part of that which the threads' own counts have shown */
    uint64_t changed_ns;   /* the latest of its threads', or the end of one */
    GArray *restless;      /* the tids of those that have run of late */
    guint brief_threads;   /* that ended within two periods of their start */
    uint64_t all_known_ns; /* the last look, if it left no thread in doubt; or 0 */
    bool must_list;
    bool was_seen; /* a look has found a live thread */
    bool has_ended;
    char *denial_text; /* or NULL */
};

struct hc_pace {
    uint64_t period_ns;
    uint64_t longest_gap_ns; /* for a thread that has long been still */
    bool takes_all;          /* even those, this once */
};

struct hc_watched_image *hc_watched_image_new(pid_t pid, uint64_t since_ns,
                                              struct hc_symbols *symbols);
void hc_watched_image_free(struct hc_watched_image *image);

void hc_watched_image_look(struct hc_watched_image *image, uint64_t now_ns, struct hc_pace pace);

/* Its threads' time counts again from the next look. */
void hc_watched_image_pause(struct hc_watched_image *image, uint64_t now_ns);

void hc_watched_image_end_thread(struct hc_watched_image *image, pid_t tid, uint64_t end_ns);

/* `cpu_ns` is the process's clock at its end, or 0 if that is not known. */
void hc_watched_image_end(struct hc_watched_image *image, uint64_t end_ns, uint64_t cpu_ns);

/* Has the first thread's split go on from an earlier image's, as after an exec. */
void hc_watched_image_inherit(struct hc_watched_image *image,
                              const struct hc_time_split *time_split);

/* Drops the threads that have ended. Their waits must have been taken. */
void hc_watched_image_prune(struct hc_watched_image *image);
