#include "stacks/python/chain.h"

#include "base/prefetch.h"
#include "stacks/python/frame_stack.h"

#include <sys/param.h>

enum {
    NO_RUNNER = -1,
    MOST_STEPS = 4 * HC_MOST_FRAMES, /* some frames are not shown */
    PROLOGUE_BYTES = 1024,           /* the interpreter has linked its marker by then */
    CALLERS_BYTES = 512,             /* from 3.11, a frame's callers mostly lie just below it */
    CODE_HEAD_BYTES = 192,           /* about as far as we read a code object */
};

struct chain {
    struct hc_python_reader *reader;
    const uint16_t *offsets;
    const struct hc_raw_stack *native;
    struct hc_python_stack *python;
    size_t frame_bytes;  /* as far as we read */
    int next_runner;     /* the native frames before it have been passed */
    int first_unplaced;  /* the Python frames from it on have no runner yet */
    uintptr_t top_frame; /* the first that was met in the current chunk */
    unsigned steps;
    uintptr_t milestone; /* a frame that was passed, moved at each power of two to find any loop */
};

static bool has_frame_in_cframe(const struct hc_interpreter *interpreter)
{
    return interpreter->minor_version == 11 || interpreter->minor_version == 12;
}

HC_HOT bool hc_python_chain_is_empty(struct hc_python_reader *reader, uintptr_t state)
{
    if (!has_frame_in_cframe(reader->interpreter))
        return hc_python_field(reader, state, HC_PY_THREAD_FRAME) == 0;

    /* The root has no previous one. Another's fields may not be set yet. */
    uintptr_t cframe = hc_python_field(reader, state, HC_PY_THREAD_CFRAME);
    return hc_python_field(reader, cframe, HC_PY_CFRAME_FRAME) == 0 &&
           hc_python_field(reader, cframe, HC_PY_CFRAME_PREVIOUS) == 0;
}

uintptr_t hc_python_chain_marker(struct hc_python_reader *reader, uintptr_t state)
{
    if (reader->interpreter->minor_version < HC_PY_FIRST_WITH_TABLE)
        return hc_python_field(reader, state, HC_PY_THREAD_CFRAME);

    size_t owner_at = reader->interpreter->offsets[HC_PY_FRAME_OWNER];
    uintptr_t frame = hc_python_field(reader, state, HC_PY_THREAD_FRAME);
    for (int i = 0; frame && i < MOST_STEPS; i++) {
        const void *bytes = hc_python_bytes(reader, frame, owner_at + 1);

        if (bytes && hc_python_byte_in(bytes, owner_at) >= HC_PY_FIRST_SHIM_OWNER)
            return frame;
        frame = hc_python_field(reader, frame, HC_PY_FRAME_PREVIOUS);
    }
    return 0;
}

HC_HOT static int find_runner(struct chain *chain, uintptr_t marker)
{
    const struct hc_raw_stack *native = chain->native;
    int last = native->depth - 1;

    for (int i = chain->next_runner; i < last; i++)
        if (marker >= native->stack_pointers[i] && marker < native->stack_pointers[i + 1] &&
            native->innermost_first[i].module == chain->reader->interpreter->module) {
            chain->next_runner = i + 1;
            return i;
        }
    if (native->end == HC_STACK_WHOLE || marker < native->stack_pointers[last])
        return NO_RUNNER;
    chain->next_runner = last;
    return last;
}

static bool has_unplaced(const struct chain *chain)
{
    return chain->first_unplaced < chain->python->depth;
}

static void place(struct chain *chain, int runner)
{
    chain->reader->has_failed |= runner == NO_RUNNER;
    while (has_unplaced(chain))
        chain->python->innermost_first[chain->first_unplaced++].runner = runner;
}

static bool is_interpreter_call(const struct chain *chain, int index)
{
    const struct hc_frame *frame = &chain->native->innermost_first[index];

    return frame->address - frame->offset == chain->reader->interpreter->function;
}

/* A later call's marker lies below the native stack, or where that had some other function. */
static void place_by_marker(struct chain *chain, uintptr_t marker)
{
    bool may_be_later = chain->reader->skips_later_calls && chain->next_runner == 0;
    int runner = find_runner(chain, marker);

    if (may_be_later && (runner == NO_RUNNER || !is_interpreter_call(chain, runner))) {
        chain->python->depth = chain->first_unplaced;
        chain->next_runner = 0;
    } else {
        place(chain, runner);
    }
}

static bool goes_on(const struct chain *chain)
{
    return !chain->reader->has_failed && !chain->python->is_too_deep;
}

