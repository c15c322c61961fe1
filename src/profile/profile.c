/* profile.c - builds the model, keeping one copy of each text, module, object, site and node. */
#include "profile/profile.h"

#include <string.h>

enum { FEWEST_ROWS_TO_COMPACT = 4096 };

const char *const hc_object_kind_names[HC_OBJECT_KINDS] = {"native", "jit", "interp"};

/* What makes a thing the same as another: numbers, and pointers to things already interned. */
struct key {
    guint64 words[8];
};

struct hc_profile_tables {
    GStringChunk *texts;
    GHashTable *modules;
    GHashTable *objects;
    GHashTable *sites;
    GHashTable *nodes;
    GHashTable *losses;
    GHashTable *notes;
    GHashTable *fingerprints; /* by path */
    guint rows_after_compacting;
    guint compiles_without_code;
};

static guint hash_key(struct key key)
{
    guint64 hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(key.words); i++)
        hash = (hash ^ (hash >> 29) ^ key.words[i]) * 0x9e3779b97f4a7c15;
    return hash >> 32;
}

/* Defines new_NAME_set(), for a set of `struct hc_NAME` told apart by the given fields of `it`. */
#define DEFINE_SET(name, ...)                                                                      \
    static struct key name##_key(const struct hc_##name *it)                                       \
    {                                                                                              \
        return (struct key){{__VA_ARGS__}};                                                        \
    }                                                                                              \
    static guint hash_##name(gconstpointer it)                                                     \
    {                                                                                              \
        return hash_key(name##_key(it));                                                           \
    }                                                                                              \
    static gboolean same_##name(gconstpointer one, gconstpointer other)                            \
    {                                                                                              \
        struct key keys[] = {name##_key(one), name##_key(other)};                                  \
        return memcmp(&keys[0], &keys[1], sizeof keys[0]) == 0;                                    \
    }                                                                                              \
    static GHashTable *new_##name##_set(void)                                                      \
    {                                                                                              \
        return g_hash_table_new(hash_##name, same_##name);                                         \
    }

DEFINE_SET(module, (guintptr)it->name, (guintptr)it->path, (guintptr)it->build_id)
DEFINE_SET(object, it->kind, (guintptr)it->name, (guintptr)it->module, (guintptr)it->file, it->line,
           it->start, it->end, (guintptr)it->origin)
DEFINE_SET(site, (guintptr)it->inlined, (guintptr)it->file, it->line, (guintptr)it->outer)
DEFINE_SET(node, (guintptr)it->parent, (guintptr)it->object, (guintptr)it->site, it->line, it->end)
DEFINE_SET(loss, (guintptr)it->cause)
DEFINE_SET(run_note, (guintptr)it->key, (guintptr)it->detail)
DEFINE_SET(row, (guintptr)it->node, (guintptr)it->thread)

static void *append(GPtrArray *all, const void *item, size_t size)
{
    void *copy = g_memdup2(item, size);
    g_ptr_array_add(all, copy);
    return copy;
}

static void *intern(GHashTable *set, GPtrArray *all, const void *item, size_t size)
{
    void *found = g_hash_table_lookup(set, item);
    if (!found) {
        found = append(all, item, size);
        g_hash_table_add(set, found);
    }
    return found;
}

static void free_compile(void *compile)
{
    g_bytes_unref(((struct hc_compile *)compile)->code);
    g_free(compile);
}

struct hc_profile *hc_profile_new(void)
{
    struct hc_profile_tables tables = {
        .texts = g_string_chunk_new(1 << 16),
        .modules = new_module_set(),
        .objects = new_object_set(),
        .sites = new_site_set(),
        .nodes = new_node_set(),
        .losses = new_loss_set(),
        .notes = new_run_note_set(),
        .fingerprints = g_hash_table_new(g_str_hash, g_str_equal),
    };
    struct hc_profile profile = {
        .modules = g_ptr_array_new_with_free_func(g_free),
        .objects = g_ptr_array_new_with_free_func(g_free),
        .sites = g_ptr_array_new_with_free_func(g_free),
        .fingerprints = g_ptr_array_new_with_free_func(g_free),
        .nodes = g_ptr_array_new_with_free_func(g_free),
        .processes = g_ptr_array_new_with_free_func(g_free),
        .threads = g_ptr_array_new_with_free_func(g_free),
        .compiles = g_ptr_array_new_with_free_func(free_compile),
        .losses = g_ptr_array_new_with_free_func(g_free),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .rows = g_array_new(FALSE, FALSE, sizeof(struct hc_row)),
        .triggers = g_array_new(FALSE, FALSE, sizeof(struct hc_trigger)),
        .setting_changes = g_array_new(FALSE, FALSE, sizeof(struct hc_setting_change)),
        .renamed_threads = g_ptr_array_new(),
        .named_nodes = g_ptr_array_new(),
        .freed_compiles = g_ptr_array_new(),
        .tables = g_memdup2(&tables, sizeof tables),
    };
    profile.run.command = hc_profile_text(&profile, "");
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        profile.settings[id] = hc_settings[id].initial;
    return g_memdup2(&profile, sizeof profile);
}

void hc_profile_free(struct hc_profile *profile)
{
    if (!profile)
        return;
    struct hc_profile_tables *tables = profile->tables;
    GHashTable *sets[] = {tables->modules, tables->objects, tables->sites,       tables->nodes,
                          tables->losses,  tables->notes,   tables->fingerprints};
    GPtrArray *arrays[] = {profile->modules,      profile->objects,         profile->sites,
                           profile->fingerprints, profile->nodes,           profile->processes,
                           profile->threads,      profile->compiles,        profile->losses,
                           profile->notes,        profile->renamed_threads, profile->freed_compiles,
                           profile->named_nodes};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        g_hash_table_unref(sets[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_array_unref(profile->rows);
    g_array_unref(profile->triggers);
    g_array_unref(profile->setting_changes);
    g_string_chunk_free(tables->texts);
    g_free(tables);
    g_free(profile);
}

const char *hc_profile_text(struct hc_profile *profile, const char *text)
{
    if (text && strlen(text) > HC_MOST_TEXT_BYTES) {
        g_autofree char *head = g_strndup(text, HC_MOST_TEXT_BYTES);
        return g_string_chunk_insert_const(profile->tables->texts, head);
    }
    return g_string_chunk_insert_const(profile->tables->texts, text ? text : "");
}

const struct hc_module *hc_profile_module(struct hc_profile *profile, const char *name,
                                          const char *path, const char *build_id)
{
    struct hc_module module = {
        .index = profile->modules->len,
        .name = hc_profile_text(profile, name),
        .path = hc_profile_text(profile, path),
        .build_id = hc_profile_text(profile, build_id),
    };
    return intern(profile->tables->modules, profile->modules, &module, sizeof module);
}

struct hc_object *hc_profile_object(struct hc_profile *profile, const struct hc_object *like)
{
    struct hc_object object = *like;
    object.index = profile->objects->len;
    object.name = hc_profile_text(profile, like->name);
    object.file = hc_profile_text(profile, like->file);
    object.charge = object.share = 0;
    return intern(profile->tables->objects, profile->objects, &object, sizeof object);
}

const struct hc_site *hc_profile_site(struct hc_profile *profile, const char *inlined,
                                      const char *file, guint32 line, const struct hc_site *outer)
{
    struct hc_site site = {
        .index = profile->sites->len,
        .depth = outer ? outer->depth + 1 : 1,
        .inlined = hc_profile_text(profile, inlined),
        .file = hc_profile_text(profile, file),
        .line = line,
        .outer = outer,
    };
    return intern(profile->tables->sites, profile->sites, &site, sizeof site);
}

static struct hc_node next_node(const struct hc_profile *profile, const struct hc_node *parent,
                                const struct hc_object *object, enum hc_stack_end end)
{
    return (struct hc_node){
        .index = profile->nodes->len,
        .depth = parent ? parent->depth + 1 : 1,
        .parent = parent,
        .object = object,
        .end = parent ? parent->end : end,
    };
}

const struct hc_node *hc_profile_node(struct hc_profile *profile, const struct hc_node *parent,
                                      const struct hc_object *object, guint32 line,
                                      const struct hc_site *site, enum hc_stack_end end)
{
    struct hc_node node = next_node(profile, parent, object, end);
    node.site = site;
    node.line = line;
    return intern(profile->tables->nodes, profile->nodes, &node, sizeof node);
}

const struct hc_node *hc_profile_add_provisional_node(struct hc_profile *profile,
                                                      const struct hc_node *parent,
                                                      const struct hc_object *object,
                                                      enum hc_stack_end end)
{
    struct hc_node node = next_node(profile, parent, object, end);
    node.provisional = true;
    profile->provisional_nodes++;
    return append(profile->nodes, &node, sizeof node);
}

void hc_profile_name_node(struct hc_profile *profile, const struct hc_node *provisional,
                          const struct hc_object *object)
{
    struct hc_node *own = profile->nodes->pdata[provisional->index];
    own->object = object;
    g_ptr_array_add(profile->named_nodes, own);
}

struct hc_loss *hc_profile_loss(struct hc_profile *profile, const char *cause)
{
    struct hc_loss loss = {.cause = hc_profile_text(profile, cause)};
    return intern(profile->tables->losses, profile->losses, &loss, sizeof loss);
}

struct hc_run_note *hc_profile_note(struct hc_profile *profile, const char *key, const char *detail)
{
    struct hc_run_note note = {.key = hc_profile_text(profile, key),
                               .detail = hc_profile_text(profile, detail)};
    return intern(profile->tables->notes, profile->notes, &note, sizeof note);
}

void hc_profile_add_fingerprint(struct hc_profile *profile, const struct hc_fingerprint *like)
{
    const char *path = hc_profile_text(profile, like->path);
    struct hc_fingerprint *fingerprint = g_hash_table_lookup(profile->tables->fingerprints, path);
    if (fingerprint) {
        fingerprint->has_other_versions |=
            fingerprint->sha256 != hc_profile_text(profile, like->sha256);
        return;
    }
    fingerprint = append(profile->fingerprints, like, sizeof *like);
    fingerprint->path = path;
    fingerprint->sha256 = hc_profile_text(profile, like->sha256);
    g_hash_table_insert(profile->tables->fingerprints, (char *)path, fingerprint);
}

const struct hc_fingerprint *hc_profile_find_fingerprint(const struct hc_profile *profile,
                                                         const char *path)
{
    return g_hash_table_lookup(profile->tables->fingerprints, path);
}

const struct hc_process *hc_profile_add_process(struct hc_profile *profile,
                                                const struct hc_process *parent, guint32 pid,
                                                const char *command)
{
    struct hc_process process = {profile->processes->len, parent, pid,
                                 hc_profile_text(profile, command)};
    return append(profile->processes, &process, sizeof process);
}

const struct hc_thread *hc_profile_add_thread(struct hc_profile *profile,
                                              const struct hc_process *process, guint32 tid,
                                              const char *name)
{
    struct hc_thread thread = {profile->threads->len, process, tid, hc_profile_text(profile, name)};
    return append(profile->threads, &thread, sizeof thread);
}

void hc_profile_rename_thread(struct hc_profile *profile, const struct hc_thread *thread,
                              const char *name)
{
    if (g_strcmp0(thread->name, name) == 0)
        return;
    struct hc_thread *own = profile->threads->pdata[thread->index];
    own->name = hc_profile_text(profile, name);
    g_ptr_array_add(profile->renamed_threads, own);
}

bool hc_profile_add_row(struct hc_profile *profile, const struct hc_row *row)
{
    if (row->weight.count > G_MAXINT64 - profile->sampled.count ||
        row->weight.cpu_ns > G_MAXINT64 - profile->sampled.cpu_ns)
        return false;
    /* Casting saves a cache miss a row over looking up the profile's own pointer. */
    hc_weight_add(&((struct hc_node *)row->node)->self, row->weight);
    hc_weight_add(&profile->sampled, row->weight);
    g_array_append_vals(profile->rows, row, 1);
    return true;
}

GArray *hc_profile_sum_rows(const struct hc_profile *profile, guint first)
{
    /* Sized so that it never moves: the set points into it. */
    GArray *sums =
        g_array_sized_new(FALSE, FALSE, sizeof(struct hc_row), profile->rows->len - first);
    g_autoptr(GHashTable) seen = new_row_set();
    for (guint i = first; i < profile->rows->len; i++) {
        const struct hc_row *row = &g_array_index(profile->rows, struct hc_row, i);
        struct hc_row *sum = g_hash_table_lookup(seen, row);
        if (sum) {
            sum->time_ns = MAX(sum->time_ns, row->time_ns);
            hc_weight_add(&sum->weight, row->weight);
        } else {
            g_array_append_vals(sums, row, 1);
            g_hash_table_add(seen, &g_array_index(sums, struct hc_row, sums->len - 1));
        }
    }
    return sums;
}

static void release_code(struct hc_profile *profile)
{
    while (profile->tables->compiles_without_code < profile->compiles->len) {
        struct hc_compile *compile =
            profile->compiles->pdata[profile->tables->compiles_without_code++];
        g_clear_pointer(&compile->code, g_bytes_unref);
    }
    profile->code_bytes = 0;
}

void hc_profile_compact(struct hc_profile *profile)
{
    release_code(profile);
    /* Waiting for the rows to double keeps the cost of each one constant. */
    if (profile->rows->len <
        MAX(FEWEST_ROWS_TO_COMPACT, 2 * profile->tables->rows_after_compacting))
        return;
    GArray *sums = hc_profile_sum_rows(profile, 0);
    profile->rows_compacted_away += profile->rows->len - sums->len;
    profile->tables->rows_after_compacting = sums->len;
    g_array_unref(profile->rows);
    profile->rows = sums;
}

void hc_profile_add_trigger(struct hc_profile *profile, const struct hc_trigger *trigger)
{
    g_array_append_vals(profile->triggers, trigger, 1);
}

const struct hc_compile *hc_profile_add_compile(struct hc_profile *profile,
                                                const struct hc_compile *like)
{
    struct hc_compile compile = *like;
    compile.index = profile->compiles->len;
    compile.reason = hc_profile_text(profile, like->reason);
    compile.code = like->code ? g_bytes_ref(like->code) : NULL;
    profile->code_bytes += like->code ? g_bytes_get_size(like->code) : 0;
    compile.freed = false;
    compile.freed_ns = 0;
    return append(profile->compiles, &compile, sizeof compile);
}

void hc_profile_free_compile(struct hc_profile *profile, const struct hc_compile *compile,
                             guint64 time_ns)
{
    struct hc_compile *own = profile->compiles->pdata[compile->index];
    if (own->freed)
        return;
    own->freed = true;
    own->freed_ns = time_ns;
    g_ptr_array_add(profile->freed_compiles, own);
}

void hc_profile_set(struct hc_profile *profile, guint64 time_ns, enum hc_setting_id id,
                    double value)
{
    if (profile->settings[id] == value)
        return;
    struct hc_setting_change change = {time_ns, id, value};
    g_array_append_val(profile->setting_changes, change);
    profile->settings[id] = value;
}

guint64 hc_profile_lost(const struct hc_profile *profile)
{
    guint64 lost = 0;
    for (guint i = 0; i < profile->losses->len; i++)
        lost += ((const struct hc_loss *)profile->losses->pdata[i])->count;
    return lost;
}
