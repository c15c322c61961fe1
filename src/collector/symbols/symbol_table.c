/*
 * symbol_table.c - a binary's code symbols, sorted by address.
 *
 * Loading only lists and sorts. Aliases, cold parts and demangling wait for the few functions
 * that are asked for.
 */
#include "collector/symbols/symbol_table.h"

#include "collector/symbols/elf_file.h"
#include "collector/symbols/intervals.h"
#include "collector/symbols/languages.h"
#include "collector/symbols/lone_module.h"
#include "collector/symbols/python_builtins.h"
#include "common/demangle.h"

#include <inttypes.h>
#include <stdbool.h>

enum { NAME_CHUNK_BYTES = 4096, UNKNOWN_BLOCK_BYTES = 1024 };

struct symbol {
    const char *name; /* empty for a section of PLT stubs */
    uint64_t start;
    uint64_t size;
    uint64_t section_end;
    const char *source; /* the STT_FILE symbol before it, compared by address; or NULL */
    unsigned char binding;
    const struct symbol *namesake; /* the previous one of the same name */
};

struct hc_symbol_table {
    const char *module_name;
    hc_lone_module origin; /* holds the symbols' names */
    GStringChunk *names;   /* that are made here */
    GArray *symbols;       /* struct symbol, in the file's order */
    GArray *intervals;     /* one for each symbol */
    bool has_locals;       /* so a gap after a symbol is not some function that was stripped */
    GHashTable *by_name;   /* -> the last struct symbol so named; made for the first cold part */
    GHashTable *functions; /* start -> struct hc_native_function */
    GHashTable *blocks;    /* the same, for code with neither a symbol nor an unwind-table range */
    struct hc_languages *languages;
    bool is_python;
    GHashTable *python_builtins; /* start -> name; only in a stripped Python */
};

static const char *keep(struct hc_symbol_table *table, char *name)
{
    const char *kept = g_string_chunk_insert(table->names, name);
    g_free(name);
    return kept;
}

static void add_symbol(struct hc_symbol_table *table, struct symbol symbol)
{
    hc_intervals_add(table->intervals, symbol.start, symbol.start + symbol.size,
                     table->symbols->len);
    g_array_append_val(table->symbols, symbol);
}

/*
 * Assembly often leaves a function's label untyped. $x and .L labels are the assembler's own, and
 * Free Pascal's DEBUG ones bound a whole unit.
 */
static bool labels_code(const char *name, const GElf_Sym *entry, const GElf_Shdr *section)
{
    int type = GELF_ST_TYPE(entry->st_info);
    bool is_bound = *name == 'D' && (g_str_has_prefix(name, "DEBUGSTART_$") ||
                                     g_str_has_prefix(name, "DEBUGEND_$"));
    if (!*name || entry->st_shndx == SHN_UNDEF || is_bound)
        return false;
    return type == STT_FUNC || type == STT_GNU_IFUNC ||
           (type == STT_NOTYPE && (section->sh_flags & SHF_EXECINSTR) && !strchr("$.", *name));
}

static void add_elf_symbols(struct hc_symbol_table *table, int count)
{
    Dwfl_Module *module = table->origin.module;
    const char *source = NULL;
    for (int i = 1; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr loaded_at;
        Elf *owner;
        const char *name =
            dwfl_module_getsym_info(module, i, &entry, &loaded_at, NULL, &owner, NULL);
        if (!name)
            continue;
        hc_languages_notice(table->languages, name);
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
            source = g_string_chunk_insert(table->names, name);
        GElf_Shdr section = {0};
        gelf_getshdr(elf_getscn(owner, entry.st_shndx), &section);
        if (!labels_code(name, &entry, &section))
            continue;
        int binding = GELF_ST_BIND(entry.st_info);
        table->has_locals |= binding == STB_LOCAL;
        table->is_python |= g_str_equal(name, "_PyEval_EvalFrameDefault");
        add_symbol(table, (struct symbol){.name = name,
                                          .start = entry.st_value,
                                          .size = entry.st_size,
                                          .section_end = section.sh_addr + section.sh_size,
                                          .source = source,
                                          .binding = binding});
    }
}

