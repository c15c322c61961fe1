/*
 * go_image.c - copies out of a Go program's file the tables that its runtime keeps.
 *
 * A C linker merges the table's section into another, and a stripped file has no symbol for it. So
 * we look for the runtime's own record of the module, which points at it and at the code.
 */
#include "collector/symbols/go_image.h"

#include "collector/symbols/elf_file.h"

enum { WORD = sizeof(uint64_t), LARGEST_SECTION = 1 << 30 };

/* Lasts as long as `elf`. NULL if the section is not all in the file. */
static const char *section_bytes(Elf_Scn *section, const GElf_Shdr *header)
{
    const Elf_Data *data = header->sh_size < LARGEST_SECTION ? elf_rawdata(section, NULL) : NULL;

    return data && data->d_size == header->sh_size ? data->d_buf : NULL;
}

/* From `address` to the end of its section; empty if it is in none. */
static GBytes *copy_from(Elf *elf, uint64_t address)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
            header.sh_type != SHT_PROGBITS || address - header.sh_addr >= header.sh_size)
            continue;

        const char *bytes = section_bytes(section, &header);
        uint64_t offset = address - header.sh_addr;
        if (bytes)
            return g_bytes_new(bytes + offset, header.sh_size - offset);
    }
    return g_bytes_new(NULL, 0);
}

/* Some linkers leave the pointers of a position-independent file zero, for the loader to fill. */
static void relocate(Elf *elf, uint64_t address, uint64_t *words, size_t count)
{
    GElf_Shdr header;
    GElf_Rela entry;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        bool is_for_loader = gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
                             header.sh_flags & SHF_ALLOC;
        Elf_Data *entries = is_for_loader ? elf_getdata(section, NULL) : NULL;

        for (int i = 0; entries && gelf_getrela(entries, i, &entry); i++)
            if (GELF_R_SYM(entry.r_info) == 0 && (entry.r_offset - address) / WORD < count)
                words[(entry.r_offset - address) / WORD] = (uint64_t)entry.r_addend;
    }
}

static bool read_module(Elf *elf, const uint64_t *words, struct hc_go_image *image)
{
    g_autoptr(GBytes) table = copy_from(elf, words[HC_GO_TABLE_WORD]);
    size_t size = g_bytes_get_size(table);

    if (!hc_go_table_open(&image->table, words, 0, g_bytes_get_data(table, NULL), size))
        return false;

    bool is_old = image->table.header.format == HC_GO_1_18;
    uint64_t extras = words[is_old ? HC_GO_EXTRAS_WORD_1_18 : HC_GO_EXTRAS_WORD_1_20];
    uint64_t offset = extras - words[HC_GO_TABLE_WORD];
    image->extras = offset < size ? g_bytes_new_from_bytes(table, offset, size - offset)
                                  : copy_from(elf, extras);
    image->table_bytes = g_steal_pointer(&table);
    return true;
}

static bool search_section(Elf *elf, const char *name, struct hc_go_image *image)
{
    enum { MOST_TRIES = 8 }; /* each copies a section */
    GElf_Shdr header;
    Elf_Scn *section = hc_find_section(elf, name, &header);
    const char *bytes = section ? section_bytes(section, &header) : NULL;

    if (!bytes || header.sh_size < HC_GO_MODULE_WORDS * WORD)
        return false;

    size_t count = header.sh_size / WORD;
    g_autofree uint64_t *words = g_memdup2(bytes, header.sh_size);
    relocate(elf, header.sh_addr, words, count);
    for (size_t i = 0, tries = 0; i + HC_GO_MODULE_WORDS <= count && tries < MOST_TRIES; i++) {
        if (!hc_may_be_go_module(words + i))
            continue;
        if (read_module(elf, words + i, image))
            return true;
        tries++;
    }
    return false;
}

bool hc_go_image_read(Elf *elf, struct hc_go_image *image)
{
    return elf && gelf_getclass(elf) == ELFCLASS64 &&
           (search_section(elf, ".go.module", image) || search_section(elf, ".noptrdata", image));
}

void hc_go_image_clear(struct hc_go_image *image)
{
    g_bytes_unref(image->table_bytes);
    g_bytes_unref(image->extras);
}
