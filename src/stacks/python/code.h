/*
 * code.h - what a code object says: which function it is, and which line is running.
 *
 * A freed code object's address is soon another's, and so are its strings'. So a frame has a stamp
 * of the text itself, and it takes both address and stamp to name a function.
 */
#pragma once

#include "stacks/python/reader.h"

enum { HC_PYTHON_NAME_BYTES = 1024, HC_PYTHON_FILE_BYTES = 4096 };

struct hc_python_description {
    int32_t first_line;
    size_t size; /* of both strings, with their NULs */
    char name_and_file[HC_PYTHON_NAME_BYTES + HC_PYTHON_FILE_BYTES];
};

struct hc_python_call {
    struct hc_frame frame;
    uintptr_t instruction; /* its HC_PY_FRAME_INSTRUCTION */
    int runner; /* the native frame that runs it; the last one, if that is beyond a cut */
};

/*
 * Completes frames that have only their address, and returns how many are left without those that
 * the interpreter runs for its own ends. An address that is no live code object marks the reader.
 */
int hc_python_code_frames(struct hc_python_reader *reader, struct hc_python_call *calls, int count);

/* For a frame that this reader has made, while the thread still stands where it did. */
bool hc_python_code_describe(struct hc_python_reader *reader, const struct hc_frame *frame,
                             struct hc_python_description *description);
