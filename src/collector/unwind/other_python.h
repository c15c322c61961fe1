/* other_python.h - adds Python's frames to the stacks of another process, from its live memory. */
#pragma once

#include "channel/records.h"
#include "collector/unwind/other_memory.h"
#include "stacks/python/mixed_stack.h"

/* One for each process image. It belongs to the thread that its memory does. */
struct hc_other_python;

/* What is kept from one look at a thread to the next. It begins as zeros. */
struct hc_other_python_thread {
    struct hc_python_thread known;
    uintptr_t id; /* its pthread_t, or 0 */
};

/* Gets each function before a stack names it. Of the record's head, only the type is set. */
typedef void hc_python_code_fn(struct hc_python_code_record *record, size_t size, void *context);

enum hc_python_outcome {
    HC_PYTHON_READ,       /* there may have been no frames, or no Python */
    HC_PYTHON_LATE,       /* they are known to be of a later moment than the native ones */
    HC_PYTHON_DOUBTFUL,   /* the stack keeps only its native frames */
    HC_PYTHON_UNREADABLE, /* the same; `known.interpreter.unknown` says why */
};

struct hc_other_python *hc_other_python_new(struct hc_other_memory *memory,
                                            hc_python_code_fn *on_code, void *context);
void hc_other_python_free(struct hc_other_python *python);

/* For the stack that the memory walked last. The copy that it was given must still be there. */
enum hc_python_outcome hc_other_python_add_frames(struct hc_other_python *python,
                                                  struct hc_other_python_thread *thread,
                                                  struct hc_raw_stack *stack);
