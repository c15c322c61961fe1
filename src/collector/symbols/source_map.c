/*
 * source_map.c - from addresses to source lines and inlined functions, by DWARF.
 *
 * Units are found by their own ranges, as clang writes no .debug_aranges. The first address in a
 * unit indexes all its scopes: dwarf_getscopes() would walk it for each, and skips namespaces.
 */
#include "collector/symbols/source_map.h"

#include "collector/symbols/attributes.h"
#include "collector/symbols/debug_file.h"
#include "collector/symbols/intervals.h"
#include "collector/symbols/plain_dwarf.h"
#include "collector/symbols/scoped_names.h"

#include <dwarf.h>
#include <unistd.h>

enum { MOST_NESTING = 512, TEXT_CHUNK_BYTES = 4096 };

/* Names the file into which dwz has moved some of the DWARF. */
#define SHARED_LINK ".gnu_debugaltlink"

/* A function's code, or one inlined copy of it. */
struct scope {
    Dwarf_Die die;
    struct scope *caller; /* the scope that it is inlined into, or NULL */
    bool is_described;
    struct hc_source_line site; /* if inlined, its name and the call; else its definition */
};

struct unit {
    Dwarf_Die die;
    GPtrArray *scopes; /* outer before inner; NULL until indexed */
    GArray *intervals;
};

struct hc_source_map {
    Dwarf *dwarf;
    Dwarf *shared; /* from dwz */
    struct hc_package *package;
    bool is_copy; /* whether `dwarf` is read from a plain copy */
    GArray *units;
    GArray *intervals;
    GStringChunk *text;
    struct hc_scoped_names *names;
};

/* libdw reads and inflates every section that it knows at once, but passes over an empty one. */
static void hide_unused_sections(Elf *elf, bool hides_shared_link)
{
    static const char *const unused[] = {
        ".debug_loc",      ".debug_loclists", ".debug_macro",   ".debug_macinfo",
        ".debug_pubnames", ".debug_frame",    ".debug_aranges", NULL,
    };
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = hc_section_name(elf, section, &header);
        if (g_strv_contains(unused, name) ||
            (hides_shared_link && g_str_equal(name, SHARED_LINK))) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
}

/* Ends `elf`. */
static Elf *replace_with_plain_copy(Elf *elf)
{
    int descriptor = hc_plain_dwarf_copy(elf);
    elf_end(elf);
    if (descriptor < 0)
        return NULL;
    g_autoptr(Elf) copy = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    bool is_whole = elf_cntl(copy, ELF_C_FDREAD) == 0;
    close(descriptor);
    return is_whole ? g_steal_pointer(&copy) : NULL;
}

static bool needs_copy(const struct hc_elf_file *file)
{
    g_autoptr(Elf) elf = hc_elf_file_read(file);
    return hc_has_zstd_sections(elf);
}

/* The result needs the file no more. */
static Dwarf *open_dwarf(const struct hc_elf_file *file, bool hides_shared_link, bool copies)
{
    Elf *elf = hc_elf_file_read(file);
    if (!elf)
        return NULL;
    hide_unused_sections(elf, hides_shared_link);
    if (copies && !(elf = replace_with_plain_copy(elf)))
        return NULL;
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (dwarf)
        elf_cntl(elf, ELF_C_FDDONE);
    else
        elf_end(elf);
    return dwarf;
}

static void close_dwarf(Dwarf *dwarf)
{
    Elf *elf = dwarf_getelf(dwarf);
    dwarf_end(dwarf);
    elf_end(elf);
}

static void attach_shared_dwarf(struct hc_source_map *map, const struct hc_elf_file *file,
                                struct hc_debuginfod *servers)
{
    struct hc_elf_file *shared_file = hc_find_shared_debug_file(map->dwarf, file->path, servers);
    map->shared = open_dwarf(shared_file, true, needs_copy(shared_file));
    hc_elf_file_free(shared_file);
    if (map->shared) {
        dwarf_setalt(map->dwarf, map->shared);
        return;
    }

    /* Left with the link, libdw would read whatever has that name now, of any build. */
    close_dwarf(map->dwarf);
    map->dwarf = open_dwarf(file, true, map->is_copy);
}

/* Returns whether `die` has any code. What a linker discards, it leaves at address 0 or 1. */
static bool add_ranges(GArray *intervals, Dwarf_Die *die, size_t owner)
{
    size_t before = intervals->len;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start > 1 && start < end)
            hc_intervals_add(intervals, start, end, owner);
    return intervals->len > before;
}

struct hc_source_map *hc_source_map_new(const struct hc_elf_file *file, struct hc_package *package,
                                        struct hc_debuginfod *servers)
{
    struct hc_source_map *map = g_new0(struct hc_source_map, 1);
    map->units = g_array_new(FALSE, FALSE, sizeof(struct unit));
    map->intervals = hc_intervals_new();
    map->text = g_string_chunk_new(TEXT_CHUNK_BYTES);
    map->names = hc_scoped_names_new();
    map->package = package;
    map->is_copy = package || needs_copy(file);
    map->dwarf = open_dwarf(file, false, map->is_copy);
    if (hc_has_section(dwarf_getelf(map->dwarf), SHARED_LINK))
        attach_shared_dwarf(map, file, servers);
    if (!map->dwarf)
        return map;

    struct unit unit = {0};
    for (Dwarf_CU *cu = NULL;
         dwarf_get_units(map->dwarf, cu, &cu, NULL, NULL, &unit.die, NULL) == 0;)
        if (unit.die.addr && add_ranges(map->intervals, &unit.die, map->units->len))
            g_array_append_val(map->units, unit);
    hc_intervals_sort(map->intervals);
    return map;
}