/* Returns the bytes of a frame that the chain has not had before, or NULL. */
static inline const void *step_to(struct chain *chain, uintptr_t frame)
{
    if (frame == chain->milestone || ++chain->steps > MOST_STEPS) {
        chain->reader->has_failed = true;
        return NULL;
    }
    if (powerof2(chain->steps))
        chain->milestone = frame;
    if (!chain->top_frame && hc_range_has(chain->reader->frames, frame))
        chain->top_frame = frame;
    __builtin_prefetch((const void *)(frame - CALLERS_BYTES));
    return hc_python_bytes(chain->reader, frame, chain->frame_bytes);
}

static uintptr_t previous_of(const struct chain *chain, const void *frame)
{
    return hc_python_word_in(frame, chain->offsets[HC_PY_FRAME_PREVIOUS]);
}

static int owner_of(const struct chain *chain, const void *frame)
{
    return hc_python_byte_in(frame, chain->offsets[HC_PY_FRAME_OWNER]);
}

static inline void add(struct chain *chain, const void *frame)
{
    struct hc_python_stack *python = chain->python;
    uintptr_t code = hc_python_code_of(chain->reader->interpreter, frame);

    if (python->depth == HC_MOST_FRAMES) {
        python->is_too_deep = true;
        return;
    }
    for (size_t at = 0; at < CODE_HEAD_BYTES; at += HC_CACHE_LINE)
        __builtin_prefetch((const void *)(code + at));
    python->innermost_first[python->depth++] = (struct hc_python_call){
        .frame = {.address = code, .kind = HC_FRAME_PYTHON},
        .instruction = hc_python_word_in(frame, chain->offsets[HC_PY_FRAME_INSTRUCTION]),
    };
}

/* With its marker out of reach, a frame is run by the next call of the interpreter. */
static int next_interpreter_call(const struct chain *chain)
{
    const struct hc_raw_stack *native = chain->native;
    int i = chain->next_runner;

    while (i < native->depth - 1 && !is_interpreter_call(chain, i))
        i++;
    /* If that call is in a part of the function that the compiler moved, none may be found. */
    return i < native->depth - 1 ? i : chain->next_runner;
}

/* From 3.13: the frames of a call are followed by its shim. */
static void read_by_shims(struct chain *chain, uintptr_t state)
{
    uintptr_t frame = hc_python_field(chain->reader, state, HC_PY_THREAD_FRAME);

    for (const void *bytes; frame && goes_on(chain) && (bytes = step_to(chain, frame));) {
        if (owner_of(chain, bytes) < HC_PY_FIRST_SHIM_OWNER)
            add(chain, bytes);
        else if (has_unplaced(chain))
            place_by_marker(chain, frame);
        frame = previous_of(chain, bytes);
    }
    if (has_unplaced(chain))
        place(chain, chain->python->is_too_deep ? next_interpreter_call(chain) : NO_RUNNER);
}

static void add_up_to(struct chain *chain, uintptr_t frame, uintptr_t end)
{
    for (const void *bytes; frame != end && goes_on(chain) && (bytes = step_to(chain, frame));) {
        if (owner_of(chain, bytes) < HC_PY_FIRST_SHIM_OWNER)
            add(chain, bytes);
        frame = previous_of(chain, bytes);
    }
}

/* 3.11 and 3.12: a call's frames run from its cframe's to the previous cframe's. */
HC_HOT static void read_by_cframes(struct chain *chain, uintptr_t cframe)
{
    struct hc_python_reader *reader = chain->reader;

    for (int calls = 0; goes_on(chain); calls++) {
        uintptr_t previous = hc_python_field(reader, cframe, HC_PY_CFRAME_PREVIOUS);
        uintptr_t frame = hc_python_field(reader, cframe, HC_PY_CFRAME_FRAME);

        reader->has_failed |= calls > MOST_STEPS || (!previous && frame);
        if (!previous)
            return;
        add_up_to(chain, frame, hc_python_field(reader, previous, HC_PY_CFRAME_FRAME));
        if (has_unplaced(chain))
            place_by_marker(chain, cframe);
        cframe = previous;
    }
}

/* The last cframe is within the state, and its link is never set. greenlet adds one of its own. */
static int list_runners(struct chain *chain, uintptr_t state, int16_t runners[HC_MOST_FRAMES])
{
    uintptr_t cframe = hc_python_field(chain->reader, state, HC_PY_THREAD_CFRAME);
    int count = 0;

    for (int i = 0; cframe && cframe - state >= HC_PY_STATE_BYTES && i < HC_MOST_FRAMES; i++) {
        int runner = find_runner(chain, cframe);

        if (runner != NO_RUNNER)
            runners[count++] = (int16_t)runner;
        cframe = hc_python_field(chain->reader, cframe, HC_PY_CFRAME_PREVIOUS);
    }
    return count;
}

