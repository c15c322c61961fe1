/*
 * source_map.c - from addresses to source lines and inlined functions, by DWARF.
 *
 * Units are found by .debug_aranges, or else by their own ranges. The first address in a
 * unit indexes all its scopes: dwarf_getscopes() would walk it for each, and skips namespaces.
 * A unit that stands alone has a libdw handle of its own, so that it can be closed again.
 */
#include "collector/symbols/source_map.h"

#include "collector/symbols/attributes.h"
#include "collector/symbols/dwarf_file.h"
#include "collector/symbols/intervals.h"
#include "collector/symbols/scoped_names.h"
#include "collector/symbols/unit_lines.h"
#include "collector/symbols/unit_list.h"
#include "collector/system/clock.h"

#include <dwarf.h>

enum { MOST_NESTING = 512, TEXT_CHUNK_BYTES = 4096 };

/*
 * A unit that is closed may have to be indexed again, at a cost that follows its size. So closing
 * spends an allowance of bytes, which comes back slowly.
 */
enum { MOST_ALLOWANCE = 1 << 20, ALLOWANCE_PER_SECOND = 32 << 10, LEAST_COST = 4 << 10 };

/* While their ranges are read, one handle serves this many units. */
enum { UNITS_IN_A_BATCH = 64 };

/* A function's code, or one inlined copy of it. */
struct scope {
    Dwarf_Die die;
    struct open_unit *unit;
    struct scope *caller; /* the scope that it is inlined into, or NULL */
    bool is_described;
    struct hc_source_line site; /* if inlined, its name and the call; else its definition */
};

struct unit {
    size_t offset;
    struct open_unit *open; /* or NULL */
};

struct open_unit {
    size_t number; /* its place in `units` */
    struct hc_dwarf_part part;
    Dwarf *own_handle;             /* NULL if it is read through the whole file's */
    struct hc_scoped_names *names; /* goes with the handle */
    Dwarf_Die die;
    struct hc_unit_lines *lines;
    GPtrArray *scopes; /* outer before inner */
    GArray *intervals;
    GList link; /* in `closable`, if it has its own handle */
    gint64 used_us;
};

struct hc_source_map {
    struct hc_dwarf_file *file; /* or NULL */
    struct hc_package *package;
    GArray *units; /* those that have code */
    GArray *intervals;
    bool has_unlisted_units; /* whether they have been added */
    GQueue closable;         /* open units, the last used first */
    gint64 allowance, allowance_at_us;
    GStringChunk *text;
    struct hc_scoped_names *names; /* of the whole file's handle */
};

static struct unit *unit_at(const struct hc_source_map *map, size_t number)
{
    return &g_array_index(map->units, struct unit, number);
}

/* What a linker discards, it leaves at address 0 or 1. */
static bool is_code(uint64_t start, uint64_t end)
{
    return start > 1 && start < end;
}

/* Returns whether `die` has any code. */
static bool add_ranges(GArray *intervals, Dwarf_Die *die, size_t owner)
{
    size_t before = intervals->len;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (is_code(start, end))
            hc_intervals_add(intervals, start, end, owner);
    return intervals->len > before;
}

/* Gives the root entry of the unit at `offset`. Returns the next unit's offset, or 0. */
static Dwarf_Off read_unit(Dwarf *dwarf, Dwarf_Off offset, Dwarf_Die *die)
{
    Dwarf_Off next;
    size_t header_size;
    bool is_read = dwarf_nextcu(dwarf, offset, &next, &header_size, NULL, NULL, NULL) == 0 &&
                   next > offset && dwarf_offdie(dwarf, offset + header_size, die);
    return is_read ? next : 0;
}

static void add_listed_range(size_t unit_offset, uint64_t start, uint64_t end, void *context)
{
    struct hc_source_map *map = context;
    if (!is_code(start, end))
        return;
    if (map->units->len == 0 || unit_at(map, map->units->len - 1)->offset != unit_offset)
        g_array_append_vals(map->units, &(struct unit){.offset = unit_offset}, 1);
    hc_intervals_add(map->intervals, start, end, map->units->len - 1);
}

