#include "stacks/python/code.h"

#include "base/hash.h"
#include "base/pages.h"
#include "base/prefetch.h"
#include "stacks/python/line_table.h"
#include "stacks/python/text.h"

#include <stdatomic.h>
#include <sys/param.h>

/* A table is slow to read, so lines are remembered, with a hash of this much of its start. */
enum { HASHED_BYTES = 128, REMEMBERED_LINES = 512, LINE_BITS = 24 };

enum { LARGEST_LINE_TABLE = 64 << 20 };

/* Each has a line in its low bits, and in the rest a hash of what was asked. */
HC_LARGE static _Atomic uint64_t remembered_lines[REMEMBERED_LINES];

/* A program that links libpython and names the type has a copy, which is then the one in use. */
static bool is_code_type(struct hc_python_reader *reader, uintptr_t type)
{
    static const char wanted[] = "code";

    if (type == reader->interpreter->code_type)
        return true;

    uintptr_t name = hc_python_word(reader, type + HC_PY_TYPE_NAME);
    for (size_t i = 0; i < sizeof wanted; i++) {
        uintptr_t word = hc_python_word(reader, (name + i) & -sizeof word);

        if (((const char *)&word)[(name + i) % sizeof word] != wanted[i])
            return false;
    }
    if (hc_python_word(reader, type + HC_PY_TYPE_BASIC_SIZE) !=
        reader->interpreter->offsets[HC_PY_CODE_END])
        return false;
    reader->interpreter->code_type = type;
    return true;
}

/* A freed object keeps its type, but for a count of references it has 0 or an allocator's link. */
static bool is_alive(const void *object)
{
    uintptr_t references = hc_python_word_in(object, 0);

    return (uint32_t)references != 0 && (uint16_t)(references >> 32) == 0; /* 3.14's flags follow */
}

static inline const void *live_code(struct hc_python_reader *reader, uintptr_t code)
{
    const void *bytes = hc_python_bytes(reader, code, reader->interpreter->offsets[HC_PY_CODE_END]);

    if (bytes && is_alive(bytes) &&
        is_code_type(reader, hc_python_word_in(bytes, HC_PY_OBJECT_TYPE)))
        return bytes;
    reader->has_failed = true;
    return NULL;
}

/* Negative in a frame that has not begun. */
static intptr_t index_of(const struct hc_interpreter *interpreter, uintptr_t code,
                         uintptr_t instruction)
{
    if (interpreter->minor_version == 10)
        return (int32_t)instruction;
    return (intptr_t)(instruction - code - interpreter->offsets[HC_PY_CODE_END]) /
           HC_PY_INSTRUCTION_BYTES;
}

static uint64_t key_of(const struct hc_frame *frame, const struct hc_line_table *table,
                       size_t index)
{
    uint64_t hash = hc_hash_add(hc_python_code_id(frame), table->size << 32 ^ index);

    return hc_python_mix_bytes(hash, table->bytes, MIN(table->size, HASHED_BYTES));
}

/* Chosen by what the frame alone tells, so that it can be fetched ahead. */
static _Atomic uint64_t *remembered_line_of(const struct hc_python_call *call)
{
    return &remembered_lines[hc_hash_add(call->frame.address << 16, call->instruction) %
                             REMEMBERED_LINES];
}

static uint32_t find_line(struct hc_python_reader *reader, const struct hc_python_call *call,
                          uintptr_t object, int32_t first_line)
{
    intptr_t index = index_of(reader->interpreter, call->frame.address, call->instruction);
    const void *header = index > 0 ? hc_python_held_bytes(reader, object, HC_PY_BYTES_DATA) : NULL;
    size_t size = header ? MIN(hc_python_word_in(header, HC_PY_BYTES_SIZE), LARGEST_LINE_TABLE) : 0;
    struct hc_line_table table = {
        size ? hc_python_held_bytes(reader, object + HC_PY_BYTES_DATA, size) : NULL, size,
        first_line, reader->interpreter->minor_version};
    if (!table.bytes)
        return MAX(first_line, 0);

    uint64_t key = key_of(&call->frame, &table, index);
    _Atomic uint64_t *place = remembered_line_of(call);
    uint64_t remembered = atomic_load_explicit(place, memory_order_relaxed);
    if (remembered >> LINE_BITS == key >> LINE_BITS)
        return remembered % (1 << LINE_BITS);

    uint32_t line = hc_line_table_find(&table, index);
    if (line >> LINE_BITS == 0)
        atomic_store_explicit(place, key >> LINE_BITS << LINE_BITS | line, memory_order_relaxed);
    return line;
}

