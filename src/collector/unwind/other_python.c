#include "collector/unwind/other_python.h"

#include <glib.h>

struct hc_other_python {
    struct hc_other_memory *memory;
    hc_python_code_fn *on_code;
    void *context;
    GArray *states;      /* struct hc_python_state, as they were when last listed */
    uint64_t *described; /* ids, by remainder; NULL until there is one */
};

struct hc_other_python *hc_other_python_new(struct hc_other_memory *memory,
                                            hc_python_code_fn *on_code, void *context)
{
    struct hc_other_python python = {
        .memory = memory,
        .on_code = on_code,
        .context = context,
        .states = g_array_new(FALSE, FALSE, sizeof(struct hc_python_state)),
    };

    return g_memdup2(&python, sizeof python);
}

void hc_other_python_free(struct hc_other_python *python)
{
    g_array_unref(python->states);
    g_free(python->described);
    g_free(python);
}

static void add_state(const struct hc_python_state *state, void *states)
{
    g_array_append_vals(states, state, 1);
}

static const struct hc_python_state *state_on(const GArray *states,
                                              const struct hc_raw_stack *stack)
{
    for (guint i = 0; i < states->len; i++) {
        const struct hc_python_state *state = &g_array_index(states, struct hc_python_state, i);

        if (state->marker >= stack->stack_pointers[0] &&
            state->marker < stack->stack_pointers[stack->depth - 1])
            return state;
    }
    return NULL;
}

/*
 * Nothing outside a thread tells its pthread_t, so its state is the one with a marker on its stack.
 * One list serves all threads, or a look at each of many would read the states of all.
 */
static void identify(struct hc_other_python *python, struct hc_python_reader *reader,
                     struct hc_other_python_thread *thread, const struct hc_raw_stack *stack)
{
    const struct hc_python_state *state = state_on(python->states, stack);

    if (!state || hc_python_field(reader, state->address, HC_PY_THREAD_ID) != state->id) {
        g_array_set_size(python->states, 0);
        hc_python_list_states(reader, add_state, python->states);
        state = state_on(python->states, stack);
    }
    if (state) {
        thread->id = state->id;
        thread->known.state = state->address;
    }
}

static bool describe(struct hc_other_python *python, struct hc_python_reader *reader,
                     const struct hc_frame *frame)
{
    uint64_t id = hc_python_code_id(frame);
    struct hc_python_description description;

    if (!python->described)
        python->described = g_new0(uint64_t, HC_DESCRIBED_PYTHON_CODES);
    if (python->described[id % HC_DESCRIBED_PYTHON_CODES] == id)
        return true;
    if (!hc_python_code_describe(reader, frame, &description))
        return false;

    g_autofree struct hc_python_code_record *record = g_malloc(sizeof *record + description.size);
    *record = (struct hc_python_code_record){
        .head.type = HC_RECORD_PYTHON_CODE,
        .id = id,
        .line = description.first_line,
        .is_unqualified = reader->interpreter->minor_version == 10,
    };
    memcpy(record->name_and_file, description.name_and_file, description.size);
    python->on_code(record,
                    offsetof(struct hc_python_code_record, name_and_file) + description.size,
                    python->context);
    python->described[id % HC_DESCRIBED_PYTHON_CODES] = id;
    return true;
}

static bool runs_interpreter(const struct hc_raw_stack *stack,
                             const struct hc_interpreter *interpreter)
{
    for (int i = 0; i < stack->depth; i++)
        if (stack->innermost_first[i].address - stack->innermost_first[i].offset ==
            interpreter->function)
            return true;
    return false;
}

/*
 * The thread has run on since its sample, and the copy of its stack no longer fits the rest of its
 * memory. So the chain is read as it is now, from the innermost call that the sample had as well.
 */
static bool read_present_chain(struct hc_other_python *python, struct hc_python_reader *reader,
                               struct hc_other_python_thread *thread,
                               const struct hc_raw_stack *stack, struct hc_python_stack *frames)
{
    reader->skips_later_calls = true;
    return hc_other_memory_forget_copy(python->memory) &&
           hc_python_stack_read(reader, &thread->known, thread->id, stack, frames) &&
           frames->depth > 0;
}

enum hc_python_outcome hc_other_python_add_frames(struct hc_other_python *python,
                                                  struct hc_other_python_thread *thread,
                                                  struct hc_raw_stack *stack)
{
    struct hc_memory *memory = hc_other_memory_live(python->memory);
    struct hc_python_reader reader;
    struct hc_python_stack frames;

    if (!hc_interpreter_of_stack(memory, stack, &thread->known.interpreter))
        return HC_PYTHON_READ;
    if (thread->known.interpreter.unknown)
        return HC_PYTHON_UNREADABLE;
    hc_python_reader_init(&reader, memory, &thread->known, stack, (struct hc_stack_bounds){0});
    if (!thread->id)
        identify(python, &reader, thread, stack);
    if (!thread->id)
        return runs_interpreter(stack, reader.interpreter) ? HC_PYTHON_DOUBTFUL : HC_PYTHON_READ;

    bool fits_sample = hc_python_stack_read(&reader, &thread->known, thread->id, stack, &frames);
    if (!fits_sample && !read_present_chain(python, &reader, thread, stack, &frames))
        return HC_PYTHON_DOUBTFUL;
    for (int i = 0; i < frames.depth; i++)
        if (!describe(python, &reader, &frames.innermost_first[i].frame))
            return HC_PYTHON_DOUBTFUL;
    hc_python_stack_splice(&frames, stack);
    return fits_sample ? HC_PYTHON_READ : HC_PYTHON_LATE;
}
