/* symbols.c - keeps one of each binary, and reads its parts when they are first needed. */
#include "collector/symbols/symbols.h"

#include "collector/symbols/debug_file.h"
#include "collector/symbols/go_names.h"
#include "collector/symbols/locate.h"
#include "collector/symbols/machine_code.h"
#include "collector/symbols/source_map.h"
#include "collector/symbols/symbol_table.h"
#include "collector/system/clock.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_IDLE_BINARIES = 32, MOST_IDLE_US = 30 * G_USEC_PER_SEC };

struct hc_binary {
    /* Fixed by the capture. */
    struct hc_symbols *symbols;
    char *identity;
    char *path;
    char *name;
    char *build_id;
    struct hc_elf_file *file; /* NULL if it was not found */

    /* Under the lock. */
    unsigned holds;
    GList idle_link; /* its data is NULL unless the binary is idle */
    gint64 idle_since_us;

    /* The lookups' own. */
    bool sought_code_crc;
    uint32_t code_crc;
    bool sought_debug_file;
    struct hc_elf_file *debug_file;
    bool sought_go_names;
    struct hc_go_names *go_names;
    struct hc_symbol_table *table;
    struct hc_source_map *source_map;
};

struct hc_symbols {
    GMutex lock;          /* never held by a lookup, so a slow one delays no capture */
    GHashTable *binaries; /* identity_of() -> struct hc_binary */
    GQueue idle;          /* oldest first */
    hc_binary_drop_fn *on_drop;
    void *drop_context;
    atomic_bool is_hurried;
    struct hc_debuginfod servers;
    struct hc_debuginfod cache_alone; /* in their place, in a hurry */
};

static void free_binary(void *data)
{
    struct hc_binary *binary = data;
    hc_source_map_free(binary->source_map);
    hc_symbol_table_free(binary->table);
    hc_go_names_free(binary->go_names);
    hc_elf_file_free(binary->debug_file);
    hc_elf_file_free(binary->file);
    g_free(binary->build_id);
    g_free(binary->name);
    g_free(binary->path);
    g_free(binary->identity);
    g_free(binary);
}

struct hc_symbols *hc_symbols_new(void)
{
    elf_version(EV_CURRENT);
    struct hc_symbols *symbols = g_new0(struct hc_symbols, 1);
    g_mutex_init(&symbols->lock);
    symbols->cache_alone.has_given_up = true;
    symbols->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_binary);
    return symbols;
}

void hc_symbols_free(struct hc_symbols *symbols)
{
    g_hash_table_unref(symbols->binaries);
    g_mutex_clear(&symbols->lock);
    g_free(symbols);
}

/* A lost file is not listed under its build id alone: another process may yet lead to it. */
static char *identity_of(const struct hc_location *location, const char *build_id, pid_t pid)
{
    if (!location->file && build_id)
        return g_strdup_printf("lost %s %s", build_id, location->path);
    if (!location->file)
        return g_strdup_printf("lost in %d %s", pid, location->path);
    if (build_id)
        return g_strdup(build_id);
    const struct stat *status = &location->file->status;
    return g_strdup_printf("file %ju %ju %jd.%ld", (uintmax_t)status->st_dev,
                           (uintmax_t)status->st_ino, (intmax_t)status->st_mtim.tv_sec,
                           status->st_mtim.tv_nsec);
}

static struct hc_binary *capture(struct hc_symbols *symbols, const struct hc_loaded_module *module,
                                 const char *build_id)
{
    GHashTable *binaries = symbols->binaries;
    struct hc_binary *binary = build_id ? g_hash_table_lookup(binaries, build_id) : NULL;
    if (binary)
        return binary;

    struct hc_location location = hc_locate_module(module, build_id);
    g_autofree char *identity = identity_of(&location, build_id, module->pid);
    binary = g_hash_table_lookup(binaries, identity);
    if (binary) {
        hc_elf_file_free(location.file);
        g_free(location.path);
        return binary;
    }

    binary = g_new0(struct hc_binary, 1);
    binary->symbols = symbols;
    binary->path = location.path;
    binary->name = g_path_get_basename(location.path);
    binary->file = location.file;
    if (!binary->file && location.load_address)
        binary->file = hc_elf_file_from_process(location.pid, location.load_address, build_id);
    binary->build_id = g_strdup(binary->file ? binary->file->build_id : build_id);
    binary->identity = g_steal_pointer(&identity);
    g_hash_table_insert(binaries, binary->identity, binary);
    return binary;
}

