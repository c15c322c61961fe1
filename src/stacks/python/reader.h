/*
 * reader.h - the checked reads of one look at a thread's Python frames.
 *
 * A signal can land while a frame is half linked, so any pointer may be stale or unset. In this
 * process, a page that is not known to be readable is probed, once in a look. A read that fails
 * gives 0 and leaves a mark, which callers test once a step.
 *
 * Work goes in passes, each of which prefetches all that the next will read.
 */
#pragma once

#include "base/hash.h"
#include "base/prefetch.h"
#include "base/readable.h"
#include "stacks/python/interpreter.h"

/* What we read is not ours, and may have been freed. */
#define HC_READS_FOREIGN_MEMORY __attribute__((no_sanitize("address", "undefined")))

enum { HC_PROBED_BYTES = 4096, HC_PROBED_PAGE_PAIRS = 64 };

struct hc_python_reader {
    struct hc_memory *memory;
    struct hc_interpreter *interpreter;
    struct hc_range stack;  /* the part of the thread's own that is in use, and needs no probe */
    struct hc_range frames; /* nor does this: see frame_stack.h */
    bool is_in_sound_chain; /* nor anything, while this is set */
    bool skips_later_calls; /* of the interpreter, that began after the native stack was taken */
    bool has_failed;
    uintptr_t readable_pages[HC_PROBED_PAGE_PAIRS][2]; /* by remainder, the latest two */
};

static inline void hc_python_trust_page(struct hc_python_reader *reader, uintptr_t address)
{
    uintptr_t page = address / HC_PROBED_BYTES;
    uintptr_t *pair = reader->readable_pages[page % HC_PROBED_PAGE_PAIRS];

    if (pair[0] != page) {
        pair[1] = pair[0];
        pair[0] = page;
    }
}

static inline bool hc_range_has(struct hc_range range, uintptr_t address)
{
    return address - range.start < range.size;
}

static inline bool hc_python_probe(struct hc_python_reader *reader, uintptr_t address)
{
    uintptr_t page = address / HC_PROBED_BYTES;
    const uintptr_t *pair = reader->readable_pages[page % HC_PROBED_PAGE_PAIRS];

    if (page == 0)
        return false;
    if (pair[0] == page || pair[1] == page || reader->is_in_sound_chain ||
        hc_range_has(reader->frames, address) || hc_range_has(reader->stack, address) ||
        hc_range_has(reader->interpreter->data, address))
        return true;
    if (!hc_word_is_readable(address & -sizeof(uintptr_t)))
        return false;
    hc_python_trust_page(reader, address);
    return true;
}

/* For part of an object that a live one holds a reference to, and that so needs no probe. */
static inline const void *hc_python_held_bytes(struct hc_python_reader *reader, uintptr_t address,
                                               size_t size)
{
    const void *bytes = (const void *)address;

    if (address < HC_PROBED_BYTES)
        bytes = NULL;
    else if (reader->memory->bytes_at)
        bytes = reader->memory->bytes_at(reader->memory, address, size);
    reader->has_failed |= !bytes;
    return bytes;
}

/* The start of a structure, less than a page of it, wherever `address` came from; or NULL. */
static inline const void *hc_python_bytes(struct hc_python_reader *reader, uintptr_t address,
                                          size_t size)
{
    bool is_in_one_page = address % HC_PROBED_BYTES + size <= HC_PROBED_BYTES;
    bool is_readable = address % sizeof(uintptr_t) == 0 &&
                       (reader->memory->bytes_at ||
                        (hc_python_probe(reader, address) &&
                         (is_in_one_page || hc_python_probe(reader, address + size - 1))));

    return hc_python_held_bytes(reader, is_readable ? address : 0, size);
}

HC_READS_FOREIGN_MEMORY static inline uintptr_t hc_python_word_in(const void *bytes, size_t offset)
{
    return *(const volatile uintptr_t *)((const char *)bytes + offset);
}

HC_READS_FOREIGN_MEMORY static inline int32_t hc_python_int_in(const void *bytes, size_t offset)
{
    return *(const int32_t *)((const char *)bytes + offset);
}

HC_READS_FOREIGN_MEMORY static inline int8_t hc_python_byte_in(const void *bytes, size_t offset)
{
    return ((const int8_t *)bytes)[offset];
}

HC_READS_FOREIGN_MEMORY static inline uint64_t hc_python_last_word(const void *bytes, size_t size)
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) unaligned_word;

    return *(const unaligned_word *)((const char *)bytes + size - sizeof(uint64_t));
}

/* `bytes` is aligned as a word is. */
static inline uint64_t hc_python_mix_bytes(uint64_t hash, const void *bytes, size_t size)
{
    uint64_t tail = 0;

    for (size_t at = 0; at + sizeof hash < size; at += sizeof hash)
        hash = hc_hash_add(hash, hc_python_word_in(bytes, at));
    if (size >= sizeof tail)
        tail = hc_python_last_word(bytes, size);
    else
        for (size_t at = 0; at < size; at++)
            tail = tail << 8 | (uint8_t)hc_python_byte_in(bytes, at);
    return hc_hash_add(hash + size, tail);
}

static inline uintptr_t hc_python_code_of(const struct hc_interpreter *interpreter,
                                          const void *frame)
{
    const uintptr_t tags = 3; /* in 3.14 */

    return hc_python_word_in(frame, interpreter->offsets[HC_PY_FRAME_CODE]) & ~tags;
}

static inline uintptr_t hc_python_word(struct hc_python_reader *reader, uintptr_t address)
{
    const void *bytes = hc_python_bytes(reader, address, sizeof(uintptr_t));

    return bytes ? hc_python_word_in(bytes, 0) : 0;
}

static inline uintptr_t hc_python_field(struct hc_python_reader *reader, uintptr_t structure,
                                        enum hc_python_field field)
{
    return hc_python_word(reader, structure + reader->interpreter->offsets[field]);
}
