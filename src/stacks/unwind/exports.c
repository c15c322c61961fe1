#include "stacks/unwind/exports.h"

#include "stacks/unwind/file_sections.h"
#include "stacks/unwind/gnu_hash.h"

#include <string.h>
#include <sys/param.h>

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

    for (size_t i = 0; i < sizeof neighbours / sizeof *neighbours; i++) {
        uintptr_t neighbour = dynamic_address(module, neighbours[i]);

        if (neighbour > start)
            end = MIN(end, neighbour);
    }
    if (!hc_module_holds(module, start, end - start))
        return (struct hc_section){0};
    return (struct hc_section){(const void *)start, MIN(end - start, HC_LARGEST_SECTION)};
}

static bool defines(const struct hc_mapped_module *module, const ElfW(Sym) * symbol,
                    uintptr_t names, const char *name)
{
    size_t size = strlen(name) + 1;

    return hc_module_holds(module, (uintptr_t)symbol, sizeof *symbol) &&
           symbol->st_shndx != SHN_UNDEF &&
           hc_module_holds(module, names + symbol->st_name, size) &&
           memcmp((const char *)names + symbol->st_name, name, size) == 0;
}

static const ElfW(Sym) * find_by_hash(const struct hc_mapped_module *module,
                                      const struct hc_gnu_hash_table *table, uintptr_t names,
                                      const char *name)
{
    const ElfW(Sym) *symbols = (const void *)dynamic_address(module, DT_SYMTAB);
    uint32_t hash = hc_gnu_hash(name);

    if (!symbols || !hc_module_holds(module, (uintptr_t)table, sizeof *table) ||
        table->bucket_count == 0)
        return NULL;

    const uint32_t *buckets = (const void *)(table->filter + table->filter_words);
    const uint32_t *bucket = buckets + hash % table->bucket_count;
    if (!hc_module_holds(module, (uintptr_t)bucket, sizeof *bucket) ||
        *bucket < MAX(table->first_hashed, 1))
        return NULL;

    /* The lowest bit ends a bucket's run. */
    const uint32_t *link = buckets + table->bucket_count + (*bucket - table->first_hashed);
    for (size_t i = *bucket; hc_module_holds(module, (uintptr_t)link, sizeof *link); i++, link++) {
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
    const struct hc_gnu_hash_table *table = (const void *)dynamic_address(module, DT_GNU_HASH);
    uintptr_t names = dynamic_address(module, DT_STRTAB);
    const ElfW(Sym) *symbol =
        table ? find_by_hash(module, table, names, name) : find_by_search(module, names, name);

    return symbol ? module->bias + symbol->st_value : 0;
}