static struct hc_binary *add_hold(struct hc_binary *binary)
{
    if (g_steal_pointer(&binary->idle_link.data))
        g_queue_unlink(&binary->symbols->idle, &binary->idle_link);
    binary->holds++;
    return binary;
}

struct hc_binary *hc_symbols_capture(struct hc_symbols *symbols,
                                     const struct hc_loaded_module *module)
{
    g_autofree char *build_id = hc_build_id_text(module->build_id, module->build_id_size);
    g_mutex_lock(&symbols->lock);
    struct hc_binary *binary = add_hold(capture(symbols, module, build_id));
    g_mutex_unlock(&symbols->lock);
    return binary;
}

struct hc_binary *hc_binary_hold(struct hc_binary *binary)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&binary->symbols->lock);
    return add_hold(binary);
}

void hc_binary_release(struct hc_binary *binary)
{
    struct hc_symbols *symbols = binary->symbols;
    g_mutex_lock(&symbols->lock);
    if (--binary->holds == 0) {
        binary->idle_link.data = binary;
        binary->idle_since_us = hc_monotonic_us();
        g_queue_push_tail_link(&symbols->idle, &binary->idle_link);
    }
    g_mutex_unlock(&symbols->lock);
    hc_symbols_drop_idle(symbols);
}

/* Takes out the next binary that is to be dropped, or returns NULL. */
static struct hc_binary *take_overdue(struct hc_symbols *symbols)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&symbols->lock);
    struct hc_binary *oldest = g_queue_peek_head(&symbols->idle);
    if (!oldest || (symbols->idle.length <= MOST_IDLE_BINARIES &&
                    hc_monotonic_us() - oldest->idle_since_us <= MOST_IDLE_US))
        return NULL;
    g_queue_pop_head_link(&symbols->idle);
    g_hash_table_steal(symbols->binaries, oldest->identity);
    return oldest;
}

void hc_symbols_drop_idle(struct hc_symbols *symbols)
{
    for (struct hc_binary *binary; (binary = take_overdue(symbols));) {
        if (symbols->on_drop)
            symbols->on_drop(binary, symbols->drop_context);
        free_binary(binary);
    }
}

bool hc_symbols_close_units(struct hc_symbols *symbols, int64_t unused_since_us)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&symbols->lock);
    bool has_closed = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, symbols->binaries);
    for (struct hc_binary *binary; g_hash_table_iter_next(&each, NULL, (void **)&binary);)
        if (binary->source_map)
            has_closed |= hc_source_map_close_units(binary->source_map, unused_since_us);
    return has_closed;
}

void hc_symbols_watch_drops(struct hc_symbols *symbols, hc_binary_drop_fn *on_drop, void *context)
{
    symbols->on_drop = on_drop;
    symbols->drop_context = context;
}

void hc_symbols_hurry(struct hc_symbols *symbols)
{
    symbols->is_hurried = true;
}

void hc_symbols_watch_fetches(struct hc_symbols *symbols, const struct hc_fetch_watcher *watcher)
{
    symbols->servers.watcher = watcher;
}

const char *hc_binary_path(const struct hc_binary *binary)
{
    return binary->path;
}

const char *hc_binary_name(const struct hc_binary *binary)
{
    return binary->name;
}

const char *hc_binary_build_id(const struct hc_binary *binary)
{
    return binary->build_id;
}

const struct hc_elf_file *hc_binary_file(const struct hc_binary *binary)
{
    return binary->file;
}

uint32_t hc_binary_code_crc(struct hc_binary *binary)
{
    if (!binary->sought_code_crc)
        binary->code_crc = hc_machine_code_crc(binary->file);
    binary->sought_code_crc = true;
    return binary->code_crc;
}

