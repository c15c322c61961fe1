#include "cli/go_programs.h"

#include <glib.h>

/* Returns NULL if there is no section of that name. */
static Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;

    if (elf_getshdrstrndx(elf, &names) < 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) &&
            g_strcmp0(elf_strptr(elf, names, header->sh_name), name) == 0)
            return section;
    return NULL;
}

bool hc_is_go_program(Elf *elf)
{
    GElf_Shdr header;

    return find_section(elf, ".go.buildinfo", &header) != NULL;
}

bool hc_go_program_uses_libc(Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = find_section(elf, ".dynsym", &header);
    Elf_Data *symbols = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;

    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

        /* With -linkshared, the runtime is in a library, which always has cgo. */
        if (name && symbol.st_shndx == SHN_UNDEF &&
            (g_str_equal(name, "pthread_create") || g_str_has_prefix(name, "runtime.")))
            return true;
    }
    return false;
}