static bool is_plt(const char *section_name)
{
    return g_str_has_prefix(section_name, ".plt") || g_str_equal(section_name, ".iplt");
}

/* A section of stubs is one unwind-table range, so it is one function too. */
static void add_plt_sections(struct hc_symbol_table *table, Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (is_plt(hc_section_name(elf, section, &header)))
            add_symbol(table, (struct symbol){
                                  .name = "", .start = header.sh_addr, .size = header.sh_size});
}

struct hc_symbol_table *hc_symbol_table_new(Elf *elf, uint64_t load_address,
                                            const char *module_name)
{
    struct hc_symbol_table *table = g_new0(struct hc_symbol_table, 1);
    table->module_name = module_name;
    table->names = g_string_chunk_new(NAME_CHUNK_BYTES);
    table->origin = hc_lone_module_new(elf, load_address);

    /* libdwfl picks .symtab, else .dynsym with MiniDebugInfo, else the dynamic segment's. */
    int count = dwfl_module_getsymtab(table->origin.module);
    table->symbols = g_array_sized_new(FALSE, FALSE, sizeof(struct symbol), MAX(count, 0));
    table->intervals = hc_intervals_new(MAX(count, 0));
    table->functions = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    table->blocks = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    table->languages = hc_languages_new();
    add_elf_symbols(table, count);
    add_plt_sections(table, elf);
    hc_intervals_sort(table->intervals);
    if (table->is_python && !table->has_locals)
        table->python_builtins = hc_python_builtins(elf);
    return table;
}

void hc_symbol_table_free(struct hc_symbol_table *table)
{
    if (!table)
        return;
    if (table->by_name)
        g_hash_table_unref(table->by_name);
    if (table->python_builtins)
        g_hash_table_unref(table->python_builtins);
    hc_languages_free(table->languages);
    g_hash_table_unref(table->blocks);
    g_hash_table_unref(table->functions);
    g_array_unref(table->intervals);
    g_array_unref(table->symbols);
    g_string_chunk_free(table->names);
    hc_lone_module_end(&table->origin);
    g_free(table);
}

static struct symbol *symbol_of(const struct hc_symbol_table *table,
                                const struct hc_interval *interval)
{
    return &g_array_index(table->symbols, struct symbol, interval->owner);
}

static const struct symbol *sorted_symbol(const struct hc_symbol_table *table, size_t index)
{
    return index < table->intervals->len ? symbol_of(table, hc_interval_at(table->intervals, index))
                                         : NULL;
}

/* The symbol whose own size covers the address; failing that, the nearest within the range. */
static const struct symbol *find_symbol(const struct hc_symbol_table *table, uint64_t address,
                                        uint64_t range_start, uint64_t range_size)
{
    const struct hc_interval *holder = hc_intervals_find(table->intervals, address);
    if (holder)
        return symbol_of(table, holder);

    size_t count = hc_intervals_up_to(table->intervals, address);
    const struct symbol *before = count > 0 ? sorted_symbol(table, count - 1) : NULL;
    const struct symbol *after = sorted_symbol(table, count);
    if (range_size == 0) {
        bool runs_on = before && before->size == 0 && address < before->section_end;
        return runs_on && table->has_locals ? before : NULL;
    }
    if (before && before->start >= range_start)
        return before;
    return after && after->start - range_start < range_size ? after : NULL;
}

static const struct symbol *best_alias(const struct hc_symbol_table *table,
                                       const struct symbol *symbol)
{
    const struct symbol *best = symbol;
    for (size_t i = hc_intervals_up_to(table->intervals, symbol->start); i > 0; i--) {
        const struct symbol *alias = sorted_symbol(table, i - 1);
        if (alias->start != symbol->start)
            break;
        bool is_sized = alias->size > 0, best_is_sized = best->size > 0;
        if (is_sized != best_is_sized
                ? is_sized
                : hc_alias_is_better(alias->name, alias->binding, best->name, best->binding))
            best = alias;
    }
    return best;
}

/* In Go, main.cold is just a function named cold. Its linker files all symbols under go.go. */
static bool is_go(const struct symbol *symbol)
{
    return g_strcmp0(symbol->source, "go.go") == 0;
}