void hc_source_map_free(struct hc_source_map *map)
{
    if (!map)
        return;
    for (size_t i = 0; i < map->units->len; i++) {
        struct unit *unit = &g_array_index(map->units, struct unit, i);
        if (unit->scopes) {
            g_ptr_array_unref(unit->scopes);
            g_array_unref(unit->intervals);
        }
    }
    close_dwarf(map->dwarf);
    close_dwarf(map->shared);
    hc_package_free(map->package);
    g_array_unref(map->units);
    g_array_unref(map->intervals);
    g_string_chunk_free(map->text);
    hc_scoped_names_free(map->names);
    g_free(map);
}

static const char *intern(struct hc_source_map *map, char *text)
{
    const char *kept = text ? g_string_chunk_insert_const(map->text, text) : NULL;
    g_free(text);
    return kept;
}

/* A reproducible build has a relative compile folder, which libdw may have put in front already. */
static const char *full_path(struct hc_source_map *map, Dwarf_Die *unit, const char *file)
{
    if (!file)
        return NULL;
    const char *folder = hc_text_attribute(unit, DW_AT_comp_dir);
    if (g_path_is_absolute(file))
        return intern(map, g_canonicalize_filename(file, "/"));
    if (folder && g_path_is_absolute(folder))
        return intern(map, g_canonicalize_filename(file, folder));
    bool is_whole = !folder || g_str_has_prefix(file, folder);
    return intern(map, g_build_filename(is_whole ? "" : folder, file, NULL));
}

/* dwarf_decl_file() takes index 0 for "none", but in DWARF 5 it is the unit's own file. */
static const char *file_attribute(struct hc_source_map *map, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return full_path(map, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

static struct hc_source_line describe(struct hc_source_map *map, struct scope *scope)
{
    if (!scope->is_described) {
        bool is_inlined = scope->caller != NULL;
        Dwarf_Die *die = &scope->die;
        scope->is_described = true;
        scope->site = (struct hc_source_line){
            .function = is_inlined ? intern(map, hc_scoped_name(map->names, die)) : NULL,
            .file = file_attribute(map, die, is_inlined ? DW_AT_call_file : DW_AT_decl_file),
            .line = hc_number_attribute(die, is_inlined ? DW_AT_call_line : DW_AT_decl_line),
        };
    }
    return scope->site;
}

static void add_scopes(struct unit *unit, Dwarf_Die *parent, struct scope *enclosing, int depth)
{
    Dwarf_Die die;
    if (depth > MOST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        bool is_inlined = tag == DW_TAG_inlined_subroutine && enclosing;
        struct scope *scope = tag == DW_TAG_subprogram ? NULL : enclosing;
        if ((is_inlined || tag == DW_TAG_subprogram) &&
            add_ranges(unit->intervals, &die, unit->scopes->len)) {
            scope = g_memdup2(&(struct scope){.die = die, .caller = scope}, sizeof *scope);
            g_ptr_array_add(unit->scopes, scope);
        }
        add_scopes(unit, &die, scope, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void index_unit(struct hc_source_map *map, struct unit *unit)
{
    uint8_t type = 0;
    Dwarf_Die split = {0};
    if (map->is_copy)
        hc_link_split_unit(&unit->die, map->package);
    dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    bool is_split = type == DW_UT_skeleton && split.addr;

    unit->scopes = g_ptr_array_new_with_free_func(g_free);
    unit->intervals = hc_intervals_new();
    add_scopes(unit, is_split ? &split : &unit->die, NULL, 0);
    hc_intervals_sort(unit->intervals);

    /* libdw maps a .dwo file, and a rebuild may truncate it: be done with it now. */
    for (size_t i = 0; is_split && i < unit->scopes->len; i++)
        describe(map, unit->scopes->pdata[i]);
}

/* Gives the line table's entry for `address`, and returns its innermost scope, if any. */
static struct scope *look_up(struct hc_source_map *map, uint64_t address,
                             struct hc_source_line *line)
{
    *line = (struct hc_source_line){0};
    const struct hc_interval *interval = hc_intervals_find(map->intervals, address);
    if (!interval)
        return NULL;
    struct unit *unit = &g_array_index(map->units, struct unit, interval->owner);
    if (!unit->scopes)
        index_unit(map, unit);

    Dwarf_Line *entry = dwarf_getsrc_die(&unit->die, address);
    if (entry) {
        line->file = full_path(map, &unit->die, dwarf_linesrc(entry, NULL, NULL));
        dwarf_lineno(entry, &line->line);
    }
    interval = hc_intervals_find(unit->intervals, address);
    return interval ? unit->scopes->pdata[interval->owner] : NULL;
}

struct hc_source_line hc_source_map_declaration(struct hc_source_map *map, uint64_t address)
{
    struct hc_source_line first_line;
    struct scope *scope = look_up(map, address, &first_line);
    while (scope && scope->caller)
        scope = scope->caller;
    return scope && describe(map, scope).file ? scope->site : first_line;
}

size_t hc_source_map_lines(struct hc_source_map *map, uint64_t address,
                           struct hc_source_line *lines, size_t capacity)
{
    struct hc_source_line line;
    struct scope *scope = look_up(map, address, &line);
    if (capacity == 0 || (!scope && !line.file))
        return 0;

    size_t left = 1, count = 0;
    for (const struct scope *outer = scope; outer && outer->caller; outer = outer->caller)
        left++;
    for (; scope && scope->caller; scope = scope->caller, left--) {
        struct hc_source_line call = describe(map, scope);
        line.function = call.function;
        if (left <= capacity)
            lines[count++] = line;
        line = (struct hc_source_line){.file = call.file, .line = call.line};
    }
    lines[count++] = line;
    return count;
}
