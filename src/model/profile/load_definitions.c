#include "model/profile/load_definitions.h"

#include "model/profile/load_fields.h"
#include "model/profile/merge.h"

enum { MOST_DEPTH = 16384 };

void hc_load_command(struct hc_loader *loader, const char *command)
{
    loader->has_command = true;
    if (!loader->keeps_earlier_command)
        loader->window.command = hc_catalog_text(loader->catalog, command);
}

static void load_module(struct hc_loader *loader)
{
    guint32 id = hc_load_u32(loader);
    struct hc_module like = {.name = hc_load_text(loader)};
    like.path = hc_load_text(loader);
    like.build_id = hc_load_text(loader);
    like.code_crc = hc_load_option(loader, "code_crc", G_MAXUINT32);
    const struct hc_module *module = hc_catalog_module_like(loader->catalog, &like);
    if (hc_load_option(loader, "interpreter", 1))
        hc_catalog_mark_interpreter(loader->catalog, module);
    hc_load_define(loader, HC_MODULES, id, module);
}

static void load_object(struct hc_loader *loader)
{
    guint32 id = hc_load_u32(loader);
    struct hc_object object = {0};
    object.kind = hc_index_of_name(hc_load_text(loader), hc_object_kind_names, HC_OBJECT_KINDS,
                                   HC_OBJECT_NATIVE);
    object.name = hc_load_text(loader);
    object.file = hc_load_text(loader);
    object.line = hc_load_u32(loader);
    object.start = hc_next_number(&loader->arguments, G_MAXUINT64);
    object.end = hc_next_number(&loader->arguments, G_MAXUINT64);
    object.module = hc_load_find_option(loader, HC_MODULES, "module");
    object.origin = hc_load_find_option(loader, HC_OBJECTS, "origin");
    object.is_script = hc_load_option(loader, "script", 1);
    const struct hc_object *merged = loader->is_only_series
                                         ? hc_catalog_object(loader->catalog, &object)
                                         : hc_merge_object(loader->merge, &object);
    if (!hc_merge_keeps_addresses(merged, &object))
        g_hash_table_add(loader->rebuilt, (void *)merged);
    hc_load_define(loader, HC_OBJECTS, id, merged);
}

static void load_fingerprint(struct hc_loader *loader)
{
    struct hc_fingerprint fingerprint = {.path = hc_load_text(loader)};
    fingerprint.size = hc_next_number(&loader->arguments, G_MAXUINT64);
    fingerprint.mtime_ns = hc_next_number(&loader->arguments, G_MAXUINT64);
    fingerprint.sha256 = hc_load_text(loader);
    hc_catalog_add_fingerprint(loader->catalog, &fingerprint);
}

static void check_depth(struct hc_loader *loader, guint depth)
{
    if (depth > MOST_DEPTH)
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_LIMIT,
                            "a stack is deeper than the limit of %d frames", MOST_DEPTH);
}

static void load_site(struct hc_loader *loader)
{
    guint32 id = hc_load_u32(loader);
    const struct hc_site *outer = hc_load_find_unless_0(loader, HC_SITES, hc_load_u32(loader));
    const char *inlined = hc_load_text(loader);
    const char *file = hc_load_text(loader);
    guint32 line = hc_load_u32(loader);
    const struct hc_site *same_file = hc_load_find_option(loader, HC_SITES, "file_of");
    if (same_file && strlen(same_file->file) >= PATH_MAX)
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_LIMIT,
                            "a shared path passes the limit of %d bytes", PATH_MAX - 1);
    const struct hc_site *site =
        hc_catalog_site(loader->catalog, inlined, same_file ? same_file->file : file, line, outer);
    check_depth(loader, site->depth);
    hc_load_define(loader, HC_SITES, id, site);
}

static void load_node(struct hc_loader *loader)
{
    guint32 id = hc_load_u32(loader);
    const struct hc_node *parent = hc_load_find_unless_0(loader, HC_NODES, hc_load_u32(loader));
    const struct hc_object *object = hc_load_find(loader, HC_OBJECTS, hc_load_u32(loader));
    guint32 line = hc_load_u32(loader);
    const struct hc_site *site = hc_load_find_option(loader, HC_SITES, "site");
    enum hc_stack_end end = hc_index_of_name(hc_option(&loader->arguments, "cut", ""),
                                             hc_stack_end_names, HC_STACK_ENDS, HC_STACK_BROKEN);
    bool provisional = hc_load_option(loader, "provisional", 1);
    check_depth(loader, parent ? parent->depth + 1 : 1);
    if (!hc_load_has_failed(loader))
        hc_load_define(loader, HC_NODES, id,
                       provisional
                           ? hc_catalog_add_provisional_node(loader->catalog, parent, object, end)
                           : hc_catalog_node(loader->catalog, parent, object, line, site, end));
}

