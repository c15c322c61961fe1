#include "model/profile/definitions.h"

#include "model/profile/code_traces.h"

#include <string.h>

enum { IDS_AN_OP = 60 };

/* In place of the id of an entry that is about to be written. */
static const guint32 MISSING = G_MAXUINT32;

void hc_definitions_init(struct hc_definitions *definitions, struct hc_emitter *emitter,
                         bool with_serials)
{
    *definitions = (struct hc_definitions){emitter, .site_by_file = g_hash_table_new(NULL, NULL),
                                           .with_serials = with_serials};
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++)
        definitions->missing[kind] = g_ptr_array_new();
}

void hc_definitions_clear(struct hc_definitions *definitions)
{
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++)
        g_ptr_array_unref(definitions->missing[kind]);
    g_hash_table_unref(definitions->site_by_file);
}

/* Returns whether the entry is newly found to be missing. It may be NULL. */
static bool need(struct hc_definitions *definitions, enum hc_entry_kind kind, const void *entry)
{
    if (!entry || hc_id_of(definitions->emitter, kind, entry))
        return false;
    hc_set_id(definitions->emitter, kind, entry, MISSING);
    g_ptr_array_add(definitions->missing[kind], (void *)entry);
    return true;
}

static void need_object(struct hc_definitions *definitions, const struct hc_object *object)
{
    for (; need(definitions, HC_OBJECTS, object); object = object->origin)
        need(definitions, HC_MODULES, object->module);
}

static void need_stack(struct hc_definitions *definitions, const struct hc_node *node)
{
    for (; need(definitions, HC_NODES, node); node = node->parent) {
        need_object(definitions, node->object);
        for (const struct hc_site *site = node->site; need(definitions, HC_SITES, site);)
            site = site->outer;
    }
}

static void need_process(struct hc_definitions *definitions, const struct hc_process *process)
{
    while (need(definitions, HC_PROCESSES, process))
        process = process->parent;
}

void hc_definitions_find(struct hc_definitions *definitions, const struct hc_catalog *catalog,
                         const struct hc_window *window)
{
    for (guint i = 0; i < window->samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(window, i);

        need_stack(definitions, sample->node);
        if (need(definitions, HC_THREADS, sample->thread))
            need_process(definitions, sample->thread->process);
    }
    for (guint i = 0; i < window->waits->len; i++) {
        const struct hc_wait *wait = hc_wait_at(window->waits, i);

        need_stack(definitions, wait->node);
        if (need(definitions, HC_THREADS, wait->thread))
            need_process(definitions, wait->thread->process);
    }
    for (guint i = 0; i < window->triggers->len; i++) {
        const struct hc_trigger *trigger = &g_array_index(window->triggers, struct hc_trigger, i);

        need_object(definitions, trigger->object);
        need_process(definitions, trigger->process);
    }
    for (guint i = 0; i < window->compiles->len; i++) {
        const struct hc_compile *compile = window->compiles->pdata[i];

        need(definitions, HC_COMPILES, compile);
        need_object(definitions, compile->object);
        need_object(definitions, compile->jit_object);
    }
    for (guint i = 0; i < window->named_nodes->len; i++) {
        const struct hc_node *node = window->named_nodes->pdata[i];

        if (hc_id_of(definitions->emitter, HC_NODES, node))
            need_object(definitions, node->object);
    }
    for (guint i = 0; i < window->processes->len; i++)
        need_process(definitions, window->processes->pdata[i]);
    for (guint i = 0; i < window->process_times->len; i++)
        need_process(definitions,
                     g_array_index(window->process_times, struct hc_process_time, i).process);
    for (guint i = 0; i < catalog->fingerprints->len; i++)
        need(definitions, HC_FINGERPRINTS, catalog->fingerprints->pdata[i]);
}

/* Gives the entry the next id of its kind, which is the first argument of its op. */
static guint32 begin_op(struct hc_emitter *emitter, enum hc_entry_kind kind, const void *entry)
{
    hc_emit_journal(emitter, kind == HC_MODULES ? "events" : "stacks");
    hc_set_id(emitter, kind, entry, ++emitter->last_ids[kind]);
    if (kind != HC_FINGERPRINTS)
        hc_arg_number(emitter, emitter->last_ids[kind]);
    return emitter->last_ids[kind];
}

static void write_module(struct hc_definitions *definitions, const void *entry)
{
    const struct hc_module *module = entry;
    struct hc_emitter *emitter = definitions->emitter;
    begin_op(emitter, HC_MODULES, module);
    hc_arg_text(emitter, module->name);
    hc_arg_text(emitter, module->path);
    hc_arg_text(emitter, module->build_id);
    hc_arg_option(emitter, "interpreter", module->is_interpreter);
    hc_arg_option(emitter, "code_crc", module->code_crc);
    hc_emit(emitter, HC_OP_MODULE);
}

static void write_object(struct hc_definitions *definitions, const void *entry)
{
    hc_emit_object(definitions->emitter, entry);
}

static void write_compile(struct hc_definitions *definitions, const void *entry)
{
    hc_emit_compile(definitions->emitter, entry);
}

static void write_fingerprint(struct hc_definitions *definitions, const void *entry)
{
    const struct hc_fingerprint *fingerprint = entry;
    struct hc_emitter *emitter = definitions->emitter;
    begin_op(emitter, HC_FINGERPRINTS, fingerprint);
    hc_arg_text(emitter, fingerprint->path);
    hc_arg_number(emitter, fingerprint->size);
    hc_arg_number(emitter, fingerprint->mtime_ns);
    hc_arg_text(emitter, fingerprint->sha256);
    hc_emit(emitter, HC_OP_FINGERPRINT);
}

