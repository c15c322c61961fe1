#include "stacks/unwind/exports.h"

#include "stacks/unwind/file_sections.h"

#include <string.h>
#include <sys/param.h>

struct gnu_hash_table {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
    uintptr_t filter[]; /* then the buckets, then a hash for each symbol from the first */
};

static uintptr_t dynamic_address(const struct hc_mapped_module *module, int tag)
{
    for (int i = 0; i < module->segment_count; i++) {
        if (module->segments[i].p_type != PT_DYNAMIC)
            continue;

        const ElfW(Dyn) *entry = (const void *)(module->bias + module->segments[i].p_vaddr);
        /* A loader may have added the bias already, where it can write. */
        for (; hc_module_segment(module, (uintptr_t)&entry->d_un) && entry->d_tag != DT_NULL;
             entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_ptr +
                       (hc_module_segment(module, entry->d_un.d_ptr) ? 0 : module->bias);
    }
    return 0;
}

/* Its size is written nowhere, but it ends where the next of the loader's tables begins. */
struct hc_section hc_exported_symbols(const struct hc_mapped_module *module)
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
        return (struct hc_section){0};
    return (struct hc_section){(const void *)start, MIN(end - start, HC_LARGEST_SECTION)};
}

static bool holds(const struct hc_mapped_module *module, uintptr_t address, size_t size)
{
    const ElfW(Phdr) *segment = hc_module_segment(module, address);

    return segment && segment == hc_module_segment(module, address + size - 1);
}

static bool defines(const struct hc_mapped_module *module, const ElfW(Sym) * symbol,
                    uintptr_t names, const char *name)
{
    size_t size = strlen(name) + 1;

    return holds(module, (uintptr_t)symbol, sizeof *symbol) && symbol->st_shndx != SHN_UNDEF &&
           holds(module, names + symbol->st_name, size) &&
           memcmp((const char *)names + symbol->st_name, name, size) == 0;
}

static const ElfW(Sym) * find_by_hash(const struct hc_mapped_module *module,
                                      const struct gnu_hash_table *table, uintptr_t names,
                                      const char *name)
{
    const ElfW(Sym) *symbols = (const void *)dynamic_address(module, DT_SYMTAB);
    uint32_t hash = 5381;

    if (!holds(module, (uintptr_t)table, sizeof *table) || table->bucket_count == 0)
        return NULL;
    for (const char *next = name; *next; next++)
        hash = hash * 33 + (unsigned char)*next;

    const uint32_t *buckets = (const void *)(table->filter + table->filter_words);
    const uint32_t *bucket = buckets + hash % table->bucket_count;
    if (!holds(module, (uintptr_t)bucket, sizeof *bucket) || *bucket < MAX(table->first_symbol, 1))
        return NULL;

    /* The lowest bit ends a bucket's run. */
    const uint32_t *link = buckets + table->bucket_count + (*bucket - table->first_symbol);
    for (size_t i = *bucket; holds(module, (uintptr_t)link, sizeof *link); i++, link++) {
        if ((*link | 1) == (hash | 1) && defines(module, &symbols[i], names, name))
            return &symbols[i];
        if (*link & 1)
            break;
    }
    return NULL;
}

static const ElfW(Sym) *
    find_by_search(const struct hc_mapped_module *module, uintptr_t names, const char *name)
{
    struct hc_section table = hc_exported_symbols(module);
    const ElfW(Sym) *symbols = table.bytes;

    for (size_t i = 0; i < table.size / sizeof *symbols; i++)
        if (defines(module, &symbols[i], names, name))
            return &symbols[i];
    return NULL;
}

uintptr_t hc_exported_address(const struct hc_mapped_module *module, const char *name)
{
    const struct gnu_hash_table *table = (const void *)dynamic_address(module, DT_GNU_HASH);
    uintptr_t names = dynamic_address(module, DT_STRTAB);
    const ElfW(Sym) *symbol =
        table ? find_by_hash(module, table, names, name) : find_by_search(module, names, name);

    return symbol ? module->bias + symbol->st_value : 0;
}
