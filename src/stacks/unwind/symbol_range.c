#include "stacks/unwind/symbol_range.h"

#include "stacks/unwind/exports.h"
#include "stacks/unwind/file_sections.h"

#include <sys/param.h>

struct table {
    const ElfW(Sym) * symbols;
    size_t count;
    struct hc_range text; /* where a symbol with no size may lie; empty if some are left out */
};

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

struct hc_range hc_symbol_range(const struct hc_mapped_module *module, uintptr_t address)
{
    struct hc_file_sections file = hc_file_sections_of(module);
    struct table table = {file.symbols.bytes, file.symbols.size / sizeof *table.symbols, file.text};

    if (!table.symbols) {
        struct hc_section exported = hc_exported_symbols(module);

        table = (struct table){.symbols = exported.bytes,
                               .count = exported.size / sizeof *table.symbols};
    }

    struct hc_range range = search(&table, address - module->bias);
    range.start += module->bias;
    return range;
}
