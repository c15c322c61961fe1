#include "model/profile/sweep.h"

#include <string.h>

struct hc_sweep {
    struct hc_catalog *catalog;
    GArray *is_kept[HC_ENTRY_KINDS]; /* by index; it may be shorter than the catalog's array */
    GHashTable *kept_texts;
    GHashTable *visited;
};

struct hc_sweep *hc_sweep_begin(struct hc_catalog *catalog)
{
    struct hc_sweep sweep = {catalog, .kept_texts = g_hash_table_new(NULL, NULL),
                             .visited = g_hash_table_new(NULL, NULL)};
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++)
        sweep.is_kept[kind] = g_array_new(FALSE, TRUE, sizeof(bool));
    return g_memdup2(&sweep, sizeof sweep);
}

void hc_sweep_keep(struct hc_sweep *sweep, enum hc_entry_kind kind, const void *entry)
{
    if (!entry)
        return;
    GArray *is_kept = sweep->is_kept[kind];
    if (hc_index_of(entry) >= is_kept->len)
        g_array_set_size(is_kept, sweep->catalog->entries[kind]->len);
    g_array_index(is_kept, bool, hc_index_of(entry)) = true;
}

void hc_sweep_keep_text(struct hc_sweep *sweep, const char *text)
{
    g_hash_table_add(sweep->kept_texts, (char *)text);
}

bool hc_sweep_first_visit(struct hc_sweep *sweep, const void *holder)
{
    return g_hash_table_add(sweep->visited, (void *)holder);
}

bool hc_sweep_is_kept(const struct hc_sweep *sweep, enum hc_entry_kind kind, guint index)
{
    return index < sweep->is_kept[kind]->len && g_array_index(sweep->is_kept[kind], bool, index);
}

bool hc_sweep_is_text_kept(const struct hc_sweep *sweep, const char *text)
{
    return g_hash_table_contains(sweep->kept_texts, text);
}

static void trace_module(struct hc_sweep *sweep, const void *entry)
{
    const struct hc_module *module = entry;
    hc_sweep_keep_text(sweep, module->name);
    hc_sweep_keep_text(sweep, module->path);
    hc_sweep_keep_text(sweep, module->build_id);
}

static void trace_object(struct hc_sweep *sweep, const void *entry)
{
    const struct hc_object *object = entry;
    hc_sweep_keep(sweep, HC_MODULES, object->module);
    hc_sweep_keep(sweep, HC_OBJECTS, object->origin);
    hc_sweep_keep_text(sweep, object->name);
    hc_sweep_keep_text(sweep, object->file);
}

static void trace_site(struct hc_sweep *sweep, const void *entry)
{
    const struct hc_site *site = entry;
    hc_sweep_keep(sweep, HC_SITES, site->outer);
    hc_sweep_keep_text(sweep, site->inlined);
    hc_sweep_keep_text(sweep, site->file);
}

static void trace_node(struct hc_sweep *sweep, const void *entry)
{
    const struct hc_node *node = entry;
    hc_sweep_keep(sweep, HC_NODES, node->parent);
    hc_sweep_keep(sweep, HC_OBJECTS, node->object);
    hc_sweep_keep(sweep, HC_SITES, node->site);
}

static void trace_process(struct hc_sweep *sweep, const void *entry)
{
    hc_sweep_keep_text(sweep, ((const struct hc_process *)entry)->command);
    hc_sweep_keep_text(sweep, ((const struct hc_process *)entry)->program);
}

static void trace_thread(struct hc_sweep *sweep, const void *entry)
{
    const struct hc_thread *thread = entry;
    hc_sweep_keep(sweep, HC_PROCESSES, thread->process);
    hc_sweep_keep_text(sweep, thread->name);
}

static void trace_compile(struct hc_sweep *sweep, const void *entry)
{
    const struct hc_compile *compile = entry;
    hc_sweep_keep(sweep, HC_OBJECTS, compile->object);
    hc_sweep_keep(sweep, HC_OBJECTS, compile->jit_object);
    hc_sweep_keep_text(sweep, compile->reason);
}

