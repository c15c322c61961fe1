/* stack_reader.h - reads the stacks of one image's sleeping threads, and what names them. */
#pragma once

#include "collector/symbols/symbols.h"
#include "collector/unwind/other_python.h"
#include "collector/waits/thread_files.h"

#include <glib.h>

struct hc_stack_reader;

/* A module or a Python function, as the library would describe it. */
struct hc_description {
    struct hc_record *record;
    struct hc_binary *binary; /* a module's */
};

struct hc_stack_reader *hc_stack_reader_new(pid_t pid, struct hc_symbols *symbols);
void hc_stack_reader_free(struct hc_stack_reader *reader);

/*
 * The stack is of use only if the thread has slept throughout. Returns 0, or an errno value if the
 * kernel denies the reads.
 */
int hc_stack_reader_read(struct hc_stack_reader *reader, const struct hc_blocked_call *call,
                         struct hc_other_python_thread *python, struct hc_raw_stack *stack);

/* If the last stack was cut, and the maps were not read for it: from when they would be. Or 0. */
uint64_t hc_stack_reader_retry_ns(const struct hc_stack_reader *reader);

/* Those that are new since the last call, in an array that frees them; or NULL. */
GArray *hc_stack_reader_take_descriptions(struct hc_stack_reader *reader);