static void prefetch_members(struct hc_python_reader *reader, const struct hc_python_call *call)
{
    const uint16_t *offsets = reader->interpreter->offsets;
    const void *bytes = live_code(reader, call->frame.address);

    if (!bytes)
        return;

    uintptr_t table = hc_python_word_in(bytes, offsets[HC_PY_CODE_LINE_TABLE]);
    __builtin_prefetch(
        (const void *)(hc_python_word_in(bytes, offsets[HC_PY_CODE_NAME]) + HC_PY_STRING_HASH));
    __builtin_prefetch(
        (const void *)(hc_python_word_in(bytes, offsets[HC_PY_CODE_FILE]) + HC_PY_STRING_HASH));
    __builtin_prefetch((const void *)(table + HC_PY_BYTES_SIZE));
    __builtin_prefetch((const void *)(table + HC_PY_BYTES_SIZE + HC_CACHE_LINE));
    __builtin_prefetch(remembered_line_of(call));
}

/* The code object has been found alive. */
static bool complete(struct hc_python_reader *reader, struct hc_python_call *call)
{
    const uint16_t *offsets = reader->interpreter->offsets;
    struct hc_frame *frame = &call->frame;
    const void *bytes = hc_python_held_bytes(reader, frame->address, offsets[HC_PY_CODE_END]);
    if (!bytes)
        return false;

    uintptr_t name = hc_python_word_in(bytes, offsets[HC_PY_CODE_NAME]);
    uintptr_t file = hc_python_word_in(bytes, offsets[HC_PY_CODE_FILE]);
    int32_t first_line = hc_python_int_in(bytes, offsets[HC_PY_CODE_FIRST_LINE]);
    if (name == file && first_line == 0) /* from 3.13, what checks the result of __init__ */
        return false;

    uint64_t stamp = hc_hash_add(first_line, hc_python_text_hash(reader, name));
    frame->size = hc_hash_add(stamp, hc_python_text_hash(reader, file));
    frame->offset = find_line(reader, call,
                              hc_python_word_in(bytes, offsets[HC_PY_CODE_LINE_TABLE]), first_line);
    return true;
}

HC_HOT int hc_python_code_frames(struct hc_python_reader *reader, struct hc_python_call *calls,
                                 int count)
{
    int kept = 0;

    for (int i = 0; i < count && !reader->has_failed; i++)
        prefetch_members(reader, &calls[i]);
    for (int i = 0; i < count && !reader->has_failed; i++)
        if (complete(reader, &calls[i]))
            calls[kept++] = calls[i];
    return kept;
}

bool hc_python_code_describe(struct hc_python_reader *reader, const struct hc_frame *frame,
                             struct hc_python_description *description)
{
    const uint16_t *offsets = reader->interpreter->offsets;
    const void *bytes = live_code(reader, frame->address);
    char *text = description->name_and_file;
    if (!bytes)
        return false;

    description->first_line = hc_python_int_in(bytes, offsets[HC_PY_CODE_FIRST_LINE]);
    description->size = hc_python_text_copy(
        reader, hc_python_word_in(bytes, offsets[HC_PY_CODE_NAME]), text, HC_PYTHON_NAME_BYTES);
    description->size +=
        hc_python_text_copy(reader, hc_python_word_in(bytes, offsets[HC_PY_CODE_FILE]),
                            text + description->size, HC_PYTHON_FILE_BYTES);
    return !reader->has_failed;
}