static void (*const tracers[HC_FINGERPRINTS])(struct hc_sweep *sweep, const void *entry) = {
    trace_module, trace_object, trace_site, trace_node, trace_process, trace_thread, trace_compile};

void hc_sweep_trace(struct hc_sweep *sweep)
{
    const struct hc_catalog *catalog = sweep->catalog;

    /* Every reference points backwards, so one pass finds all. */
    for (int kind = HC_FINGERPRINTS; kind-- > 0;)
        for (guint i = catalog->entries[kind]->len; i-- > 0;)
            if (hc_sweep_is_kept(sweep, kind, i))
                tracers[kind](sweep, catalog->entries[kind]->pdata[i]);

    /* Nothing refers to a fingerprint: it stays for as long as anything names its file. */
    for (guint i = 0; i < catalog->fingerprints->len; i++) {
        const struct hc_fingerprint *fingerprint = catalog->fingerprints->pdata[i];
        if (hc_sweep_is_text_kept(sweep, fingerprint->path)) {
            hc_sweep_keep(sweep, HC_FINGERPRINTS, fingerprint);
            hc_sweep_keep_text(sweep, fingerprint->sha256);
        }
    }
}

void hc_sweep_reindex(const struct hc_sweep *sweep, enum hc_entry_kind kind, GArray *by_index)
{
    size_t size = g_array_get_element_size(by_index);
    guint kept = 0;

    for (guint i = 0; i < by_index->len; i++)
        if (hc_sweep_is_kept(sweep, kind, i))
            memmove(by_index->data + kept++ * size, by_index->data + i * size, size);

    /* An array never shrinks by itself, so it would keep the room that a burst has made. */
    g_autofree void *entries = g_array_steal(by_index, NULL);
    g_array_append_vals(by_index, entries, kept);
}

static void shorten_chains(const struct hc_sweep *sweep)
{
    const struct hc_catalog *catalog = sweep->catalog;

    for (guint i = 0; i < catalog->processes->len; i++) {
        struct hc_process *process = catalog->processes->pdata[i];
        if (process->parent && !hc_sweep_is_kept(sweep, HC_PROCESSES, process->parent->index))
            process->parent = process->parent->parent; /* which has had its turn */
    }
    for (guint i = 0; i < catalog->compiles->len; i++) {
        struct hc_compile *compile = catalog->compiles->pdata[i];
        if (compile->replaces && !hc_sweep_is_kept(sweep, HC_COMPILES, compile->replaces->index))
            compile->replaces = NULL;
    }
}

static void drop_entries(struct hc_sweep *sweep, enum hc_entry_kind kind)
{
    GPtrArray *entries = sweep->catalog->entries[kind];
    guint kept = 0;

    for (guint i = 0; i < entries->len; i++) {
        guint *entry = entries->pdata[i];
        if (hc_sweep_is_kept(sweep, kind, i)) {
            *entry = kept;
            entries->pdata[kept++] = entry;
        } else {
            hc_catalog_release(sweep->catalog, kind, entry);
        }
    }
    g_ptr_array_set_size(entries, (gint)kept);
    g_array_unref(sweep->is_kept[kind]);
}

static gboolean drop_text(void *text, void *unused G_GNUC_UNUSED, void *context)
{
    struct hc_sweep *sweep = context;

    if (hc_sweep_is_text_kept(sweep, text))
        return FALSE;
    sweep->catalog->text_bytes -= strlen(text);
    return TRUE;
}

void hc_sweep_finish(struct hc_sweep *sweep)
{
    shorten_chains(sweep);
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++)
        drop_entries(sweep, kind);
    g_hash_table_foreach_remove(sweep->catalog->texts, drop_text, sweep);
    g_hash_table_unref(sweep->kept_texts);
    g_hash_table_unref(sweep->visited);
    g_free(sweep);
}
