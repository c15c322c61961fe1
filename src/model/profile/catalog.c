#include "model/profile/catalog.h"

#include <string.h>

const char *const hc_object_kind_names[HC_OBJECT_KINDS] = {"native", "jit", "interp"};

/* What makes an entry the same as another: numbers, and pointers to what is already interned. */
struct key {
    guint64 words[9];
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

DEFINE_SET(module, (guintptr)it->name, (guintptr)it->path, (guintptr)it->build_id, it->code_crc)
DEFINE_SET(object, it->kind, (guintptr)it->name, (guintptr)it->module, (guintptr)it->file, it->line,
           it->start, it->end, (guintptr)it->origin, it->is_script)
DEFINE_SET(site, (guintptr)it->inlined, (guintptr)it->file, it->line, (guintptr)it->outer)
DEFINE_SET(node, (guintptr)it->parent, (guintptr)it->object, (guintptr)it->site, it->line, it->end,
           it->in_builtin)
DEFINE_SET(fingerprint, (guintptr)it->path)

struct hc_catalog *hc_catalog_new(void)
{
    struct hc_catalog catalog = {
        .sets = {[HC_MODULES] = new_module_set(),
                 [HC_OBJECTS] = new_object_set(),
                 [HC_SITES] = new_site_set(),
                 [HC_NODES] = new_node_set(),
                 [HC_FINGERPRINTS] = new_fingerprint_set()},
        .texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++)
        catalog.entries[kind] = g_ptr_array_new();
    return g_memdup2(&catalog, sizeof catalog);
}

void hc_catalog_release(struct hc_catalog *catalog, enum hc_entry_kind kind, void *entry)
{
    if (kind == HC_COMPILES)
        hc_catalog_set_code(catalog, entry, NULL);
    if (kind == HC_NODES && ((struct hc_node *)entry)->provisional)
        catalog->provisional_nodes--;
    else if (catalog->sets[kind])
        g_hash_table_remove(catalog->sets[kind], entry);
    g_free(entry);
}

void hc_catalog_free(struct hc_catalog *catalog)
{
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++) {
        g_clear_pointer(&catalog->sets[kind], g_hash_table_unref);
        for (guint i = 0; i < catalog->entries[kind]->len; i++)
            hc_catalog_release(catalog, kind, catalog->entries[kind]->pdata[i]);
        g_ptr_array_unref(catalog->entries[kind]);
    }
    g_hash_table_unref(catalog->texts);
    g_free(catalog);
}

guint64 hc_catalog_size(const struct hc_catalog *catalog)
{
    guint64 size = 0;
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++)
        size += catalog->entries[kind]->len;
    return size;
}

const char *hc_catalog_text(struct hc_catalog *catalog, const char *text)
{
    text = text ? text : "";
    g_autofree char *head =
        strlen(text) > HC_MOST_TEXT_BYTES ? g_strndup(text, HC_MOST_TEXT_BYTES) : NULL;
    char *own = g_hash_table_lookup(catalog->texts, head ? head : text);
    if (!own) {
        own = g_strdup(head ? head : text);
        g_hash_table_add(catalog->texts, own);
        catalog->text_bytes += strlen(own);
    }
    return own;
}

static void *append(struct hc_catalog *catalog, enum hc_entry_kind kind, const void *like,
                    size_t size)
{
    guint *entry = g_memdup2(like, size);
    *entry = catalog->entries[kind]->len;
    g_ptr_array_add(catalog->entries[kind], entry);
    return entry;
}

static void *intern(struct hc_catalog *catalog, enum hc_entry_kind kind, const void *like,
                    size_t size)
{
    void *entry = g_hash_table_lookup(catalog->sets[kind], like);
    if (!entry) {
        entry = append(catalog, kind, like, size);
        g_hash_table_add(catalog->sets[kind], entry);
    }
    return entry;
}

/* The catalog's own pointer to an entry, through which it may change it. */
static void *own(struct hc_catalog *catalog, enum hc_entry_kind kind, const void *entry)
{
    return catalog->entries[kind]->pdata[hc_index_of(entry)];
}

