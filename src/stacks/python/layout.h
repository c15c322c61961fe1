/*
 * layout.h - where each version of CPython keeps what we read, in bytes from a structure's start.
 *
 * tests/stacks/python/targets/layout.c holds every number to that version's own headers.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { HC_OLDEST_PYTHON = 10, HC_NEWEST_PYTHON = 14 }; /* minor versions of Python 3 */

/* The same in all versions. */
enum {
    HC_PY_OBJECT_TYPE = 8,
    HC_PY_TYPE_NAME = 24,
    HC_PY_TYPE_BASIC_SIZE = 32,
    HC_PY_BYTES_SIZE = 16,
    HC_PY_BYTES_DATA = 32,
    HC_PY_STRING_LENGTH = 16,
    HC_PY_STRING_HASH = 24,
    HC_PY_STRING_STATE = 32,
    HC_PY_STRING_WIDTH_SHIFT = 2, /* three bits of the state give the bytes in a character */
    HC_PY_STRING_IS_COMPACT = 1 << 5,
    HC_PY_STRING_IS_ASCII = 1 << 6,
    HC_PY_INSTRUCTION_BYTES = 2,
};

enum {
    HC_PY_FRAME_SUSPENDED = -1, /* a frame's state in 3.10 */
    HC_PY_STATE_BYTES = 280,    /* the size of a thread's, in 3.10 */
    HC_PY_FIRST_SHIM_OWNER = 3, /* from 3.12, a frame with such an owner lies on the C stack */
};

/* From 3.11: see frame_stack.h. */
enum {
    HC_PY_CHUNK_TO_TOP = 8, /* between those two fields of a thread's state */
    HC_PY_CHUNK_DATA = 24,
    HC_PY_CODE_FRAME_WORDS = 76, /* in 3.11 only its variables, to which the next two are added */
    HC_PY_CODE_STACK_WORDS = 68,
    HC_PY_FRAME_HEAD_WORDS = 9,
};

/* From 3.13, _PyRuntime begins with a table of offsets, _Py_DebugOffsets. */
enum { HC_PY_FIRST_WITH_TABLE = 13, HC_PY_TABLE_VERSION = 8, HC_PY_TABLE_FREE_THREADED = 16 };

enum hc_python_field {
    HC_PY_RUNTIME_FINALIZING, /* the state of the thread that is shutting Python down */
    HC_PY_RUNTIME_INTERPRETERS,
    HC_PY_INTERPRETER_NEXT,
    HC_PY_INTERPRETER_THREADS,
    HC_PY_THREAD_NEXT,
    HC_PY_THREAD_ID,
    HC_PY_THREAD_FRAME, /* not in 3.11 and 3.12 */
    HC_PY_THREAD_CHUNK, /* not in 3.10 */
    HC_PY_FRAME_PREVIOUS,
    HC_PY_FRAME_CODE,
    HC_PY_FRAME_INSTRUCTION, /* an index in 3.10, and later an address */
    HC_PY_FRAME_OWNER,       /* in 3.10, the state */
    HC_PY_CODE_NAME,         /* qualified from 3.11 */
    HC_PY_CODE_FILE,
    HC_PY_CODE_FIRST_LINE,
    HC_PY_CODE_LINE_TABLE,
    HC_PY_CODE_END, /* from 3.11, the instructions begin here */
    HC_PY_TABLE_FIELDS,

    /* Up to 3.12, each call of the interpreter keeps a `cframe` on the C stack. */
    HC_PY_THREAD_CFRAME = HC_PY_TABLE_FIELDS,
    HC_PY_CFRAME_PREVIOUS,
    HC_PY_CFRAME_FRAME, /* not in 3.10 */
    HC_PY_ASCII_END,    /* where a compact string's characters begin */
    HC_PY_COMPACT_END,  /* the same if it is not ASCII; any other string points to them from here */
    HC_PY_FIELDS,
};

/*
 * False for a version that we do not know. If it has a table, the first HC_PY_TABLE_FIELDS say
 * where in that table each offset is, since those may change between its releases.
 */
bool hc_python_layout_of(int minor_version, uint16_t layout[HC_PY_FIELDS]);
