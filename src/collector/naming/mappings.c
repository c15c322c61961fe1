#include "collector/naming/mappings.h"

#include <glib.h>
#include <string.h>

/* Unloaded modules that keep their binaries: for late samples, and plug-ins that take turns. */
enum { MOST_LINGERING = 8 };

/* It is loaded, lingering, or dormant: with no binary. */
struct module {
    struct hc_mapping mapping;
    struct hc_module_record *record;
    uint64_t described; /* higher for a later record */
    bool is_loaded;
};

struct hc_mappings {
    struct hc_symbols *symbols;
    pid_t pid;
    bool pid_is_foreign;
    uint64_t records;
    GHashTable *by_stamp;
    GTree *loaded;       /* no two overlap */
    GQueue lingering;    /* oldest first */
    GHashTable *dormant; /* by place_of() */
};

/* All that is known of a module's extent: its file's first address, and one in its code. */
static uint64_t start_of(const struct module *module)
{
    const struct hc_module_record *record = module->record;

    return record->bias > 0 && record->bias < record->address ? record->bias : record->address;
}

/* Modules that overlap are equal. */
static int by_extent(const void *left, const void *right)
{
    const struct module *a = left;
    const struct module *b = right;

    return (start_of(a) > b->record->address) - (start_of(b) > a->record->address);
}

static void *place_of(const struct module *module)
{
    return GUINT_TO_POINTER(module->record->module % HC_DESCRIBED_MODULES);
}

static void free_module(void *data)
{
    struct module *module = data;

    g_clear_pointer(&module->mapping.binary, hc_binary_release);
    g_free(module->record);
    g_free(module);
}

struct hc_mappings *hc_mappings_new(struct hc_symbols *symbols,
                                    const struct hc_process_record *process)
{
    struct hc_mappings mappings = {
        .symbols = symbols,
        .pid = process->pid,
        .pid_is_foreign = process->pid_is_foreign,
        .by_stamp = g_hash_table_new_full(NULL, NULL, NULL, free_module),
        .loaded = g_tree_new(by_extent),
        .dormant = g_hash_table_new(NULL, NULL),
    };

    return g_memdup2(&mappings, sizeof mappings);
}

void hc_mappings_free(struct hc_mappings *mappings)
{
    g_tree_unref(mappings->loaded);
    g_queue_clear(&mappings->lingering);
    g_hash_table_unref(mappings->dormant);
    g_hash_table_unref(mappings->by_stamp);
    g_free(mappings);
}

/* Of two with one place, the process would describe the earlier again, so that one can go. */
static void make_dormant(struct hc_mappings *mappings, struct module *module)
{
    struct module *other = g_hash_table_lookup(mappings->dormant, place_of(module));
    bool is_later = !other || other->described < module->described;
    const struct module *earlier = is_later ? other : module;

    g_clear_pointer(&module->mapping.binary, hc_binary_release);
    if (is_later)
        g_hash_table_insert(mappings->dormant, place_of(module), module);
    if (earlier)
        g_hash_table_remove(mappings->by_stamp, GUINT_TO_POINTER(earlier->record->module));
}

static void unlist(struct hc_mappings *mappings, struct module *module)
{
    if (module->is_loaded)
        g_tree_remove(mappings->loaded, module);
    else if (module->mapping.binary)
        g_queue_remove(&mappings->lingering, module);
    else
        g_hash_table_remove(mappings->dormant, place_of(module));
    module->is_loaded = false;
}

static void list_as_loaded(struct hc_mappings *mappings, struct module *module)
{
    for (struct module *unloaded; (unloaded = g_tree_lookup(mappings->loaded, module));) {
        unlist(mappings, unloaded);
        g_queue_push_tail(&mappings->lingering, unloaded);
    }
    g_tree_insert(mappings->loaded, module, module);
    module->is_loaded = true;
    while (mappings->lingering.length > MOST_LINGERING)
        make_dormant(mappings, g_queue_pop_head(&mappings->lingering));
}

void hc_mappings_add(struct hc_mappings *mappings, const struct hc_module_record *record,
                     struct hc_binary *binary)
{
    void *stamp = GUINT_TO_POINTER(record->module);
    struct module *earlier = g_hash_table_lookup(mappings->by_stamp, stamp);
    struct module *module = g_new(struct module, 1);
    size_t size = offsetof(struct hc_module_record, path) + strlen(record->path) + 1;

    *module = (struct module){
        .mapping = {hc_binary_hold(binary), record->bias},
        .record = memcpy(g_malloc(MAX(size, sizeof *record)), record, size),
        .described = ++mappings->records,
    };
    if (earlier)
        unlist(mappings, earlier);
    g_hash_table_insert(mappings->by_stamp, stamp, module);
    list_as_loaded(mappings, module);
}

static struct hc_binary *capture_again(const struct hc_mappings *mappings,
                                       const struct hc_module_record *record)
{
    struct hc_loaded_module module = {
        .path = record->path,
        .build_id = record->build_id,
        .build_id_size = record->build_id_size,
        .pid = mappings->pid_is_foreign ? 0 : mappings->pid,
        .inner_pid = mappings->pid_is_foreign ? mappings->pid : 0,
        .address = record->address,
    };

    return hc_symbols_capture(mappings->symbols, &module);
}

const struct hc_mapping *hc_mappings_find(struct hc_mappings *mappings, uint32_t stamp)
{
    struct module *module = g_hash_table_lookup(mappings->by_stamp, GUINT_TO_POINTER(stamp));

    if (module && !module->is_loaded) {
        unlist(mappings, module);
        if (!module->mapping.binary)
            module->mapping.binary = capture_again(mappings, module->record);
        list_as_loaded(mappings, module);
    }
    return module ? &module->mapping : NULL;
}
