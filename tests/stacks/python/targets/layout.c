/* layout.c - built with one Python's own headers, it prints each of our numbers that differs. */
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#include "stacks/python/layout.h"

#include <stddef.h>

#define SAME(ours, theirs)                                                                         \
    if ((long)(ours) != (long)(theirs))                                                            \
    printf("%s is %ld, but %s is %ld\n", #ours, (long)(ours), #theirs, (long)(theirs))
#define FIELD(name, type, member) SAME(layout[HC_PY_##name], offsetof(type, member))

static uint16_t layout[HC_PY_FIELDS];

static unsigned state_of(PyASCIIObject string)
{
    unsigned state;

    memcpy(&state, &string.state, sizeof state);
    return state;
}

static void check_objects(void)
{
    SAME(HC_PY_OBJECT_TYPE, offsetof(PyObject, ob_type));
    SAME(HC_PY_TYPE_NAME, offsetof(PyTypeObject, tp_name));
    SAME(HC_PY_TYPE_BASIC_SIZE, offsetof(PyTypeObject, tp_basicsize));
    SAME(HC_PY_BYTES_SIZE, offsetof(PyVarObject, ob_size));
    SAME(HC_PY_BYTES_DATA, offsetof(PyBytesObject, ob_sval));
    SAME(HC_PY_STRING_LENGTH, offsetof(PyASCIIObject, length));
    SAME(HC_PY_STRING_HASH, offsetof(PyASCIIObject, hash));
    SAME(HC_PY_STRING_STATE, offsetof(PyASCIIObject, state));
    SAME(7 << HC_PY_STRING_WIDTH_SHIFT, state_of((PyASCIIObject){.state.kind = 7}));
    SAME(HC_PY_STRING_IS_COMPACT, state_of((PyASCIIObject){.state.compact = 1}));
    SAME(HC_PY_STRING_IS_ASCII, state_of((PyASCIIObject){.state.ascii = 1}));
    SAME(HC_PY_INSTRUCTION_BYTES, sizeof(_Py_CODEUNIT));
    SAME(layout[HC_PY_ASCII_END], sizeof(PyASCIIObject));
    SAME(layout[HC_PY_COMPACT_END], sizeof(PyCompactUnicodeObject));
    FIELD(COMPACT_END, PyUnicodeObject, data);
}

#if PY_MINOR_VERSION >= 13
static void check_frames(void)
{
    SAME(HC_PY_TABLE_VERSION, offsetof(_PyRuntimeState, debug_offsets.version));
    SAME(HC_PY_TABLE_FREE_THREADED, offsetof(_PyRuntimeState, debug_offsets.free_threaded));
    FIELD(RUNTIME_FINALIZING, _Py_DebugOffsets, runtime_state.finalizing);
    FIELD(RUNTIME_INTERPRETERS, _Py_DebugOffsets, runtime_state.interpreters_head);
    FIELD(INTERPRETER_NEXT, _Py_DebugOffsets, interpreter_state.next);
    FIELD(INTERPRETER_THREADS, _Py_DebugOffsets, interpreter_state.threads_head);
    FIELD(THREAD_NEXT, _Py_DebugOffsets, thread_state.next);
    FIELD(THREAD_ID, _Py_DebugOffsets, thread_state.thread_id);
    FIELD(THREAD_CHUNK, _Py_DebugOffsets, thread_state.datastack_chunk);
    FIELD(THREAD_FRAME, _Py_DebugOffsets, thread_state.current_frame);
    FIELD(FRAME_PREVIOUS, _Py_DebugOffsets, interpreter_frame.previous);
    FIELD(FRAME_CODE, _Py_DebugOffsets, interpreter_frame.executable);
    FIELD(FRAME_INSTRUCTION, _Py_DebugOffsets, interpreter_frame.instr_ptr);
    FIELD(FRAME_OWNER, _Py_DebugOffsets, interpreter_frame.owner);
    FIELD(CODE_NAME, _Py_DebugOffsets, code_object.qualname);
    FIELD(CODE_FILE, _Py_DebugOffsets, code_object.filename);
    FIELD(CODE_FIRST_LINE, _Py_DebugOffsets, code_object.firstlineno);
    FIELD(CODE_LINE_TABLE, _Py_DebugOffsets, code_object.linetable);
    FIELD(CODE_END, _Py_DebugOffsets, code_object.co_code_adaptive);
}
#else
static void check_frames(void)
{
    FIELD(RUNTIME_FINALIZING, _PyRuntimeState, _finalizing);
    FIELD(RUNTIME_INTERPRETERS, _PyRuntimeState, interpreters.head);
    FIELD(INTERPRETER_NEXT, PyInterpreterState, next);
    FIELD(THREAD_NEXT, PyThreadState, next);
    FIELD(THREAD_ID, PyThreadState, thread_id);
    FIELD(THREAD_CFRAME, PyThreadState, cframe);
    FIELD(CODE_FILE, PyCodeObject, co_filename);
    FIELD(CODE_FIRST_LINE, PyCodeObject, co_firstlineno);
    FIELD(CODE_LINE_TABLE, PyCodeObject, co_linetable);
#if PY_MINOR_VERSION == 10
    FIELD(INTERPRETER_THREADS, PyInterpreterState, tstate_head);
    FIELD(THREAD_FRAME, PyThreadState, frame);
    FIELD(CFRAME_PREVIOUS, CFrame, previous);
    FIELD(FRAME_PREVIOUS, PyFrameObject, f_back);
    FIELD(FRAME_CODE, PyFrameObject, f_code);
    FIELD(FRAME_INSTRUCTION, PyFrameObject, f_lasti);
    FIELD(FRAME_OWNER, PyFrameObject, f_state);
    FIELD(CODE_NAME, PyCodeObject, co_name);
    SAME(layout[HC_PY_CODE_END], sizeof(PyCodeObject));
    SAME(HC_PY_STATE_BYTES, sizeof(PyThreadState));
    SAME(HC_PY_FRAME_SUSPENDED, FRAME_SUSPENDED);
#else
    FIELD(INTERPRETER_THREADS, PyInterpreterState, threads.head);
    FIELD(CFRAME_PREVIOUS, _PyCFrame, previous);
    FIELD(THREAD_CHUNK, PyThreadState, datastack_chunk);
    FIELD(CFRAME_FRAME, _PyCFrame, current_frame);
    FIELD(FRAME_PREVIOUS, _PyInterpreterFrame, previous);
    FIELD(FRAME_CODE, _PyInterpreterFrame, f_code);
    FIELD(FRAME_INSTRUCTION, _PyInterpreterFrame, prev_instr);
    FIELD(FRAME_OWNER, _PyInterpreterFrame, owner);
    FIELD(CODE_NAME, PyCodeObject, co_qualname);
    FIELD(CODE_END, PyCodeObject, co_code_adaptive);
#endif
}
#endif

int main(void)
{
    if (!hc_python_layout_of(PY_MINOR_VERSION, layout))
        return 1;
    check_objects();
    check_frames();
#if PY_MINOR_VERSION >= 11
    SAME(HC_PY_FIRST_SHIM_OWNER, FRAME_OWNED_BY_FRAME_OBJECT + 1);
    SAME(HC_PY_CHUNK_TO_TOP,
         offsetof(PyThreadState, datastack_top) - offsetof(PyThreadState, datastack_chunk));
    SAME(0, offsetof(_PyStackChunk, previous));
    SAME(HC_PY_CHUNK_DATA, offsetof(_PyStackChunk, data));
#endif
#if PY_MINOR_VERSION == 11
    SAME(HC_PY_CODE_FRAME_WORDS, offsetof(PyCodeObject, co_nlocalsplus));
    SAME(HC_PY_CODE_STACK_WORDS, offsetof(PyCodeObject, co_stacksize));
    SAME(HC_PY_FRAME_HEAD_WORDS, FRAME_SPECIALS_SIZE);
#elif PY_MINOR_VERSION >= 12
    SAME(HC_PY_CODE_FRAME_WORDS, offsetof(PyCodeObject, co_framesize));
#endif
    return 0;
}
