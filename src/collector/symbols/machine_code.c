#include "collector/symbols/machine_code.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 1 << 16 };

/* Not through libelf, which would keep all that it has read. */
static bool read_at(const struct hc_elf_file *file, uint64_t offset, void *bytes, size_t size)
{
    if (!file->copy)
        return pread(file->descriptor, bytes, size, (off_t)offset) == (ssize_t)size;

    size_t file_size = 0;
    const char *image = elf_rawfile(file->copy, &file_size);
    if (!image || offset > file_size || size > file_size - offset)
        return false;
    memcpy(bytes, image + offset, size);
    return true;
}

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

            if (!read_at(file, segment.p_offset + done, chunk, size))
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
        if (!read_at(file, segment.p_offset + offset, bytes, size))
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
