/* outside_image.h - a process image that is seen from outside: makes the records that it would. */
#pragma once

#include "collector/sources/record_queue.h"
#include "collector/unwind/other_python.h"
#include "model/profile/notes.h"

/* What all such images share. */
struct hc_outside_run {
    struct hc_channel *channel;
    struct hc_symbols *symbols;
    double settings[HC_NUMERIC_SETTINGS];
    struct hc_record_queue queue;
    struct hc_notes notes;     /* that no window has yet */
    struct hc_raw_stack stack; /* of the latest sample */
};

struct hc_outside_image {
    struct hc_outside_run *run;
    pid_t pid;
    pid_t parent_pid;
    pid_t inner_pid;      /* in a pid namespace of its own, or 0 */
    uint32_t number;      /* 0 until it has been announced */
    uint32_t forked_from; /* as in its record */
    uint64_t start_ns;
    bool began_earlier; /* than the profile */
    char *command;      /* NULL until it could be read */
    char name[HC_THREAD_NAME_BYTES];
    struct hc_other_memory *memory;
    struct hc_other_python *python;
    bool has_noted_python;         /* as one that cannot be read */
    GHashTable *described_modules; /* stamps, by remainder */
};

/* One that is running already, with the modules that it has now. */
void hc_outside_image_init_found(struct hc_outside_image *image, struct hc_outside_run *run,
                                 pid_t pid, uint64_t time_ns);
void hc_outside_image_init_forked(struct hc_outside_image *image,
                                  const struct hc_outside_image *parent, pid_t pid,
                                  uint64_t time_ns);
/* Makes it the image that follows an exec, with no modules yet. */
void hc_outside_image_exec(struct hc_outside_image *image, const char *name, uint64_t time_ns);
void hc_outside_image_clear(struct hc_outside_image *image);

/* The kernel tells of an exec before it has put the arguments in place. So call this again. */
void hc_outside_image_seek_command(struct hc_outside_image *image);

/* Queues its HC_RECORD_PROCESS, unless it has. The calls below do so themselves. */
void hc_outside_image_announce(struct hc_outside_image *image);

/* `sample` needs its time, thread and weight. `registers` is NULL if there are none. */
void hc_outside_image_add_sample(struct hc_outside_image *image, struct hc_sample_record sample,
                                 const ucontext_t *registers, struct hc_stack_copy copy,
                                 struct hc_other_python_thread *python);
void hc_outside_image_end_thread(struct hc_outside_image *image,
                                 const struct hc_thread_identity *thread, uint64_t time_ns);
void hc_outside_image_exit(struct hc_outside_image *image, uint64_t time_ns);
