#include "stacks/python/mixed_stack.h"

#include "base/prefetch.h"

#include <sys/param.h>

/* Other threads change these lists as we read them. */
enum { MOST_INTERPRETERS = 1024, MOST_STATES = 32768 };

struct look {
    struct hc_python_reader *reader;
    uintptr_t id;
    const struct hc_raw_stack *native;
    struct hc_python_stack *python;
};

HC_HOT void hc_python_reader_init(struct hc_python_reader *reader, struct hc_memory *memory,
                                  struct hc_python_thread *thread,
                                  const struct hc_raw_stack *native, struct hc_stack_bounds bounds)
{
    uintptr_t low = native->stack_pointers[0];

    *reader = (struct hc_python_reader){.memory = memory, .interpreter = &thread->interpreter};
    if (low >= bounds.low && low < bounds.high)
        reader->stack = (struct hc_range){low, bounds.high - low};
}

/* A state that is made for a new thread has its creator's id at first, but no frames. */
static bool is_running_here(const struct look *look, uintptr_t state)
{
    return hc_python_field(look->reader, state, HC_PY_THREAD_ID) == look->id &&
           !hc_python_chain_is_empty(look->reader, state);
}

static void start_afresh(const struct look *look)
{
    look->reader->has_failed = false;
    look->python->depth = 0;
    look->python->is_too_deep = false;
}

/* By their runners, and otherwise as they were. */
static void merge(struct hc_python_stack *python, int first_new)
{
    struct hc_python_call *calls = python->innermost_first;

    for (int i = first_new; i < python->depth; i++) {
        struct hc_python_call call = calls[i];
        int k = i;

        for (; k > 0 && calls[k - 1].runner > call.runner; k--)
            calls[k] = calls[k - 1];
        calls[k] = call;
    }
}

/* A thread has a state in each subinterpreter that it is in. Returns the last, or 0. */
static uintptr_t read_all_states(const struct look *look, uintptr_t interpreter)
{
    struct hc_python_reader *reader = look->reader;
    uintptr_t found = 0;
    int states = 0;

    for (int i = 0; interpreter && i < MOST_INTERPRETERS && !reader->has_failed; i++) {
        uintptr_t state = hc_python_field(reader, interpreter, HC_PY_INTERPRETER_THREADS);
        int first_new = look->python->depth;

        while (state && !is_running_here(look, state) && !reader->has_failed) {
            state = hc_python_field(reader, state, HC_PY_THREAD_NEXT);
            reader->has_failed |= ++states > MOST_STATES;
        }
        if (state && !reader->has_failed &&
            hc_python_chain_read(reader, state, look->native, look->python)) {
            merge(look->python, first_new);
            found = state;
        }
        interpreter = hc_python_field(reader, interpreter, HC_PY_INTERPRETER_NEXT);
    }
    return found;
}

static uintptr_t runtime_field(struct hc_python_reader *reader, enum hc_python_field field)
{
    uintptr_t address = reader->interpreter->runtime + reader->interpreter->offsets[field];
    const void *bytes = hc_python_held_bytes(reader, address, sizeof address);

    return bytes ? hc_python_word_in(bytes, 0) : 0;
}

HC_HOT bool hc_python_stack_read(struct hc_python_reader *reader, struct hc_python_thread *thread,
                                 uintptr_t id, const struct hc_raw_stack *native,
                                 struct hc_python_stack *python)
{
    struct look look = {reader, id, native, python};

    start_afresh(&look);

    uintptr_t interpreter = runtime_field(reader, HC_PY_RUNTIME_INTERPRETERS);
    uintptr_t finalizing = runtime_field(reader, HC_PY_RUNTIME_FINALIZING);
    if (!interpreter)
        return !reader->has_failed;
    /* The thread that shuts Python down frees the others' frames, even while they run on in C. */
    if (finalizing && hc_python_field(reader, finalizing, HC_PY_THREAD_ID) != id)
        return false;

    bool is_alone = hc_python_field(reader, interpreter, HC_PY_INTERPRETER_NEXT) == 0;
    if (thread->state && is_alone && is_running_here(&look, thread->state) &&
        hc_python_chain_read(reader, thread->state, native, python))
        return true;
    start_afresh(&look);
    thread->state = read_all_states(&look, interpreter);
    return !reader->has_failed;
}

void hc_python_list_states(struct hc_python_reader *reader,
                           void (*visit)(const struct hc_python_state *state, void *context),
                           void *context)
{
    uintptr_t interpreter = runtime_field(reader, HC_PY_RUNTIME_INTERPRETERS);
    uintptr_t milestone =
        0; /* a state that was passed, moved at each power of two to find a loop */
    int states = 0;

    for (int i = 0; interpreter && i < MOST_INTERPRETERS; i++) {
        for (uintptr_t state = hc_python_field(reader, interpreter, HC_PY_INTERPRETER_THREADS);
             state && states++ < MOST_STATES;
             state = hc_python_field(reader, state, HC_PY_THREAD_NEXT)) {
            if (state == milestone)
                return;
            if (powerof2(states))
                milestone = state;
            visit(&(struct hc_python_state){state, hc_python_field(reader, state, HC_PY_THREAD_ID),
                                            hc_python_chain_marker(reader, state)},
                  context);
        }
        interpreter = hc_python_field(reader, interpreter, HC_PY_INTERPRETER_NEXT);
    }
}

/* With -X perf, Python calls its interpreter through a few generated bytes for each function. */
static bool is_trampoline(const struct hc_raw_stack *stack, int index)
{
    const struct hc_frame *frame = &stack->innermost_first[index];

    return index + 1 < stack->depth && frame->kind == HC_FRAME_NATIVE &&
           frame->module == HC_NO_MODULE && frame[1].module == frame[-1].module;
}

/* Gives them a kind that no frame has, and returns how many there are. */
static int mark_trampolines(const struct hc_python_stack *python, struct hc_raw_stack *stack)
{
    int count = 0;

    for (int i = 0; i < python->depth; i++) {
        int caller = python->innermost_first[i].runner + 1;

        if (i > 0 && python->innermost_first[i - 1].runner + 1 == caller) /* already looked at */
            continue;
        if (is_trampoline(stack, caller)) {
            stack->innermost_first[caller].kind = HC_FRAME_KINDS;
            count++;
        }
    }
    return count;
}

HC_HOT void hc_python_stack_splice(const struct hc_python_stack *python, struct hc_raw_stack *stack)
{
    struct hc_frame *frames = stack->innermost_first;
    int calls = python->depth;
    int count = stack->depth;

    /* A trampoline's place is taken by a frame of its function, so nothing moves inwards. */
    int depth = count + calls - mark_trampolines(python, stack);
    if (depth > HC_MOST_FRAMES || python->is_too_deep)
        stack->end = HC_STACK_TOO_DEEP;
    stack->depth = depth < HC_MOST_FRAMES ? depth : HC_MOST_FRAMES;
    while (calls > 0) {
        const struct hc_python_call *call = &python->innermost_first[calls - 1];
        const struct hc_frame *next = &frames[count - 1];

        if (call->runner == count - 1) {
            next = &call->frame;
            calls--;
        } else {
            count--;
        }
        if (next->kind != HC_FRAME_KINDS && --depth < HC_MOST_FRAMES)
            frames[depth] = *next;
    }
}