static void write_site(struct hc_definitions *definitions, const void *entry)
{
    const struct hc_site *site = entry;
    struct hc_emitter *emitter = definitions->emitter;
    guint32 id = begin_op(emitter, HC_SITES, site);
    guint file = GPOINTER_TO_UINT(g_hash_table_lookup(definitions->site_by_file, site->file));
    if (!file && strlen(site->file) < PATH_MAX)
        g_hash_table_insert(definitions->site_by_file, (char *)site->file, GUINT_TO_POINTER(id));
    hc_arg_number(emitter, hc_id_of(emitter, HC_SITES, site->outer));
    hc_arg_text(emitter, site->inlined);
    hc_arg_text(emitter, file ? "" : site->file);
    hc_arg_number(emitter, site->line);
    hc_arg_option(emitter, "file_of", file);
    hc_emit(emitter, HC_OP_SITE);
}

static void write_node(struct hc_definitions *definitions, const void *entry)
{
    const struct hc_node *node = entry;
    struct hc_emitter *emitter = definitions->emitter;
    begin_op(emitter, HC_NODES, node);
    hc_arg_number(emitter, hc_id_of(emitter, HC_NODES, node->parent));
    hc_arg_number(emitter, hc_object_id(emitter, node->object));
    hc_arg_number(emitter, node->line);
    hc_arg_option(emitter, "site", hc_id_of(emitter, HC_SITES, node->site));
    hc_arg_option(emitter, "provisional", node->provisional);
    if (!node->parent && node->end != HC_STACK_WHOLE) {
        hc_arg_key(emitter, "cut");
        hc_arg_text(emitter, hc_stack_end_names[node->end]);
    }
    hc_emit(emitter, HC_OP_NODE);
}

static void write_process(struct hc_definitions *definitions, const void *entry)
{
    const struct hc_process *process = entry;
    struct hc_emitter *emitter = definitions->emitter;
    begin_op(emitter, HC_PROCESSES, process);
    hc_arg_number(emitter, hc_id_of(emitter, HC_PROCESSES, process->parent));
    hc_arg_number(emitter, process->pid);
    hc_arg_text(emitter, process->command);
    hc_arg_option(emitter, "serial", definitions->with_serials ? process->serial : 0);
    hc_arg_option(emitter, "name_bytes", process->name_bytes);
    hc_emit(emitter, HC_OP_PROCESS);
}

static void write_thread(struct hc_definitions *definitions, const void *entry)
{
    const struct hc_thread *thread = entry;
    struct hc_emitter *emitter = definitions->emitter;
    begin_op(emitter, HC_THREADS, thread);
    hc_arg_number(emitter, hc_id_of(emitter, HC_PROCESSES, thread->process));
    hc_arg_number(emitter, thread->tid);
    hc_arg_text(emitter, thread->name);
    hc_arg_option(emitter, "serial", definitions->with_serials ? thread->serial : 0);
    hc_emit(emitter, HC_OP_THREAD);
}

static int by_index(const void *left, const void *right)
{
    guint a = hc_index_of(*(const void *const *)left);
    guint b = hc_index_of(*(const void *const *)right);
    return (a > b) - (a < b);
}

/* In the catalog's order, each entry comes before those that refer to it. */
static void write_missing(struct hc_definitions *definitions, enum hc_entry_kind kind,
                          void (*write)(struct hc_definitions *definitions, const void *entry))
{
    GPtrArray *missing = definitions->missing[kind];
    g_ptr_array_sort(missing, by_index);
    for (guint i = 0; i < missing->len; i++)
        write(definitions, missing->pdata[i]);
    g_ptr_array_set_size(missing, 0);
}

void hc_definitions_write_traces(struct hc_definitions *definitions)
{
    write_missing(definitions, HC_MODULES, write_module);
    write_missing(definitions, HC_OBJECTS, write_object);
    write_missing(definitions, HC_COMPILES, write_compile);
}

void hc_definitions_write_stacks(struct hc_definitions *definitions)
{
    write_missing(definitions, HC_FINGERPRINTS, write_fingerprint);
    write_missing(definitions, HC_SITES, write_site);
    write_missing(definitions, HC_NODES, write_node);
    write_missing(definitions, HC_PROCESSES, write_process);
    write_missing(definitions, HC_THREADS, write_thread);
}

static void write_forgotten(struct hc_emitter *emitter, const struct hc_sweep *sweep,
                            enum hc_entry_kind kind)
{
    guint listed = 0;
    for (guint i = 0; i < emitter->ids[kind]->len; i++) {
        guint32 id = g_array_index(emitter->ids[kind], guint32, i);
        if (!id || hc_sweep_is_kept(sweep, kind, i))
            continue;
        if (listed++ % IDS_AN_OP == 0) {
            hc_emit_journal(emitter, "stacks");
            hc_arg_text(emitter, hc_entry_kind_names[kind]);
        }
        hc_arg_number(emitter, id);
        if (listed % IDS_AN_OP == 0)
            hc_emit(emitter, HC_OP_FORGET);
    }
    if (listed % IDS_AN_OP != 0)
        hc_emit(emitter, HC_OP_FORGET);
}

void hc_definitions_sweep(struct hc_definitions *definitions, const struct hc_sweep *sweep)
{
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++) {
        if (kind != HC_FINGERPRINTS)
            write_forgotten(definitions->emitter, sweep, kind);
        hc_sweep_reindex(sweep, kind, definitions->emitter->ids[kind]);
    }
    g_hash_table_remove_all(definitions->site_by_file);
}