const struct hc_module *hc_catalog_module(struct hc_catalog *catalog, const char *name,
                                          const char *path, const char *build_id)
{
    return hc_catalog_module_like(
        catalog, &(struct hc_module){.name = name, .path = path, .build_id = build_id});
}

const struct hc_module *hc_catalog_module_like(struct hc_catalog *catalog,
                                               const struct hc_module *like)
{
    struct hc_module module = {
        .name = hc_catalog_text(catalog, like->name),
        .path = hc_catalog_text(catalog, like->path),
        .build_id = hc_catalog_text(catalog, like->build_id),
        .code_crc = like->code_crc,
    };
    return intern(catalog, HC_MODULES, &module, sizeof module);
}

void hc_catalog_mark_interpreter(struct hc_catalog *catalog, const struct hc_module *module)
{
    ((struct hc_module *)own(catalog, HC_MODULES, module))->is_interpreter = true;
}

const struct hc_object *hc_catalog_object(struct hc_catalog *catalog, const struct hc_object *like)
{
    struct hc_object object = *like;
    object.name = hc_catalog_text(catalog, like->name);
    object.file = hc_catalog_text(catalog, like->file);
    catalog->has_scripts |= like->is_script;
    return intern(catalog, HC_OBJECTS, &object, sizeof object);
}

const struct hc_site *hc_catalog_site(struct hc_catalog *catalog, const char *inlined,
                                      const char *file, guint32 line, const struct hc_site *outer)
{
    struct hc_site site = {
        .depth = outer ? outer->depth + 1 : 1,
        .inlined = hc_catalog_text(catalog, inlined),
        .file = hc_catalog_text(catalog, file),
        .line = line,
        .outer = outer,
    };
    return intern(catalog, HC_SITES, &site, sizeof site);
}

static struct hc_node node_under(const struct hc_node *parent, const struct hc_object *object,
                                 enum hc_stack_end end)
{
    return (struct hc_node){
        .depth = parent ? parent->depth + 1 : 1,
        .parent = parent,
        .object = object,
        .end = parent ? parent->end : end,
    };
}

const struct hc_node *hc_catalog_node(struct hc_catalog *catalog, const struct hc_node *parent,
                                      const struct hc_object *object, guint32 line,
                                      const struct hc_site *site, enum hc_stack_end end)
{
    struct hc_node node = node_under(parent, object, end);
    node.site = site;
    node.line = line;
    return intern(catalog, HC_NODES, &node, sizeof node);
}

const struct hc_node *hc_catalog_node_like(struct hc_catalog *catalog, const struct hc_node *parent,
                                           const struct hc_node *like)
{
    struct hc_node node = node_under(parent, like->object, like->end);
    node.site = like->site;
    node.line = like->line;
    node.in_builtin = like->in_builtin;
    return intern(catalog, HC_NODES, &node, sizeof node);
}

const struct hc_node *hc_catalog_add_provisional_node(struct hc_catalog *catalog,
                                                      const struct hc_node *parent,
                                                      const struct hc_object *object,
                                                      enum hc_stack_end end)
{
    struct hc_node node = node_under(parent, object, end);
    node.provisional = true;
    catalog->provisional_nodes++;
    return append(catalog, HC_NODES, &node, sizeof node);
}

void hc_catalog_name_node(struct hc_catalog *catalog, const struct hc_node *provisional,
                          const struct hc_object *object)
{
    ((struct hc_node *)own(catalog, HC_NODES, provisional))->object = object;
}

void hc_catalog_add_fingerprint(struct hc_catalog *catalog, const struct hc_fingerprint *like)
{
    struct hc_fingerprint added = *like;
    added.path = hc_catalog_text(catalog, like->path);
    added.sha256 = hc_catalog_text(catalog, like->sha256);
    struct hc_fingerprint *first = intern(catalog, HC_FINGERPRINTS, &added, sizeof added);
    first->has_other_versions |= first->sha256 != added.sha256;
}