/*
 * 3.10: a call has one frame and one cframe, in two chains that do not refer to each other. The
 * innermost call may be in only one of them, so they are paired from the outside where they can be.
 * A generator that is only passing an exception down has no call, and goes with its caller.
 */
static void read_by_pairs(struct chain *chain, uintptr_t state)
{
    struct hc_python_stack *python = chain->python;
    struct hc_python_call *calls = python->innermost_first + python->depth;
    int16_t runners[HC_MOST_FRAMES];
    bool is_suspended[HC_MOST_FRAMES];
    int runner_count = list_runners(chain, state, runners);
    uintptr_t frame = hc_python_field(chain->reader, state, HC_PY_THREAD_FRAME);
    int count = 0;

    /* These frames are complete before they are linked. A runner shows that the state is alive. */
    chain->reader->is_in_sound_chain = runner_count > 0 && runners[0] < chain->native->depth - 1;
    for (const void *bytes; frame && goes_on(chain) && (bytes = step_to(chain, frame));) {
        add(chain, bytes);
        if (!python->is_too_deep)
            is_suspended[count++] = owner_of(chain, bytes) == HC_PY_FRAME_SUSPENDED;
        frame = previous_of(chain, bytes);
    }
    if (count > 0 && runner_count == 0)
        chain->reader->has_failed = true;
    if (chain->reader->has_failed)
        return;

    int left = python->is_too_deep ? MIN(count, runner_count) : runner_count;
    for (int i = count - 1; i >= 0; i--) {
        bool shares_call = i + 1 > left && i < count - 1 && (is_suspended[i] || left == 0);

        if (python->is_too_deep)
            calls[i].runner = runners[MIN(i, runner_count - 1)];
        else
            calls[i].runner = runners[shares_call ? left : --left];
    }
}

static bool finish(const struct chain *chain, int first)
{
    struct hc_python_stack *python = chain->python;

    if (!chain->reader->has_failed)
        hc_python_trust_code(chain->reader, chain->top_frame);
    python->depth = first + hc_python_code_frames(chain->reader, python->innermost_first + first,
                                                  python->depth - first);
    return !chain->reader->has_failed;
}

/* Such a call runs nothing yet, and its cframe may still hold what was on the stack before. */
static bool is_only_beginning(const struct chain *chain, uintptr_t cframe)
{
    const struct hc_raw_stack *native = chain->native;

    return native->innermost_first->address - chain->reader->interpreter->function <
               PROLOGUE_BYTES &&
           native->depth > 1 && cframe >= native->stack_pointers[0] &&
           cframe < native->stack_pointers[1];
}

static bool read_from_sound_cframe(struct chain *chain, uintptr_t state)
{
    const struct chain unread = *chain;
    uintptr_t cframe = hc_python_field(chain->reader, state, HC_PY_THREAD_CFRAME);

    read_by_cframes(chain, cframe);
    if (finish(chain, unread.first_unplaced) || !is_only_beginning(chain, cframe))
        return !chain->reader->has_failed;
    *chain = unread;
    chain->python->depth = unread.first_unplaced;
    chain->reader->has_failed = chain->python->is_too_deep = false;
    read_by_cframes(chain, hc_python_field(chain->reader, cframe, HC_PY_CFRAME_PREVIOUS));
    return finish(chain, unread.first_unplaced);
}

HC_HOT bool hc_python_chain_read(struct hc_python_reader *reader, uintptr_t state,
                                 const struct hc_raw_stack *native, struct hc_python_stack *python)
{
    const uint16_t *offsets = reader->interpreter->offsets;
    int first = python->depth;
    struct chain chain = {reader, offsets, native, python, .first_unplaced = first};

    for (int field = HC_PY_FRAME_PREVIOUS; field <= HC_PY_FRAME_OWNER; field++)
        chain.frame_bytes = MAX(chain.frame_bytes, roundup(offsets[field] + 1U, sizeof state));
    if (reader->interpreter->minor_version == 10) {
        read_by_pairs(&chain, state);
        finish(&chain, first);
        reader->is_in_sound_chain = false;
        return !reader->has_failed;
    }
    hc_python_trust_frames(reader, state);
    if (has_frame_in_cframe(reader->interpreter))
        return read_from_sound_cframe(&chain, state);
    read_by_shims(&chain, state);
    return finish(&chain, first);
}
