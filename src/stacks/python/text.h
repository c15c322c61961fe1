/* text.h - Python's strings, in each of their forms. `string` is one that a live object holds. */
#pragma once

#include "stacks/python/reader.h"

/* A hash of the text. One string may come to have a second, once Python has hashed it too. */
uint64_t hc_python_text_hash(struct hc_python_reader *reader, uintptr_t string);

/*
 * Writes UTF-8 and a NUL, and returns how many bytes that is. Text with no room ends in "...".
 * Bytes that Python could not decode, as in a file's name, become those bytes again.
 */
size_t hc_python_text_copy(struct hc_python_reader *reader, uintptr_t string, char *text,
                           size_t room);
