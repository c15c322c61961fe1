/* imports.c - a stub jumps through a slot, and the slot's relocation names the function. */
#include "views/assembly/imports.h"

#include "collector/symbols/machine_code.h"
#include "common/demangle.h"

#include <string.h>

enum { STUB_BYTES = 16 };

struct hc_imports {
    const struct hc_elf_file *file;
    GHashTable *symbols; /* by the address of the slot */
};

static void add_relocations(struct hc_imports *imports, Elf *elf, Elf_Scn *section, size_t link)
{
    Elf_Scn *table = elf_getscn(elf, link);
    Elf_Data *relocations = elf_getdata(section, NULL);
    GElf_Shdr header;
    GElf_Rela relocation;

    if (!gelf_getshdr(table, &header) || header.sh_type != SHT_DYNSYM)
        return;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        GElf_Sym symbol;
        const char *name =
            gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol)
                ? elf_strptr(elf, header.sh_link, symbol.st_name)
                : NULL;

        if (name && *name)
            g_hash_table_insert(imports->symbols, GSIZE_TO_POINTER(relocation.r_offset),
                                g_strdup(name));
    }
}

struct hc_imports *hc_imports_new(const struct hc_elf_file *file)
{
    struct hc_imports imports = {file, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(Elf) elf = hc_elf_file_read(file);
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            add_relocations(&imports, elf, section, header.sh_link);
    return g_memdup2(&imports, sizeof imports);
}

void hc_imports_free(struct hc_imports *imports)
{
    g_hash_table_unref(imports->symbols);
    g_free(imports);
}

/* [endbr64] [bnd] jmp *SLOT(%rip) */
static uint64_t x86_slot(const guint8 stub[STUB_BYTES], uint64_t address)
{
    static const guint8 endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, bnd = 0xf2, jump[] = {0xff, 0x25};
    size_t at = memcmp(stub, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
    int32_t distance;

    at += stub[at] == bnd;
    if (memcmp(stub + at, jump, sizeof jump) != 0)
        return 0;
    memcpy(&distance, stub + at + sizeof jump, sizeof distance);
    return address + at + sizeof jump + sizeof distance + distance;
}

/* [bti c]; adrp x16, PAGE; ldr x17, [x16, OFFSET] */
static uint64_t aarch64_slot(const guint8 stub[STUB_BYTES], uint64_t address)
{
    static const uint32_t bti_c = 0xd503245f, adrp_x16 = 0x90000010, ldr_x17 = 0xf9400211;
    uint32_t words[STUB_BYTES / sizeof(uint32_t)];

    memcpy(words, stub, sizeof words);
    size_t at = words[0] == bti_c;
    uint32_t adrp = words[at], ldr = words[at + 1];
    if ((adrp & 0x9f00001f) != adrp_x16 || (ldr & 0xffc003ff) != ldr_x17)
        return 0;

    uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3); /* 21 bits, with a sign */
    pages -= (pages & 1 << 20) << 1;
    return (((address + at * sizeof adrp) >> 12) + pages) * 4096 + (ldr >> 10 & 0xfff) * 8ULL;
}

char *hc_imports_name_stub(const struct hc_imports *imports, uint64_t address)
{
    g_autoptr(GBytes) code = hc_machine_code_at(imports->file, address, STUB_BYTES);
    guint8 stub[STUB_BYTES] = {0};
    if (!code)
        return NULL;

    memcpy(stub, g_bytes_get_data(code, NULL), g_bytes_get_size(code));
    uint64_t slot =
        (hc_machine_of(imports->file) == EM_X86_64 ? x86_slot : aarch64_slot)(stub, address);
    const char *symbol = g_hash_table_lookup(imports->symbols, GSIZE_TO_POINTER(slot));
    return symbol ? hc_display_name(symbol) : NULL;
}
