#include "collector/symbols/python_builtins.h"

#include "collector/symbols/elf_file.h"

#include <string.h>

enum { LONGEST_NAME = 64, ALL_FLAGS = 0x2ff, CALLING_FLAGS = 0x8d };

/* PyMethodDef, which is part of Python's stable ABI. */
struct method {
    uint64_t name;
    uint64_t function;
    uint64_t flags;
    uint64_t doc;
};

struct section {
    uint64_t start;
    size_t size; /* 0 if there is none */
    char *bytes;
};

static struct section read_section(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = hc_find_section(elf, name, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

    return data && data->d_buf ? (struct section){header.sh_addr, data->d_size, data->d_buf}
                               : (struct section){0};
}

static bool holds(struct section section, uint64_t address, size_t size)
{
    return section.size >= size && address - section.start <= section.size - size;
}

/* In a file that can be loaded anywhere, a pointer may be only in its relocation. */
static void relocate(struct section data, struct section relocations)
{
    Elf64_Rela each;

    for (size_t at = 0; at + sizeof each <= relocations.size; at += sizeof each) {
        memcpy(&each, relocations.bytes + at, sizeof each);
        if (ELF64_R_SYM(each.r_info) == STN_UNDEF &&
            holds(data, each.r_offset, sizeof each.r_addend))
            memcpy(data.bytes + (each.r_offset - data.start), &each.r_addend, sizeof each.r_addend);
    }
}

static const char *identifier_at(struct section strings, uint64_t address)
{
    if (!holds(strings, address, LONGEST_NAME))
        return NULL;

    const char *text = strings.bytes + (address - strings.start);
    size_t length = 0;
    while (length < LONGEST_NAME - 1 && (g_ascii_isalnum(text[length]) || text[length] == '_'))
        length++;
    return length > 0 && !text[length] ? text : NULL;
}

GHashTable *hc_python_builtins(Elf *elf)
{
    GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct section strings = read_section(elf, ".rodata");
    struct section data = read_section(elf, ".data");
    g_autofree char *copy = g_memdup2(data.bytes, data.size);
    struct method method;

    data.bytes = copy;
    relocate(data, read_section(elf, ".rela.dyn"));
    for (size_t at = 0; at + sizeof method <= data.size; at += sizeof method.name) {
        memcpy(&method, copy + at, sizeof method);
        if (method.flags & ~(uint64_t)ALL_FLAGS || !(method.flags & CALLING_FLAGS))
            continue;

        /* Such as __getitem__ may be the very function that an operator runs. */
        const char *name = identifier_at(strings, method.name);
        if (name && !g_str_has_prefix(name, "__"))
            g_hash_table_insert(names, GSIZE_TO_POINTER(method.function),
                                g_strconcat("builtin_", name, NULL));
    }
    return names;
}
