#include "views/assembly/sampled_code.h"

#include "views/assembly/compile_finder.h"
#include "views/shared/names.h"

struct sorting {
    struct hc_code_samples samples;
    GHashTable *names;
    GHashTable *codes; /* by compile, or else by object */
    struct hc_compile_finder *compiles;
};

static void free_code(void *code)
{
    g_array_unref(((struct hc_sampled_code *)code)->hits);
    g_free(code);
}

static const char *inlined_name(const struct hc_node *node, GHashTable *names)
{
    const struct hc_site *site = node->site;

    if (g_hash_table_contains(names, node->object->name))
        return NULL;
    while (!g_hash_table_contains(names, site->inlined))
        site = site->outer;
    return site->inlined;
}

static struct hc_sampled_code *code_for(struct sorting *sorting, const struct hc_node *node,
                                        const struct hc_compile *compile)
{
    const void *key = compile ? (const void *)compile : node->object;
    struct hc_sampled_code *code = g_hash_table_lookup(sorting->codes, key);

    if (!code) {
        code = g_new(struct hc_sampled_code, 1);
        *code = (struct hc_sampled_code){node->object, compile, inlined_name(node, sorting->names),
                                         .hits = g_array_new(FALSE, FALSE, sizeof(struct hc_hit))};
        g_hash_table_insert(sorting->codes, (void *)key, code);
        g_ptr_array_add(sorting->samples.codes, code);
    }
    return code;
}

/* Returns HC_MISSES if the sample has found its code. */
static enum hc_miss place_sample(struct sorting *sorting, const struct hc_sample *sample)
{
    const struct hc_object *object = sample->node->object;
    const struct hc_compile *compile = NULL;
    struct hc_hit hit = {sample->address, sample->weight, sample->node->line};

    if (object->kind == HC_OBJECT_INTERP)
        return HC_MISS_INTERPRETED;
    if (!object->module && (!object->origin || object->start == object->end))
        return HC_MISS_NO_CODE;
    if (!sample->address)
        return HC_MISS_NO_ADDRESS;
    if (!object->module) {
        compile = hc_compile_finder_find(sorting->compiles, sample);
        if (!compile)
            return HC_MISS_NO_CODE;
        hit.address += compile->start - object->start;
    }

    struct hc_sampled_code *code = code_for(sorting, sample->node, compile);
    hc_weight_add(&code->weight, hit.weight);
    g_array_append_val(code->hits, hit);
    return HC_MISSES;
}

static int by_address(const void *left, const void *right)
{
    const struct hc_hit *a = left;
    const struct hc_hit *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

static void sum_hits(GArray *hits)
{
    struct hc_hit *all = (void *)hits->data;
    guint last = 0;

    g_array_sort(hits, by_address);
    for (guint i = 1; i < hits->len; i++) {
        if (all[i].address == all[last].address)
            hc_weight_add(&all[last].weight, all[i].weight);
        else
            all[++last] = all[i];
    }
    g_array_set_size(hits, last + 1);
}

static int by_falling_time(const void *left, const void *right)
{
    guint64 a = (*(const struct hc_sampled_code *const *)left)->weight.cpu_ns;
    guint64 b = (*(const struct hc_sampled_code *const *)right)->weight.cpu_ns;

    return (a < b) - (a > b);
}

struct hc_code_samples hc_code_samples_of(const struct hc_profile *profile, GHashTable *names)
{
    g_autofree bool *is_inlined_at = hc_names_find_in_sites(profile, names);
    g_autoptr(GHashTable) codes = g_hash_table_new(NULL, NULL);
    struct sorting sorting = {{.codes = g_ptr_array_new_with_free_func(free_code)},
                              names,
                              codes,
                              hc_compile_finder_new(profile->catalog)};

    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(&profile->sum, i);
        const struct hc_node *node = sample->node;

        if (!g_hash_table_contains(names, node->object->name) &&
            !(node->site && is_inlined_at[node->site->index]))
            continue;

        enum hc_miss miss = place_sample(&sorting, sample);
        if (miss < HC_MISSES)
            hc_weight_add(&sorting.samples.missed[miss], sample->weight);
    }
    for (guint i = 0; i < sorting.samples.codes->len; i++)
        sum_hits(((struct hc_sampled_code *)sorting.samples.codes->pdata[i])->hits);
    g_ptr_array_sort(sorting.samples.codes, by_falling_time);
    hc_compile_finder_free(sorting.compiles);
    return sorting.samples;
}

void hc_code_samples_clear(struct hc_code_samples *samples)
{
    g_ptr_array_unref(samples->codes);
}
