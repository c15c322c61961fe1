/* image.h - a process between one fork or exec and the next: turns its raw stacks into samples. */
#pragma once

#include "collector/naming/anonymous.h"
#include "collector/sources/recorder.h"

struct hc_image {
    struct hc_recorder *recorder;
    const struct hc_process *process;
    struct hc_code_map *code; /* its source adds a module or object before any frame names it */
    struct hc_anonymous_code *anonymous;
    guint32 local_pid;   /* 0 in another pid namespace */
    GHashTable *threads; /* the live ones that were sampled, by number */
    GHashTable *by_tid;  /* the live ones that were sampled or have waited */
};

struct hc_raw_sample {
    uint64_t time_ns; /* since the start */
    const struct hc_thread_identity *thread;
    struct hc_weight weight;
    const struct hc_frame *innermost_first;
    size_t depth;
    enum hc_stack_end end;
};

/* `forked_from` may be NULL. */
void hc_image_init(struct hc_image *image, struct hc_recorder *recorder,
                   const struct hc_process *process, const struct hc_process_record *description,
                   uint64_t time_ns, const struct hc_image *forked_from);
void hc_image_clear(struct hc_image *image);

void hc_image_add_sample(struct hc_image *image, const struct hc_raw_sample *raw);
void hc_image_end_thread(struct hc_image *image, const struct hc_thread_identity *thread);

/* For stacks whose modules and Python functions were described to a map of their own. */
const struct hc_node *hc_image_node(struct hc_image *image, struct hc_code_map *code,
                                    const struct hc_raw_sample *raw);

/* For a source that does not know threads' numbers. An empty name changes none. */
const struct hc_thread *hc_image_thread_by_tid(struct hc_image *image, pid_t tid, const char *name);
void hc_image_forget_tid(struct hc_image *image, pid_t tid);

void hc_image_keep(const struct hc_image *image, struct hc_sweep *sweep);
