#include "model/profile/inlining.h"

#include "model/jitlog/error.h"

/* A small log can name one long chain of sites from many nodes. */
enum { MOST_INLINED_FRAMES = 8000000 };

struct expansion {
    struct hc_profile *profile;
    GHashTable *functions; /* objects, by name, file and module */
    GPtrArray *chain;
};

static guint hash_function(const void *key)
{
    const struct hc_object *object = key;

    return g_direct_hash(object->name) * 31 + g_direct_hash(object->file);
}

static gboolean is_same_function(const void *left, const void *right)
{
    const struct hc_object *a = left;
    const struct hc_object *b = right;

    return a->name == b->name && a->file == b->file && a->module == b->module;
}

/* A function that was inlined in some places and called in others stays one function. */
static const struct hc_object *inlined_function(struct expansion *expansion,
                                                const struct hc_object *host,
                                                const struct hc_site *site)
{
    struct hc_object like = {
        .kind = host->kind, .name = site->inlined, .module = host->module, .file = site->file};
    const struct hc_object *object = g_hash_table_lookup(expansion->functions, &like);

    if (!object) {
        object = hc_catalog_object(expansion->profile->catalog, &like);
        g_hash_table_add(expansion->functions, (void *)object);
    }
    return object;
}

/* Returns the innermost of the frames that `node` becomes under `parent`. */
static const struct hc_node *expand_node(struct expansion *expansion, const struct hc_node *node,
                                         const struct hc_node *parent)
{
    struct hc_profile *profile = expansion->profile;
    const struct hc_site *own = node->site;

    if (!own)
        return hc_catalog_node_like(profile->catalog, parent, node);
    for (; own && (own->outer || *own->inlined); own = own->outer)
        if (*own->inlined)
            g_ptr_array_add(expansion->chain, (void *)own);
    parent = hc_catalog_node(profile->catalog, parent, node->object, node->line, own, node->end);
    while (expansion->chain->len > 0) {
        const struct hc_site *site =
            g_ptr_array_steal_index(expansion->chain, expansion->chain->len - 1);

        parent = hc_catalog_node(
            profile->catalog, parent, inlined_function(expansion, node->object, site), site->line,
            hc_catalog_site(profile->catalog, "", site->file, site->line, NULL), node->end);
    }
    return parent;
}

static guint64 count_inlined_frames(const struct hc_profile *profile)
{
    guint64 frames = 0;

    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        frames += node->site ? node->site->depth - (*node->site->inlined ? 0 : 1) : 0;
    }
    return frames;
}

bool hc_inlining_expand(struct hc_profile *profile, GError **error)
{
    guint64 frames = count_inlined_frames(profile);

    if (frames > MOST_INLINED_FRAMES) {
        g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_LIMIT,
                    "the log has more than the limit of %d inlined frames", MOST_INLINED_FRAMES);
        return false;
    }

    g_autoptr(GHashTable) functions = g_hash_table_new(hash_function, is_same_function);
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    struct expansion expansion = {profile, functions, chain};
    guint count = frames > 0 ? profile->catalog->nodes->len : 0;
    g_autofree const struct hc_node **expanded = g_new0(const struct hc_node *, count + 1);

    for (guint i = profile->catalog->objects->len; i-- > 0;)
        g_hash_table_add(functions, profile->catalog->objects->pdata[i]);
    for (guint i = 0; i < count; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        expanded[i] =
            expand_node(&expansion, node, node->parent ? expanded[node->parent->index] : NULL);
    }
    for (guint i = 0; count > 0 && i < profile->sum.samples->len; i++) {
        struct hc_sample *sample = &g_array_index(profile->sum.samples, struct hc_sample, i);

        sample->node = expanded[sample->node->index];
    }
    if (frames > 0)
        g_clear_pointer(&profile->sum.charges, g_array_unref);
    return true;
}
