/* text.h - Python's strings, in each of their forms. `string` is one that a live object holds. */
#pragma once

#include "stacks/python/reader.h"

static inline const void *hc_python_text_header(struct hc_python_reader *reader, uintptr_t string)
{
    return hc_python_held_bytes(reader, string, reader->interpreter->offsets[HC_PY_ASCII_END]);
}

/* For a string that Python has not hashed. */
uint64_t hc_python_characters_hash(struct hc_python_reader *reader, uintptr_t string,
                                   const void *header);

/* A hash of the text. One string may come to have a second, once Python has hashed it too. */
static inline uint64_t hc_python_text_hash(struct hc_python_reader *reader, uintptr_t string)
{
    const void *header = hc_python_text_header(reader, string);
    if (!header)
        return 0;

    uint64_t hash = hc_python_word_in(header, HC_PY_STRING_HASH);
    return hash != UINT64_MAX ? hash : hc_python_characters_hash(reader, string, header);
}

/*
 * Writes UTF-8 and a NUL, and returns how many bytes that is. Text with no room ends in "...".
 * Bytes that Python could not decode, as in a file's name, become those bytes again.
 */
size_t hc_python_text_copy(struct hc_python_reader *reader, uintptr_t string, char *text,
                           size_t room);
