#include "unwind/symbol_range.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MOST_TABLES = 64,
    MOST_SECTIONS = 96,
    MOST_SYMBOLS = 1 << 17, /* a search reads them all, in a handler */
    COMPARED_BYTES = 1024,  /* the headers, and as a rule the build id */
};

struct table {
    const ElfW(Sym) * symbols;
    size_t count;
    uint32_t module;
    struct hc_range text; /* the largest section of code, in the file's addresses */
};

/* Written only before sampling starts. */
static struct table full_tables[MOST_TABLES];
static int full_table_count;

/* The file may have been replaced since it was loaded. */
static bool read_header(int file, const struct hc_module *module, ElfW(Ehdr) * header)
{
    char start[COMPARED_BYTES];

    if (pread(file, start, sizeof start, 0) != sizeof start)
        return false;
    memcpy(header, start, sizeof *header);

    uintptr_t loaded = (uintptr_t)module->segments - header->e_phoff;
    const ElfW(Phdr) *segment = hc_module_segment(module, loaded);
    return segment && segment->p_offset == 0 && module->bias + segment->p_vaddr == loaded &&
           memcmp(start, (const void *)loaded, MIN(sizeof start, segment->p_filesz)) == 0;
}

static void map_table(int file, const struct hc_module *module)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) sections[MOST_SECTIONS];
    const ElfW(Shdr) *symbols = NULL;
    struct table table = {.module = module->stamp};

    if (!read_header(file, module, &header) || header.e_shnum > MOST_SECTIONS)
        return;

    ssize_t size = (ssize_t)(header.e_shnum * sizeof *sections);
    if (pread(file, sections, size, (off_t)header.e_shoff) != size)
        return;
    for (const ElfW(Shdr) *section = sections; section < sections + header.e_shnum; section++) {
        if (section->sh_type == SHT_SYMTAB)
            symbols = section;
        if (section->sh_flags & SHF_EXECINSTR && section->sh_size > table.text.size)
            table.text = (struct hc_range){section->sh_addr, section->sh_size};
    }

    char last_byte = 0; /* a read past the file's end would raise SIGBUS */
    if (!symbols || symbols->sh_size > MOST_SYMBOLS * sizeof *table.symbols ||
        symbols->sh_offset % sizeof(uintptr_t) != 0 ||
        pread(file, &last_byte, 1, (off_t)(symbols->sh_offset + symbols->sh_size - 1)) != 1)
        return;

    size_t slack = symbols->sh_offset % getpagesize();
    const char *pages = mmap(NULL, slack + symbols->sh_size, PROT_READ, MAP_PRIVATE, file,
                             (off_t)(symbols->sh_offset - slack));
    if (pages == MAP_FAILED)
        return;
    table.symbols = (const void *)(pages + slack);
    table.count = symbols->sh_size / sizeof *table.symbols;
    full_tables[full_table_count++] = table;
}

/* The loader, libc and this library have unwind data throughout. */
static bool may_need_table(const struct hc_module *module)
{
    return !hc_module_is_vdso(module) && module->bias != _r_debug.r_ldbase &&
           !hc_module_segment(module, (uintptr_t)getpagesize) &&
           !hc_module_segment(module, (uintptr_t)may_need_table);
}

static int map_table_of(struct dl_phdr_info *info, size_t size, void *unused)
{
    struct hc_module module;

    (void)size, (void)unused;
    if (!hc_module_find((uintptr_t)info->dlpi_phdr, &module) ||
        (module.stamp != HC_MAIN_PROGRAM && !may_need_table(&module)))
        return 0;

    int file = open(module.stamp == HC_MAIN_PROGRAM ? "/proc/self/exe" : module.name,
                    O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0) {
        map_table(file, &module);
        close(file);
    }
    return full_table_count == MOST_TABLES;
}

void hc_symbol_tables_map(void)
{
    dl_iterate_phdr(map_table_of, NULL);
}

static uintptr_t dynamic_address(const struct hc_module *module, int tag)
{
    for (int i = 0; i < module->segment_count; i++) {
        if (module->segments[i].p_type != PT_DYNAMIC)
            continue;

        const ElfW(Dyn) *entry = (const void *)(module->bias + module->segments[i].p_vaddr);
        /* The loader adds the bias to an entry only where it can write. */
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_ptr + (module->segments[i].p_flags & PF_W ? 0 : module->bias);
    }
    return 0;
}

/* Its size is written nowhere, but it ends where the next of the loader's tables begins. */
static struct table exported_table(const struct hc_module *module)
{
    static const int neighbours[] = {DT_STRTAB, DT_HASH, DT_GNU_HASH, DT_VERSYM};
    uintptr_t start = dynamic_address(module, DT_SYMTAB);
    uintptr_t end = UINTPTR_MAX;
    const ElfW(Phdr) *segment = hc_module_segment(module, start);

    for (size_t i = 0; i < sizeof neighbours / sizeof *neighbours; i++) {
        uintptr_t neighbour = dynamic_address(module, neighbours[i]);

        if (neighbour > start)
            end = MIN(end, neighbour);
    }
    if (!segment || hc_module_segment(module, end - 1) != segment)
        return (struct table){0};
    return (struct table){.symbols = (const void *)start,
                          .count = MIN((end - start) / sizeof(ElfW(Sym)), MOST_SYMBOLS)};
}

static bool starts_function(const ElfW(Sym) * symbol)
{
    int type = ELF64_ST_TYPE(symbol->st_info);

    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS &&
           (type == STT_FUNC ||
            (type == STT_NOTYPE && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL));
}

/* Assemblers often give a symbol no size. It then reaches to the next, if all are in the table. */
static struct hc_range search(const struct table *table, uintptr_t address)
{
    uintptr_t start = 0;
    uintptr_t end = table->text.start + table->text.size;
    bool has_size = false;

    for (const ElfW(Sym) *symbol = table->symbols; symbol < table->symbols + table->count;
         symbol++) {
        if (!starts_function(symbol))
            continue;
        if (address - symbol->st_value < symbol->st_size)
            return (struct hc_range){symbol->st_value, symbol->st_size};
        if (symbol->st_value > address) {
            end = MIN(end, symbol->st_value);
        } else if (symbol->st_value >= start) {
            has_size = symbol->st_size || (has_size && symbol->st_value == start);
            start = symbol->st_value;
        }
    }
    if (has_size || start < table->text.start || address >= end)
        return (struct hc_range){0};
    return (struct hc_range){start, end - start};
}

struct hc_range hc_symbol_range(const struct hc_module *module, uintptr_t address)
{
    struct table table = {0};

    for (int i = 0; i < full_table_count; i++)
        if (full_tables[i].module == module->stamp)
            table = full_tables[i];
    if (!table.symbols)
        table = exported_table(module);

    struct hc_range range = search(&table, address - module->bias);
    range.start += module->bias;
    return range;
}