/* Returns the size of the units that it has read, from `start` up to one that is listed. */
static size_t add_batch_of_units(struct hc_source_map *map, size_t start, GHashTable *listed)
{
    struct hc_dwarf_part rest = {start, map->file->info_size - start};
    Dwarf *dwarf = hc_dwarf_file_begin(map->file, rest);
    Dwarf_Off offset = 0, next;
    Dwarf_Die die;
    for (int i = 0; i < UNITS_IN_A_BATCH; i++) {
        if (g_hash_table_contains(listed, GSIZE_TO_POINTER(start + offset)) ||
            !(next = read_unit(dwarf, offset, &die)))
            break;
        if (add_ranges(map->intervals, &die, map->units->len))
            g_array_append_vals(map->units, &(struct unit){.offset = start + offset}, 1);
        offset = MIN(next, rest.size);
    }
    dwarf_end(dwarf);
    return offset;
}

static void add_unlisted_units(struct hc_source_map *map)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < map->units->len; i++)
        g_hash_table_add(listed, GSIZE_TO_POINTER(unit_at(map, i)->offset));

    for (size_t start = 0, size = 1; size > 0 && start < map->file->info_size; start += size)
        size = g_hash_table_contains(listed, GSIZE_TO_POINTER(start))
                   ? hc_unit_at(map->file, start).size
                   : add_batch_of_units(map, start, listed);
    hc_intervals_sort(map->intervals);
    map->has_unlisted_units = true;
}

struct hc_source_map *hc_source_map_new(const struct hc_elf_file *file, struct hc_package *package,
                                        struct hc_debuginfod *servers)
{
    struct hc_source_map *map = g_new0(struct hc_source_map, 1);
    map->units = g_array_new(FALSE, FALSE, sizeof(struct unit));
    map->intervals = hc_intervals_new(0);
    map->text = g_string_chunk_new(TEXT_CHUNK_BYTES);
    map->names = hc_scoped_names_new();
    map->package = package;
    map->allowance = MOST_ALLOWANCE;
    map->allowance_at_us = hc_monotonic_us();
    map->file = hc_dwarf_file_open(file, package != NULL, servers);
    if (!map->file)
        return map;

    hc_visit_listed_ranges(map->file, add_listed_range, map);
    hc_intervals_sort(map->intervals);
    return map;
}

static void close_unit(struct hc_source_map *map, struct open_unit *open)
{
    if (!open)
        return;
    if (open->own_handle) {
        hc_scoped_names_free(open->names);
        dwarf_end(open->own_handle);
    }
    hc_unit_lines_free(open->lines);
    g_ptr_array_unref(open->scopes);
    g_array_unref(open->intervals);
    unit_at(map, open->number)->open = NULL;
    g_free(open);
}

void hc_source_map_free(struct hc_source_map *map)
{
    if (!map)
        return;
    for (size_t i = 0; i < map->units->len; i++)
        close_unit(map, unit_at(map, i)->open);
    hc_dwarf_file_close(map->file);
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
static const char *file_attribute(struct hc_source_map *map, struct scope *scope, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(&scope->die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5))
        return NULL;
    if (attribute.cu == scope->unit->die.cu)
        return full_path(map, &unit, hc_unit_lines_file(scope->unit->lines, index));
    if (dwarf_getsrcfiles(&unit, &files, NULL) != 0)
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
            .function = is_inlined ? intern(map, hc_scoped_name(scope->unit->names, die)) : NULL,
            .file = file_attribute(map, scope, is_inlined ? DW_AT_call_file : DW_AT_decl_file),
            .line = hc_number_attribute(die, is_inlined ? DW_AT_call_line : DW_AT_decl_line),
        };
    }
    return scope->site;
}

