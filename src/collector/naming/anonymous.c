#include "collector/naming/anonymous.h"

#include "collector/naming/perf_map_file.h"
#include "collector/naming/perf_map_names.h"
#include "collector/naming/perf_map_ranges.h"

enum { MOST_PROVISIONAL_NODES = 250000, MOST_GENERATIONS = 16 };

/* What tells one provisional node from another. */
struct spot {
    uint64_t address;
    uintptr_t parent;
    enum hc_stack_end end;
};

struct hc_anonymous_code {
    struct hc_catalog *catalog;
    struct hc_window *window;
    GHashTable *noted; /* the details of its notes, which it gives only once */
    struct hc_perf_map_file *file;
    struct hc_perf_map_ranges *ranges;
    GTree *unnamed; /* struct spot -> struct hc_node */

    /* Most children exec at once, so the parent's names are copied only when they are needed. */
    struct hc_anonymous_code *forked_from;
    uint64_t forked_ns;
    unsigned generation;
};

static int compare(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

static int by_spot(const void *left, const void *right, void *context G_GNUC_UNUSED)
{
    const struct spot *a = left;
    const struct spot *b = right;

    if (a->address != b->address)
        return compare(a->address, b->address);
    return a->parent != b->parent ? compare(a->parent, b->parent) : compare(a->end, b->end);
}

static void note(struct hc_anonymous_code *code, const char *detail)
{
    if (g_hash_table_add(code->noted, g_strdup(detail)))
        hc_notes_add(&code->window->notes, HC_KEY_PERF_MAP, detail, 1);
}

static void name_waiting_nodes(struct hc_anonymous_code *code,
                               const struct hc_perf_map_entry *entry)
{
    const struct spot first = {.address = entry->start};
    const struct hc_object *object = NULL;

    for (GTreeNode *found; (found = g_tree_lower_bound(code->unnamed, &first));) {
        const struct spot *spot = g_tree_node_key(found);

        if (spot->address >= entry->end)
            break;
        if (!object)
            object = hc_perf_map_object(code->catalog, entry->name);
        hc_catalog_name_node(code->catalog, g_tree_node_value(found), object);
        g_ptr_array_add(code->window->named_nodes, g_tree_node_value(found));
        g_tree_remove(code->unnamed, spot);
    }
}

static void take_line(const char *line, void *context)
{
    struct hc_anonymous_code *code = context;
    struct hc_perf_map_entry entry;

    if (!hc_perf_map_entry_parse(line, &entry))
        return;
    if (!hc_perf_map_ranges_add(code->ranges, &entry))
        note(code, "a map's names passed the limit of 128 MB, so some were left out");
    name_waiting_nodes(code, &entry);
}

struct hc_anonymous_code *hc_anonymous_code_new(struct hc_catalog *catalog,
                                                struct hc_window *window,
                                                const struct hc_process_record *process,
                                                uint64_t time_ns,
                                                struct hc_anonymous_code *forked_from)
{
    struct hc_anonymous_code *code = g_rc_box_new0(struct hc_anonymous_code);

    code->catalog = catalog;
    code->window = window;
    code->noted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    code->file = hc_perf_map_file_new(process, time_ns, take_line, code);
    code->ranges = hc_perf_map_ranges_new();
    code->unnamed = g_tree_new_full(by_spot, NULL, g_free, NULL);
    if (forked_from && forked_from->generation < MOST_GENERATIONS) {
        code->forked_from = g_rc_box_acquire(forked_from);
        code->forked_ns = time_ns;
        code->generation = forked_from->generation + 1;
    }
    return code;
}

static void clear(void *data)
{
    struct hc_anonymous_code *code = data;

    g_clear_pointer(&code->forked_from, hc_anonymous_code_release);
    hc_perf_map_file_free(code->file);
    hc_perf_map_ranges_free(code->ranges);
    g_tree_unref(code->unnamed);
    g_hash_table_unref(code->noted);
}

void hc_anonymous_code_release(struct hc_anonymous_code *code)
{
    g_rc_box_release_full(code, clear);
}

static void note_refusal(struct hc_anonymous_code *code)
{
    g_autofree char *refusal = hc_perf_map_file_take_refusal(code->file);

    if (refusal)
        note(code, refusal);
}

/* Copies names down the line of forks, from the eldest that has not inherited yet. */
static void inherit(struct hc_anonymous_code *code)
{
    while (code->forked_from) {
        struct hc_anonymous_code *heir = code;

        while (heir->forked_from->forked_from)
            heir = heir->forked_from;
        hc_perf_map_file_read_until(heir->forked_from->file, heir->forked_ns);
        hc_perf_map_ranges_add_all(heir->ranges, heir->forked_from->ranges);
        g_clear_pointer(&heir->forked_from, hc_anonymous_code_release);
    }
}

static const struct hc_node *unnamed_node(struct hc_anonymous_code *code,
                                          const struct hc_node *parent, uint64_t address,
                                          enum hc_stack_end end)
{
    struct hc_catalog *catalog = code->catalog;
    struct spot spot = {address, (uintptr_t)parent, end};
    const struct hc_node *node = g_tree_lookup(code->unnamed, &spot);
    if (node)
        return node;

    const struct hc_object *object =
        hc_catalog_object(catalog, &(struct hc_object){.name = HC_NAME_ANONYMOUS});
    if (catalog->provisional_nodes >= MOST_PROVISIONAL_NODES) {
        note(code, "over 250,000 frames awaited names, so a late map cannot name the later ones");
        return hc_catalog_node(catalog, parent, object, 0, NULL, end);
    }
    node = hc_catalog_add_provisional_node(catalog, parent, object, end);
    g_tree_insert(code->unnamed, g_memdup2(&spot, sizeof spot), (void *)node);
    return node;
}

const struct hc_node *hc_anonymous_code_node(struct hc_anonymous_code *code,
                                             const struct hc_node *parent, uint64_t address,
                                             enum hc_stack_end end, uint64_t time_ns)
{
    inherit(code);
    hc_perf_map_file_read_until(code->file, time_ns);
    note_refusal(code);

    const struct hc_object *object = hc_perf_map_ranges_find(code->ranges, code->catalog, address);
    return object ? hc_catalog_node(code->catalog, parent, object, 0, NULL, end)
                  : unnamed_node(code, parent, address, end);
}

void hc_anonymous_code_catch_up(struct hc_anonymous_code *code, uint64_t time_ns)
{
    if (g_tree_nnodes(code->unnamed) == 0)
        return;
    hc_perf_map_file_read_until(code->file, time_ns);
    note_refusal(code);
}

void hc_anonymous_code_finish(struct hc_anonymous_code *code)
{
    if (g_tree_nnodes(code->unnamed) == 0)
        return;
    hc_perf_map_file_finish(code->file);
    note_refusal(code);
}

void hc_anonymous_code_keep(const struct hc_anonymous_code *code, struct hc_sweep *sweep)
{
    for (; code && hc_sweep_first_visit(sweep, code); code = code->forked_from) {
        hc_perf_map_ranges_keep(code->ranges, sweep);
        for (GTreeNode *node = g_tree_node_first(code->unnamed); node;
             node = g_tree_node_next(node))
            hc_sweep_keep(sweep, HC_NODES, g_tree_node_value(node));
    }
}