static bool has_symbol_table(Elf *elf)
{
    return hc_has_section(elf, ".symtab");
}

static bool has_dwarf(Elf *elf)
{
    return hc_has_section(elf, ".debug_info") || hc_has_section(elf, ".zdebug_info");
}

static struct hc_debuginfod *servers_of(struct hc_symbols *symbols)
{
    return symbols->is_hurried ? &symbols->cache_alone : &symbols->servers;
}

/* The binary's own file, unless only its debug file has the part wanted. */
static const struct hc_elf_file *file_that(struct hc_binary *binary, bool (*has_part)(Elf *elf))
{
    g_autoptr(Elf) own = hc_elf_file_read(binary->file);
    if (has_part(own))
        return binary->file;
    if (!binary->sought_debug_file)
        binary->debug_file =
            hc_find_debug_file(own, binary->path, binary->build_id, servers_of(binary->symbols));
    binary->sought_debug_file = true;
    g_autoptr(Elf) debug = hc_elf_file_read(binary->debug_file);
    return has_part(debug) ? binary->debug_file : binary->file;
}

/* Go's own table comes first: it is always there, and quicker to read than DWARF. */
static const struct hc_native_function *go_function(struct hc_binary *binary, uint64_t address)
{
    if (!binary->sought_go_names) {
        g_autoptr(Elf) elf = hc_elf_file_read(binary->file);
        binary->go_names = hc_go_names_new(elf);
        binary->sought_go_names = true;
    }
    return hc_go_names_function(binary->go_names, address);
}

static struct hc_symbol_table *table_of(struct hc_binary *binary)
{
    if (!binary->table) {
        const struct hc_elf_file *file = file_that(binary, has_symbol_table);
        g_autoptr(Elf) elf = hc_elf_file_read(file);
        binary->table = hc_symbol_table_new(elf, file ? file->load_address : 0, binary->name);
    }
    return binary->table;
}

const struct hc_native_function *hc_binary_function(struct hc_binary *binary, uint64_t address,
                                                    uint64_t range_start, uint64_t range_size)
{
    return go_function(binary, address)
               ?: hc_symbol_table_function(table_of(binary), address, range_start, range_size);
}

struct hc_address_range hc_binary_symbol_range(struct hc_binary *binary, uint64_t address)
{
    return hc_symbol_table_range(table_of(binary), address);
}

/* Its units are matched by their ids, so a package from another build does no harm. */
static struct hc_package *find_package(const struct hc_binary *binary,
                                       const struct hc_elf_file *dwarf_file)
{
    if (!dwarf_file)
        return NULL;
    g_autofree char *real_path = realpath(binary->path, NULL);
    const char *paths[] = {binary->path, real_path, dwarf_file->path};
    struct hc_package *package = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(paths) && !package; i++)
        package = paths[i] ? hc_package_open(paths[i]) : NULL;
    return package;
}

static struct hc_source_map *source_map_of(struct hc_binary *binary)
{
    if (binary->source_map)
        return binary->source_map;
    bool is_hurried = binary->symbols->is_hurried;
    const struct hc_elf_file *file = is_hurried ? binary->file : file_that(binary, has_dwarf);
    binary->source_map = hc_source_map_new(file, is_hurried ? NULL : find_package(binary, file),
                                           servers_of(binary->symbols));
    return binary->source_map;
}

struct hc_source_line hc_binary_declaration(struct hc_binary *binary,
                                            const struct hc_native_function *function)
{
    if (go_function(binary, function->start))
        return hc_go_names_declaration(binary->go_names, function->start);
    return hc_source_map_declaration(source_map_of(binary), function->start);
}

size_t hc_binary_lines(struct hc_binary *binary, uint64_t address, struct hc_source_line *lines,
                       size_t capacity)
{
    if (go_function(binary, address))
        return hc_go_names_lines(binary->go_names, address, lines, capacity);
    return hc_source_map_lines(source_map_of(binary), address, lines, capacity);
}