static void add_scopes(struct open_unit *unit, Dwarf_Die *parent, struct scope *enclosing,
                       int depth)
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
            scope = g_memdup2(&(struct scope){.die = die, .unit = unit, .caller = scope},
                              sizeof *scope);
            g_ptr_array_add(unit->scopes, scope);
        }
        add_scopes(unit, &die, scope, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void index_unit(struct hc_source_map *map, struct open_unit *unit)
{
    uint8_t type = 0;
    Dwarf_Die split = {0};
    if (map->file->is_copy)
        hc_link_split_unit(&unit->die, map->package, map->file->folder);
    dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    bool is_split = type == DW_UT_skeleton && split.addr;

    unit->scopes = g_ptr_array_new_with_free_func(g_free);
    unit->intervals = hc_intervals_new(0);
    add_scopes(unit, is_split ? &split : &unit->die, NULL, 0);
    hc_intervals_sort(unit->intervals);

    /* libdw maps a .dwo file, and a rebuild may truncate it: be done with it now. */
    for (size_t i = 0; is_split && i < unit->scopes->len; i++)
        describe(map, unit->scopes->pdata[i]);
}

/* With a handle of their own, as libdw frees its far larger table only with the handle. */
static struct hc_unit_lines *read_lines(struct hc_source_map *map, struct hc_dwarf_part part)
{
    Dwarf_Die die;
    Dwarf *dwarf = hc_dwarf_file_begin(map->file, part);
    struct hc_unit_lines *lines = read_unit(dwarf, 0, &die) ? hc_unit_lines_new(&die) : NULL;
    dwarf_end(dwarf);
    return lines;
}

/* NULL if it cannot be read. */
static struct open_unit *open_unit(struct hc_source_map *map, size_t number)
{
    struct hc_dwarf_part part = hc_unit_at(map->file, unit_at(map, number)->offset);
    struct hc_unit_lines *lines = part.size > 0 ? read_lines(map, part) : NULL;
    if (!lines)
        return NULL;

    Dwarf_Die die;
    Dwarf *own_handle = hc_dwarf_file_begin(map->file, part);
    if (!read_unit(own_handle, 0, &die) || !hc_unit_stands_alone(&die)) {
        g_clear_pointer(&own_handle, dwarf_end);
        hc_dwarf_file_show_whole(map->file);
        if (!read_unit(map->file->whole, part.offset, &die)) {
            hc_unit_lines_free(lines);
            return NULL;
        }
    }

    struct open_unit *open = g_new0(struct open_unit, 1);
    open->number = number;
    open->part = part;
    open->own_handle = own_handle;
    open->names = own_handle ? hc_scoped_names_new() : map->names;
    open->die = die;
    open->lines = lines;
    index_unit(map, open);
    return open;
}

static void mark_as_used(struct hc_source_map *map, struct open_unit *open)
{
    if (open->link.data)
        g_queue_unlink(&map->closable, &open->link);
    open->link.data = open;
    open->used_us = hc_monotonic_us();
    g_queue_push_head_link(&map->closable, &open->link);
}

bool hc_source_map_close_units(struct hc_source_map *map, gint64 unused_since_us)
{
    gint64 now_us = hc_monotonic_us();
    gint64 earned = (now_us - map->allowance_at_us) * ALLOWANCE_PER_SECOND / G_USEC_PER_SEC;
    map->allowance = MIN(map->allowance + earned, MOST_ALLOWANCE);
    map->allowance_at_us = now_us;

    guint before = map->closable.length;
    for (const struct open_unit *oldest; (oldest = g_queue_peek_tail(&map->closable));) {
        if (oldest->used_us > unused_since_us || map->allowance <= 0)
            break;
        map->allowance -= (gint64)MAX(oldest->part.size, LEAST_COST);
        close_unit(map, g_queue_pop_tail_link(&map->closable)->data);
    }
    return map->closable.length < before;
}

/* The result, which may be NULL, can be read until the next call. */
static struct open_unit *turn_to_unit(struct hc_source_map *map, size_t number)
{
    struct unit *unit = unit_at(map, number);
    if (!unit->open)
        unit->open = open_unit(map, number);
    if (!unit->open || !unit->open->own_handle) {
        hc_dwarf_file_show_whole(map->file);
        return unit->open;
    }
    mark_as_used(map, unit->open);
    hc_dwarf_file_show(map->file, unit->open->part);
    return unit->open;
}

/* Gives the line table's entry for `address`, and returns its innermost scope, if any. */
static struct scope *look_up(struct hc_source_map *map, uint64_t address,
                             struct hc_source_line *line)
{
    *line = (struct hc_source_line){0};
    const struct hc_interval *interval = hc_intervals_find(map->intervals, address);
    if (!interval && map->file && !map->has_unlisted_units) {
        add_unlisted_units(map);
        interval = hc_intervals_find(map->intervals, address);
    }

    struct open_unit *unit = interval ? turn_to_unit(map, interval->owner) : NULL;
    if (!unit)
        return NULL;

    const struct hc_line_row *row = hc_unit_lines_row(unit->lines, address);
    if (row) {
        line->file = full_path(map, &unit->die, hc_unit_lines_file(unit->lines, row->file));
        line->line = row->line;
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
