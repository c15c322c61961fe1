#include "views/assembly/compile_finder.h"

struct tenure {
    const struct hc_compile *compile;
    guint64 alone_from_ns; /* when all that began before it had been freed */
};

/* The compiles of one object. */
struct succession {
    GArray *tenures; /* by their beginnings */
    bool differ;
};

struct hc_compile_finder {
    GHashTable *successions; /* by jit object */
};

static guint64 end_of(const struct hc_compile *compile)
{
    return compile->freed ? compile->freed_ns : G_MAXUINT64;
}

static int by_beginning(const void *left, const void *right)
{
    const struct hc_compile *a = *(const struct hc_compile *const *)left;
    const struct hc_compile *b = *(const struct hc_compile *const *)right;

    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

static struct tenure *tenure_at(const struct succession *succession, guint index)
{
    return &g_array_index(succession->tenures, struct tenure, index);
}

static void free_succession(void *succession)
{
    g_array_unref(((struct succession *)succession)->tenures);
    g_free(succession);
}

static void add_compile(struct hc_compile_finder *finder, const struct hc_compile *compile)
{
    struct succession *succession = g_hash_table_lookup(finder->successions, compile->jit_object);
    struct tenure tenure = {.compile = compile};

    if (succession) {
        const struct tenure *last = tenure_at(succession, succession->tenures->len - 1);

        tenure.alone_from_ns = MAX(last->alone_from_ns, end_of(last->compile));
        succession->differ |= !compile->code || !last->compile->code ||
                              !g_bytes_equal(compile->code, last->compile->code);
    } else {
        succession = g_new0(struct succession, 1);
        succession->tenures = g_array_new(FALSE, FALSE, sizeof tenure);
        g_hash_table_insert(finder->successions, (void *)compile->jit_object, succession);
    }
    g_array_append_val(succession->tenures, tenure);
}

struct hc_compile_finder *hc_compile_finder_new(const struct hc_catalog *catalog)
{
    struct hc_compile_finder *finder = g_new(struct hc_compile_finder, 1);
    g_autoptr(GPtrArray) compiles = g_ptr_array_copy(catalog->compiles, NULL, NULL);

    finder->successions = g_hash_table_new_full(NULL, NULL, NULL, free_succession);
    g_ptr_array_sort(compiles, by_beginning);
    for (guint i = 0; i < compiles->len; i++)
        if (((const struct hc_compile *)compiles->pdata[i])->jit_object)
            add_compile(finder, compiles->pdata[i]);
    return finder;
}

void hc_compile_finder_free(struct hc_compile_finder *finder)
{
    g_hash_table_unref(finder->successions);
    g_free(finder);
}

static const struct hc_compile *only_one_alive(const struct succession *succession, guint64 time_ns)
{
    guint begun = 0;

    for (guint later = succession->tenures->len; begun < later;) {
        guint middle = begun + (later - begun) / 2;

        if (tenure_at(succession, middle)->compile->begin_ns <= time_ns)
            begun = middle + 1;
        else
            later = middle;
    }

    const struct tenure *latest = begun ? tenure_at(succession, begun - 1) : NULL;
    bool is_alone = latest && latest->alone_from_ns < time_ns && time_ns <= end_of(latest->compile);
    return is_alone ? latest->compile : NULL;
}

const struct hc_compile *hc_compile_finder_find(const struct hc_compile_finder *finder,
                                                const struct hc_sample *sample)
{
    const struct succession *succession =
        g_hash_table_lookup(finder->successions, sample->node->object);
    if (!succession)
        return NULL;

    const struct hc_compile *compile = succession->differ
                                           ? only_one_alive(succession, sample->time_ns)
                                           : tenure_at(succession, 0)->compile;
    bool holds_it = compile && compile->code &&
                    sample->address - sample->node->object->start < g_bytes_get_size(compile->code);
    return holds_it ? compile : NULL;
}