static void load_node_object(struct hc_loader *loader)
{
    guint32 id = hc_load_u32(loader);
    const struct hc_node *node = hc_load_find(loader, HC_NODES, id);
    const struct hc_object *object = hc_load_find(loader, HC_OBJECTS, hc_load_u32(loader));
    if (hc_load_has_failed(loader))
        return;
    if (!node->provisional) {
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_DAMAGED, "node %u is not provisional",
                            id);
        return;
    }
    hc_catalog_name_node(loader->catalog, node, object);
    g_ptr_array_add(loader->window.named_nodes, (void *)node);
}

/* A process's and a thread's never meet. 0 where there are no other logs to share it with. */
static guint64 serial_of(struct hc_loader *loader, enum hc_entry_kind kind)
{
    guint64 serial = hc_load_option(loader, "serial", G_MAXINT64);
    return serial && loader->series && loader->series_set ? 2 * serial + (kind == HC_THREADS) : 0;
}

static const void *known_by(struct hc_loader *loader, guint64 serial)
{
    return serial ? hc_series_find(loader->series_set, loader->series, serial) : NULL;
}

static void define_with_serial(struct hc_loader *loader, enum hc_entry_kind kind, guint32 id,
                               const void *entry, guint64 serial)
{
    hc_load_define(loader, kind, id, entry);
    if (serial)
        hc_series_remember(loader->series_set, loader->series, serial, entry);
}

static void load_process(struct hc_loader *loader)
{
    guint32 id = hc_load_u32(loader);
    const struct hc_process *parent =
        hc_load_find_unless_0(loader, HC_PROCESSES, hc_load_u32(loader));
    guint32 pid = hc_load_u32(loader);
    const char *command = hc_load_text(loader);
    guint64 serial = serial_of(loader, HC_PROCESSES);
    const struct hc_process *process = known_by(loader, serial);
    if (!process) {
        process = hc_catalog_add_process(loader->catalog, parent, pid, command);
        hc_catalog_name_program(loader->catalog, process,
                                hc_load_option(loader, "name_bytes", G_MAXUINT32));
        g_ptr_array_add(loader->window.processes, (void *)process);
    }
    define_with_serial(loader, HC_PROCESSES, id, process, serial);
    if (!loader->has_command)
        hc_load_command(loader, command);
}

static void rename_thread(struct hc_loader *loader, const struct hc_thread *thread,
                          const char *name)
{
    if (hc_catalog_rename_thread(loader->catalog, thread, name))
        g_ptr_array_add(loader->window.renamed_threads, (void *)thread);
}

static void load_thread(struct hc_loader *loader)
{
    guint32 id = hc_load_u32(loader);
    const struct hc_process *process = hc_load_find(loader, HC_PROCESSES, hc_load_u32(loader));
    guint32 tid = hc_load_u32(loader);
    const char *name = hc_load_text(loader);
    guint64 serial = serial_of(loader, HC_THREADS);
    const struct hc_thread *thread = known_by(loader, serial);
    if (hc_load_has_failed(loader))
        return;
    if (thread)
        rename_thread(loader, thread, name);
    else
        thread = hc_catalog_add_thread(loader->catalog, process, tid, name);
    define_with_serial(loader, HC_THREADS, id, thread, serial);
}

static void load_thread_name(struct hc_loader *loader)
{
    const struct hc_thread *thread = hc_load_find(loader, HC_THREADS, hc_load_u32(loader));
    const char *name = hc_load_text(loader);
    if (!hc_load_has_failed(loader))
        rename_thread(loader, thread, name);
}

static void (*const loaders[HC_OPS])(struct hc_loader *loader) = {
    [HC_OP_MODULE] = load_module,
    [HC_OP_OBJECT] = load_object,
    [HC_OP_FINGERPRINT] = load_fingerprint,
    [HC_OP_SITE] = load_site,
    [HC_OP_NODE] = load_node,
    [HC_OP_NODE_OBJECT] = load_node_object,
    [HC_OP_PROCESS] = load_process,
    [HC_OP_THREAD] = load_thread,
    [HC_OP_THREAD_NAME] = load_thread_name,
};

void hc_load_definition(struct hc_loader *loader, enum hc_op op)
{
    if (loaders[op])
        loaders[op](loader);
}
