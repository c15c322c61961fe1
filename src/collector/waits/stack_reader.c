#include "collector/waits/stack_reader.h"

#include "collector/system/clock.h"
#include "collector/unwind/other_module.h"
#include "collector/unwind/sleeping_walk.h"

/* Nothing announces a new library, and one may even take an old one's place. */
enum { MAPS_LAST_MS = 1000, MAPS_LAST_AFTER_CUT_MS = 100 };

struct hc_stack_reader {
    pid_t pid;
    struct hc_symbols *symbols;
    struct hc_other_memory *memory;
    struct hc_other_python *python;
    GHashTable *described; /* the stamps of modules */
    GArray *descriptions;  /* or NULL */
    uint64_t maps_read_ns;
    bool may_do_better;
};

static void clear_description(void *element)
{
    struct hc_description *description = element;

    g_free(description->record);
    g_clear_pointer(&description->binary, hc_binary_release);
}

static void add_description(struct hc_stack_reader *reader, struct hc_description description)
{
    if (!reader->descriptions) {
        reader->descriptions = g_array_new(FALSE, FALSE, sizeof description);
        g_array_set_clear_func(reader->descriptions, clear_description);
    }
    g_array_append_val(reader->descriptions, description);
}

static void describe_python_code(struct hc_python_code_record *record, size_t size, void *reader)
{
    add_description(
        reader, (struct hc_description){.record = g_memdup2(record, MAX(size, sizeof *record))});
}

struct hc_stack_reader *hc_stack_reader_new(pid_t pid, struct hc_symbols *symbols)
{
    struct hc_stack_reader *reader = g_new0(struct hc_stack_reader, 1);

    reader->pid = pid;
    reader->symbols = symbols;
    reader->memory = hc_other_memory_new(pid);
    reader->python = hc_other_python_new(reader->memory, describe_python_code, reader);
    reader->described = g_hash_table_new(NULL, NULL);
    return reader;
}

void hc_stack_reader_free(struct hc_stack_reader *reader)
{
    g_clear_pointer(&reader->descriptions, g_array_unref);
    g_hash_table_unref(reader->described);
    hc_other_python_free(reader->python);
    hc_other_memory_free(reader->memory);
    g_free(reader);
}

static void describe_module(struct hc_stack_reader *reader, const struct hc_frame *frame)
{
    struct hc_module_record *record = hc_other_module_record(reader->memory, frame);

    if (!record)
        return;

    struct hc_binary *binary = hc_other_module_capture(reader->symbols, reader->pid, record);
    add_description(reader, (struct hc_description){&record->head, binary});
}

static bool read_maps_if_older(struct hc_stack_reader *reader, uint64_t milliseconds)
{
    uint64_t now_ns = hc_monotonic_ns();

    if (reader->maps_read_ns && now_ns - reader->maps_read_ns < milliseconds * HC_NS_A_MS)
        return false;
    reader->maps_read_ns = now_ns;
    hc_other_memory_read_maps(reader->memory);
    return true;
}

int hc_stack_reader_read(struct hc_stack_reader *reader, const struct hc_blocked_call *call,
                         struct hc_other_python_thread *python, struct hc_raw_stack *stack)
{
    bool are_new = read_maps_if_older(reader, MAPS_LAST_MS);

    hc_walk_sleeping(reader->memory, call->stack_pointer, call->program_counter, stack);
    if (stack->end == HC_STACK_BROKEN && read_maps_if_older(reader, MAPS_LAST_AFTER_CUT_MS)) {
        hc_walk_sleeping(reader->memory, call->stack_pointer, call->program_counter, stack);
        are_new = true;
    }
    reader->may_do_better = stack->end == HC_STACK_BROKEN && !are_new;
    for (int i = 0; i < stack->depth; i++) {
        const struct hc_frame *frame = &stack->innermost_first[i];

        if (frame->module != HC_NO_MODULE &&
            g_hash_table_add(reader->described, GUINT_TO_POINTER(frame->module)))
            describe_module(reader, frame);
    }
    hc_other_python_add_frames(reader->python, python, stack);
    return hc_other_memory_end_look(reader->memory);
}

uint64_t hc_stack_reader_retry_ns(const struct hc_stack_reader *reader)
{
    return reader->may_do_better ? reader->maps_read_ns + MAPS_LAST_AFTER_CUT_MS * HC_NS_A_MS : 0;
}

GArray *hc_stack_reader_take_descriptions(struct hc_stack_reader *reader)
{
    return g_steal_pointer(&reader->descriptions);
}
