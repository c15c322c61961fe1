#include "stacks/python/frame_stack.h"

#include "base/prefetch.h"

/* While Python changes chunks, the start is of one and the top of another: farther than this. */
enum { USUAL_CHUNK_BYTES = 16 * 1024 };

HC_HOT void hc_python_trust_frames(struct hc_python_reader *reader, uintptr_t state)
{
    uintptr_t field = state + reader->interpreter->offsets[HC_PY_THREAD_CHUNK];
    uintptr_t chunk = hc_python_word(reader, field);
    size_t used = hc_python_word(reader, field + HC_PY_CHUNK_TO_TOP) - chunk;

    reader->frames = (struct hc_range){chunk, chunk && used <= USUAL_CHUNK_BYTES ? used : 0};
    hc_prefetch(chunk, reader->frames.size);
}

static size_t frame_bytes(const struct hc_interpreter *interpreter, const void *code)
{
    size_t words = (uint32_t)hc_python_int_in(code, HC_PY_CODE_FRAME_WORDS);

    if (interpreter->minor_version == 11)
        words += (uint32_t)hc_python_int_in(code, HC_PY_CODE_STACK_WORDS) + HC_PY_FRAME_HEAD_WORDS;
    return words * sizeof(uintptr_t);
}

HC_HOT void hc_python_trust_code(struct hc_python_reader *reader, uintptr_t innermost)
{
    const struct hc_interpreter *interpreter = reader->interpreter;
    uintptr_t chunk = reader->frames.start;

    if (reader->memory->bytes_at || innermost - chunk >= reader->frames.size)
        return;

    /* A thread's first chunk has no link to another, and leaves its first word unused. */
    bool is_first = hc_python_word_in((const void *)chunk, 0) == 0;
    for (uintptr_t frame = chunk + HC_PY_CHUNK_DATA + is_first * sizeof frame; frame < innermost;) {
        uintptr_t code = hc_python_code_of(interpreter, (const void *)frame);

        /* A frame that is being cleared has let go of it. */
        if (code < HC_PROBED_BYTES ||
            hc_python_word_in((const void *)code, HC_PY_OBJECT_TYPE) != interpreter->code_type)
            return;
        hc_python_trust_page(reader, code);
        hc_python_trust_page(reader, code + interpreter->offsets[HC_PY_CODE_END] - 1);
        frame += frame_bytes(interpreter, (const void *)code) ?: USUAL_CHUNK_BYTES;
    }
}
