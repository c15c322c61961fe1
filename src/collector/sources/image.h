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

void hc_image_keep(const struct hc_image *image, struct hc_sweep *sweep);