static void index_names(struct hc_symbol_table *table)
{
    table->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < table->symbols->len; i++) {
        struct symbol *symbol = &g_array_index(table->symbols, struct symbol, i);
        symbol->namesake = g_hash_table_lookup(table->by_name, symbol->name);
        g_hash_table_insert(table->by_name, (char *)symbol->name, symbol);
    }
}

/*
 * The function that a cold part was split from: the one in its own source file, else the last so
 * named, as linkers put hidden and global symbols after the static ones. Or the symbol itself.
 */
static const struct symbol *whole_function(struct hc_symbol_table *table, const struct symbol *part)
{
    size_t length = hc_cold_parent_length(part->name);
    if (length == 0 || is_go(part))
        return part;
    if (!table->by_name)
        index_names(table);

    g_autofree char *name = g_strndup(part->name, length);
    const struct symbol *last = g_hash_table_lookup(table->by_name, name);
    for (const struct symbol *parent = last; parent; parent = parent->namesake)
        if (parent->binding == STB_LOCAL && parent->source == part->source)
            return parent;
    return last ? last : part;
}

static char *name_of(const struct hc_symbol_table *table, const struct symbol *symbol)
{
    if (!*symbol->name)
        return g_strconcat(table->module_name, "@plt", NULL);
    bool only_looks_cold = is_go(symbol) && hc_cold_parent_length(symbol->name) > 0;
    char *name = only_looks_cold ? NULL : hc_languages_name(table->languages, symbol->name);
    return name ? name : g_strdup(symbol->name);
}

static const char *name_by_address(struct hc_symbol_table *table, uint64_t start)
{
    const char *builtin = table->python_builtins
                              ? g_hash_table_lookup(table->python_builtins, GSIZE_TO_POINTER(start))
                              : NULL;
    return builtin ?: keep(table, g_strdup_printf("%s+0x%" PRIx64, table->module_name, start));
}

/* Nothing says where such functions start, so an aligned block, less its symbols, stands for one.
 */
static const struct hc_native_function *block_at(struct hc_symbol_table *table, uint64_t address)
{
    size_t count = hc_intervals_up_to(table->intervals, address);
    const struct symbol *before = count > 0 ? sorted_symbol(table, count - 1) : NULL;
    const struct symbol *after = sorted_symbol(table, count);
    uint64_t aligned = address - address % UNKNOWN_BLOCK_BYTES;
    uint64_t start = MAX(aligned, before ? before->start + before->size : 0);
    struct hc_native_function *block = g_hash_table_lookup(table->blocks, &start);
    if (block)
        return block;

    block = g_new(struct hc_native_function, 1);
    block->name = name_by_address(table, start);
    block->start = start;
    block->end = MIN(aligned + UNKNOWN_BLOCK_BYTES, after ? after->start : UINT64_MAX);
    g_hash_table_insert(table->blocks, &block->start, block);
    return block;
}

const struct hc_native_function *hc_symbol_table_function(struct hc_symbol_table *table,
                                                          uint64_t address, uint64_t range_start,
                                                          uint64_t range_size)
{
    const struct symbol *symbol = find_symbol(table, address, range_start, range_size);
    if (symbol)
        symbol = whole_function(table, symbol);
    else if (range_size == 0)
        return block_at(table, address);

    uint64_t start = symbol ? symbol->start : range_start;
    struct hc_native_function *function = g_hash_table_lookup(table->functions, &start);
    if (function)
        return function;

    function = g_new(struct hc_native_function, 1);
    function->start = start;
    function->end = range_size > 0 ? range_start + range_size : address + 1;
    if (symbol) {
        symbol = best_alias(table, symbol);
        function->name = keep(table, name_of(table, symbol));
        if (symbol->size > 0)
            function->end = start + symbol->size;
    } else {
        function->name = name_by_address(table, start);
    }
    g_hash_table_insert(table->functions, &function->start, function);
    return function;
}

struct hc_address_range hc_symbol_table_range(const struct hc_symbol_table *table, uint64_t address)
{
    const struct symbol *symbol = find_symbol(table, address, 0, 0);

    if (!symbol)
        return (struct hc_address_range){0};
    return (struct hc_address_range){symbol->start, MAX(symbol->start + symbol->size, address + 1)};
}
