#include "stacks/python/text.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_CHARACTERS = 4096, LONGEST_ENCODING = 4, REPLACEMENT = 0xfffd };

struct characters {
    const void *data;
    size_t count;
    size_t width;
};

static struct characters characters_of(struct hc_python_reader *reader, uintptr_t string,
                                       const void *header)
{
    const uint16_t *offsets = reader->interpreter->offsets;
    uint32_t state = hc_python_int_in(header, HC_PY_STRING_STATE);
    size_t count = MIN(hc_python_word_in(header, HC_PY_STRING_LENGTH), MOST_CHARACTERS);
    size_t width = state >> HC_PY_STRING_WIDTH_SHIFT & 7;
    uintptr_t data = string + offsets[HC_PY_COMPACT_END];

    if (count == 0 || (width != 1 && width != 2 && width != 4))
        return (struct characters){0};
    if (!(state & HC_PY_STRING_IS_COMPACT)) /* an instance of a subclass */
        data = hc_python_word(reader, data);
    else if (state & HC_PY_STRING_IS_ASCII)
        data = string + offsets[HC_PY_ASCII_END];

    const void *bytes = hc_python_held_bytes(reader, data, count * width);
    return (struct characters){bytes, bytes ? count : 0, width};
}

uint64_t hc_python_characters_hash(struct hc_python_reader *reader, uintptr_t string,
                                   const void *header)
{
    struct characters text = characters_of(reader, string, header);

    return hc_python_mix_bytes(text.width, text.data, text.count * text.width);
}

static uint32_t character_at(struct characters text, size_t index)
{
    if (text.width == 1)
        return ((const uint8_t *)text.data)[index];
    return text.width == 2 ? ((const uint16_t *)text.data)[index]
                           : ((const uint32_t *)text.data)[index];
}

static size_t encode(uint32_t character, char *bytes)
{
    bool is_escaped_byte = character >= 0xdc80 && character <= 0xdcff;

    if (is_escaped_byte || (character > 0 && character < 0x80)) {
        bytes[0] = (char)character;
        return 1;
    }
    if (character == 0 || (character >= 0xd800 && character <= 0xdfff) || character > 0x10ffff)
        character = REPLACEMENT;

    size_t size = character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3f));
    bytes[0] = (char)(0xff00 >> size | character);
    return size;
}

size_t hc_python_text_copy(struct hc_python_reader *reader, uintptr_t string, char *text,
                           size_t room)
{
    static const char cut[] = "...";
    const void *header = hc_python_text_header(reader, string);
    struct characters all = header ? characters_of(reader, string, header) : (struct characters){0};
    size_t size = 0;

    for (size_t i = 0; i < all.count; i++) {
        if (size + LONGEST_ENCODING + sizeof cut > room) {
            memcpy(text + size, cut, sizeof cut);
            return size + sizeof cut;
        }
        size += encode(character_at(all, i), text + size);
    }
    text[size] = '\0';
    return size + 1;
}
