#include "collector/naming/python_codes.h"

#include "stacks/python/layout.h"
#include "stacks/python/unknown.h"

#include <string.h>

/* One stack can displace as many as it has frames. */
enum { MOST_DISPLACED = 4 * HC_MOST_FRAMES };

struct code {
    uint64_t id;
    const struct hc_object *function;
    GList *displaced; /* its link in that queue, or NULL */
};

struct hc_python_codes {
    struct hc_catalog *catalog;
    struct hc_python_scopes *scopes;
    GHashTable *by_id;
    GHashTable *by_place;
    GQueue displaced; /* oldest first */
};

struct hc_python_codes *hc_python_codes_new(struct hc_catalog *catalog,
                                            struct hc_python_scopes *scopes)
{
    struct hc_python_codes codes = {
        .catalog = catalog,
        .scopes = scopes,
        .by_id = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .by_place = g_hash_table_new(NULL, NULL),
    };

    return g_memdup2(&codes, sizeof codes);
}

void hc_python_codes_free(struct hc_python_codes *codes)
{
    g_queue_clear(&codes->displaced);
    g_hash_table_unref(codes->by_place);
    g_hash_table_unref(codes->by_id);
    g_free(codes);
}

void hc_python_codes_keep(const struct hc_python_codes *codes, struct hc_sweep *sweep)
{
    GHashTableIter all;

    g_hash_table_iter_init(&all, codes->by_id);
    for (void *code; g_hash_table_iter_next(&all, &code, NULL);)
        hc_sweep_keep(sweep, HC_OBJECTS, ((const struct code *)code)->function);
}

static void take_place(struct hc_python_codes *codes, struct code *code)
{
    void *place = GUINT_TO_POINTER(code->id % HC_DESCRIBED_PYTHON_CODES);
    struct code *holder = g_hash_table_lookup(codes->by_place, place);

    if (holder == code)
        return;
    if (code->displaced)
        g_queue_delete_link(&codes->displaced, g_steal_pointer(&code->displaced));
    g_hash_table_insert(codes->by_place, place, code);
    if (holder) {
        g_queue_push_tail(&codes->displaced, holder);
        holder->displaced = codes->displaced.tail;
    }
    if (codes->displaced.length > MOST_DISPLACED)
        g_hash_table_remove(codes->by_id, g_queue_pop_head(&codes->displaced));
}

void hc_python_codes_add(struct hc_python_codes *codes, const struct hc_python_code_record *record)
{
    const char *name = record->name_and_file;
    struct hc_object like = {
        .kind = HC_OBJECT_INTERP,
        .name = *name ? name : HC_NAME_NAMELESS,
        .file = name + strlen(name) + 1,
        .line = MAX(record->line, 0),
        .is_script = true,
    };
    struct code *code = g_hash_table_lookup(codes->by_id, &record->id);
    g_autofree char *qualified = NULL;

    if (record->is_unqualified) {
        qualified = hc_python_scopes_qualify(codes->scopes, like.name, like.file, like.line);
        like.name = qualified;
    }
    if (!code) {
        code = g_new0(struct code, 1);
        code->id = record->id;
        g_hash_table_add(codes->by_id, code);
    }
    code->function = hc_catalog_object(codes->catalog, &like);
    take_place(codes, code);
}

const struct hc_object *hc_python_codes_find(struct hc_python_codes *codes,
                                             const struct hc_frame *frame)
{
    uint64_t id = hc_python_code_id(frame);
    struct code *code = g_hash_table_lookup(codes->by_id, &id);

    /* Two threads may have marked a place in one order, and described it in the other. */
    if (code && code->displaced)
        take_place(codes, code);
    return code ? code->function : NULL;
}

char *hc_python_unknown_text(uint32_t unknown)
{
    g_autofree char *python = g_strdup_printf("Python %u.%u", unknown >> 24, unknown >> 16 & 0xff);

    switch (unknown & 0xff) {
    case HC_PYTHON_TOO_OLD:
        return g_strdup_printf("a Python older than 3.%d", HC_OLDEST_PYTHON);
    case HC_PYTHON_TOO_NEW:
        return g_strdup_printf("%s, which is newer than 3.%d", python, HC_NEWEST_PYTHON);
    case HC_PYTHON_PRERELEASE:
        return g_strdup_printf("an alpha or beta of %s", python);
    case HC_PYTHON_FREE_THREADED:
        return g_strdup_printf("a free-threaded build of %s", python);
    default:
        return g_strdup_printf("an unusual build of %s", python);
    }
}
