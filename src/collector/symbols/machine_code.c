#include "collector/symbols/machine_code.h"

#include <zlib.h>

enum { CHUNK_BYTES = 1 << 16 };

/* Finds the first executable segment from `*index` on, and steps past it. */
static bool next_segment(Elf *elf, int *index, GElf_Phdr *segment)
{
    while (gelf_getphdr(elf, (*index)++, segment))
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            return true;
    return false;
}

uint32_t hc_machine_code_crc(const struct hc_elf_file *file)
{
    g_autoptr(Elf) elf = hc_elf_file_read(file);
    g_autofree Bytef *chunk = g_malloc(CHUNK_BYTES);
    uLong crc = 0;
    GElf_Phdr segment;

    if (!elf)
        return 0;
    for (int index = 0; next_segment(elf, &index, &segment);) {
        crc = crc32(crc, (const Bytef *)&segment.p_vaddr, sizeof segment.p_vaddr);
        for (uint64_t done = 0; done < segment.p_filesz; done += CHUNK_BYTES) {
            size_t size = MIN(segment.p_filesz - done, CHUNK_BYTES);

            if (!hc_elf_file_read_at(file, segment.p_offset + done, chunk, size))
                return 0;
            crc = crc32(crc, chunk, size);
        }
    }
    return crc ?: 1;
}

GBytes *hc_machine_code_at(const struct hc_elf_file *file, uint64_t address, size_t size)
{
    g_autoptr(Elf) elf = hc_elf_file_read(file);
    GElf_Phdr segment;

    for (int index = 0; next_segment(elf, &index, &segment);) {
        uint64_t offset = address - segment.p_vaddr;
        if (offset >= segment.p_filesz)
            continue;

        size = MIN(size, segment.p_filesz - offset);
        g_autofree void *bytes = g_malloc(size);
        if (!hc_elf_file_read_at(file, segment.p_offset + offset, bytes, size))
            return NULL;
        return g_bytes_new_take(g_steal_pointer(&bytes), size);
    }
    return NULL;
}

uint16_t hc_machine_of(const struct hc_elf_file *file)
{
    g_autoptr(Elf) elf = hc_elf_file_read(file);
    GElf_Ehdr header;

    return gelf_getehdr(elf, &header) ? header.e_machine : EM_NONE;
}
