/*
 * frame_stack.h - spares probes, which are most of what reading Python's frames would cost.
 *
 * From 3.11 a thread's frames, but for generators', lie end to end in chunks. Whatever state the
 * links between them are in, the first in the current chunk is real, and its code's size for a
 * frame leads to the next. A real frame holds its code, so that can be read.
 */
#pragma once

#include "stacks/python/reader.h"

/* Lets the reader trust the used part of the state's current chunk. */
void hc_python_trust_frames(struct hc_python_reader *reader, uintptr_t state);

/* And then the code of its frames below `innermost`, which itself may not be set up yet. */
void hc_python_trust_code(struct hc_python_reader *reader, uintptr_t innermost);