const struct hc_fingerprint *hc_catalog_find_fingerprint(const struct hc_catalog *catalog,
                                                         const char *path)
{
    struct hc_fingerprint like = {.path = g_hash_table_lookup(catalog->texts, path)};
    return like.path ? g_hash_table_lookup(catalog->sets[HC_FINGERPRINTS], &like) : NULL;
}

const struct hc_process *hc_catalog_add_process(struct hc_catalog *catalog,
                                                const struct hc_process *parent, guint32 pid,
                                                const char *command)
{
    struct hc_process process = {0, pid, ++catalog->serials, parent,
                                 .command = hc_catalog_text(catalog, command)};
    const struct hc_process *added = append(catalog, HC_PROCESSES, &process, sizeof process);
    hc_catalog_name_program(catalog, added, 0);
    return added;
}

void hc_catalog_name_program(struct hc_catalog *catalog, const struct hc_process *process,
                             size_t name_bytes)
{
    struct hc_process *named = catalog->processes->pdata[process->index];
    size_t word_bytes = strcspn(process->command, " ");
    size_t bytes = name_bytes ? strnlen(process->command, name_bytes) : word_bytes;
    g_autofree char *path = g_strndup(process->command, bytes);
    const char *slash = strrchr(path, '/');

    named->name_bytes = bytes == word_bytes ? 0 : bytes;
    /* A login shell has a dash before its name. */
    named->program = hc_catalog_text(catalog, slash ? slash + 1 : path + (*path == '-'));
}

const struct hc_thread *hc_catalog_add_thread(struct hc_catalog *catalog,
                                              const struct hc_process *process, guint32 tid,
                                              const char *name)
{
    struct hc_thread thread = {0, tid, ++catalog->serials, process, hc_catalog_text(catalog, name)};
    return append(catalog, HC_THREADS, &thread, sizeof thread);
}

bool hc_catalog_rename_thread(struct hc_catalog *catalog, const struct hc_thread *thread,
                              const char *name)
{
    if (g_strcmp0(thread->name, name) == 0)
        return false;
    ((struct hc_thread *)own(catalog, HC_THREADS, thread))->name = hc_catalog_text(catalog, name);
    return true;
}

const struct hc_compile *hc_catalog_add_compile(struct hc_catalog *catalog,
                                                const struct hc_compile *like)
{
    struct hc_compile compile = *like;
    compile.reason = hc_catalog_text(catalog, like->reason);
    compile.code = like->code ? g_bytes_ref(like->code) : NULL;
    catalog->code_bytes += like->code ? g_bytes_get_size(like->code) : 0;
    compile.freed = false;
    compile.freed_ns = 0;
    return append(catalog, HC_COMPILES, &compile, sizeof compile);
}

void hc_catalog_set_code(struct hc_catalog *catalog, const struct hc_compile *compile, GBytes *code)
{
    catalog->code_bytes += code ? g_bytes_get_size(code) : 0;
    catalog->code_bytes -= compile->code ? g_bytes_get_size(compile->code) : 0;
    g_bytes_unref(compile->code);
    ((struct hc_compile *)own(catalog, HC_COMPILES, compile))->code =
        code ? g_bytes_ref(code) : NULL;
}

bool hc_catalog_free_compile(struct hc_catalog *catalog, const struct hc_compile *compile,
                             guint64 time_ns)
{
    struct hc_compile *freed = own(catalog, HC_COMPILES, compile);
    if (freed->freed)
        return false;
    freed->freed = true;
    freed->freed_ns = time_ns;
    return true;
}

void hc_catalog_delay_compile(struct hc_catalog *catalog, const struct hc_compile *compile,
                              guint64 delay_ns)
{
    struct hc_compile *delayed = own(catalog, HC_COMPILES, compile);
    delayed->begin_ns += delay_ns;
    delayed->freed_ns += delayed->freed ? delay_ns : 0;
}
