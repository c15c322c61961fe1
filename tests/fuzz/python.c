/* python.c - any bytes, as a line table, as the memory of another Python, and as its source. */
#include "collector/naming/python_scopes.h"
#include "fuzz/fuzz.h"
#include "stacks/python/line_table.h"
#include "stacks/python/mixed_stack.h"

enum { WORD = 8, CODE_TYPE = 0x1008, RUNTIME = 0x1000, NATIVE_FRAMES = 4, STAMP = 2 };

struct made_up_memory {
    struct hc_memory memory;
    uint64_t *words;
    size_t size;
};

static int take_version(struct input *input)
{
    return HC_OLDEST_PYTHON +
           (int)take_number(input, 1) % (HC_NEWEST_PYTHON - HC_OLDEST_PYTHON + 1);
}

FUZZ_TARGET(python_lines)
{
    struct hc_line_table table = {.minor_version = take_version(&input)};
    size_t index = take_number(&input, 2);

    table.first_line = (int32_t)take_number(&input, 4);
    table.bytes = input.bytes;
    table.size = input.size;
    g_assert(hc_line_table_find(&table, index) <= INT32_MAX);
}

/* The same bytes repeat through the address space, so that any pointer leads somewhere. */
static const void *bytes_at(struct hc_memory *memory, uintptr_t address, size_t size)
{
    const struct made_up_memory *made_up = (const void *)memory;
    size_t offset = address % made_up->size;

    return size <= made_up->size - offset ? (const char *)made_up->words + offset : NULL;
}

static void read_state(const struct hc_python_state *state, struct hc_python_reader reader)
{
    static struct hc_raw_stack native;
    static struct hc_python_stack python;
    static struct hc_python_description description;
    struct hc_python_thread thread = {*reader.interpreter, state->address};

    native.depth = NATIVE_FRAMES;
    native.end = state->id % 2 ? HC_STACK_WHOLE : HC_STACK_BROKEN;
    for (int i = 0; i < NATIVE_FRAMES; i++) {
        native.innermost_first[i] = (struct hc_frame){.kind = HC_FRAME_NATIVE, .module = STAMP};
        native.stack_pointers[i] = (uintptr_t)i * 0x2000;
    }
    if (!hc_python_stack_read(&reader, &thread, state->id, &native, &python))
        return;
    for (int i = 0; i < python.depth; i++)
        if (hc_python_code_describe(&reader, &python.innermost_first[i].frame, &description))
            g_assert(description.name_and_file[description.size - 1] == '\0');
    hc_python_stack_splice(&python, &native);
}

static void keep_state(const struct hc_python_state *state, void *kept)
{
    *(struct hc_python_state *)kept = *state;
}

/* Two bytes make a word, which is then a small number as often as a pointer that can be met. */
FUZZ_TARGET(python_frames)
{
    struct hc_interpreter interpreter = {.module = STAMP,
                                         .minor_version = take_version(&input),
                                         .runtime = RUNTIME,
                                         .code_type = CODE_TYPE};
    size_t count = input.size / 2 + 1;
    g_autofree uint64_t *words = g_new(uint64_t, count);
    struct made_up_memory made_up = {{.bytes_at = bytes_at}, words, count * WORD};
    struct hc_python_reader reader = {.memory = &made_up.memory, .interpreter = &interpreter};
    struct hc_python_state state = {0};

    for (size_t i = 0; i < count; i++)
        words[i] = (int16_t)take_number(&input, 2);
    hc_python_layout_of(interpreter.minor_version, interpreter.offsets);
    hc_python_list_states(&reader, keep_state, &state);
    reader.skips_later_calls = count % 2;
    read_state(&state, reader);
}

FUZZ_TARGET(python_source)
{
    struct hc_python_scopes *scopes = hc_python_scopes_new();
    const char *path = file_of(input);

    for (guint32 line = 0; line < 40; line++)
        g_free(hc_python_scopes_qualify(scopes, line % 2 ? "area" : "<lambda>", path, line));
    hc_python_scopes_free(scopes);
}
