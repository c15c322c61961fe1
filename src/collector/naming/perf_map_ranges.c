#include "collector/naming/perf_map_ranges.h"

#include "collector/naming/perf_map_names.h"

#include <string.h>

enum { MOST_BYTES = 128 << 20, BYTES_BESIDE_NAME = 160 };

struct range {
    uint64_t start;
    uint64_t end;
    const struct hc_object *object; /* NULL until it is sampled */
    char name[];
};

struct hc_perf_map_ranges {
    GTree *by_end; /* they never overlap */
    size_t bytes;
};

/* Returns what follows the number and its blanks, or NULL. */
static const char *after_hex(const char *text, uint64_t *number)
{
    char *end = NULL;

    if (!text || !g_ascii_isxdigit(*text))
        return NULL;
    *number = g_ascii_strtoull(text, &end, 16);
    return *end == ' ' || *end == '\t' ? end + strspn(end, " \t") : NULL;
}

bool hc_perf_map_entry_parse(const char *line, struct hc_perf_map_entry *entry)
{
    uint64_t size = 0;

    entry->name = after_hex(after_hex(line + strspn(line, " \t"), &entry->start), &size);
    return entry->name && size > 0 && g_uint64_checked_add(&entry->end, entry->start, size);
}

static int by_address(const void *left, const void *right, void *context G_GNUC_UNUSED)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

struct hc_perf_map_ranges *hc_perf_map_ranges_new(void)
{
    struct hc_perf_map_ranges ranges = {.by_end = g_tree_new_full(by_address, NULL, NULL, g_free)};

    return g_memdup2(&ranges, sizeof ranges);
}

void hc_perf_map_ranges_free(struct hc_perf_map_ranges *ranges)
{
    g_tree_unref(ranges->by_end);
    g_free(ranges);
}

static bool insert(struct hc_perf_map_ranges *ranges, uint64_t start, uint64_t end,
                   const char *name)
{
    size_t length = strlen(name);

    if (ranges->bytes + length + BYTES_BESIDE_NAME > MOST_BYTES)
        return false;

    struct range *range = g_malloc(sizeof *range + length + 1);
    *range = (struct range){.start = start, .end = end};
    memcpy(range->name, name, length + 1);
    g_tree_insert(ranges->by_end, GSIZE_TO_POINTER(end), range);
    ranges->bytes += length + BYTES_BESIDE_NAME;
    return true;
}

/* The first range that has an address from `first` to `last`, or NULL. */
static struct range *first_within(const struct hc_perf_map_ranges *ranges, uint64_t first,
                                  uint64_t last)
{
    GTreeNode *node = g_tree_upper_bound(ranges->by_end, GSIZE_TO_POINTER(first));
    struct range *range = node ? g_tree_node_value(node) : NULL;

    return range && range->start <= last ? range : NULL;
}

bool hc_perf_map_ranges_add(struct hc_perf_map_ranges *ranges,
                            const struct hc_perf_map_entry *entry)
{
    /* What sticks out keeps its name: a map may list a region, and then the stubs inside it. */
    for (struct range *old; (old = first_within(ranges, entry->start, entry->end - 1));) {
        g_tree_steal(ranges->by_end, GSIZE_TO_POINTER(old->end));
        ranges->bytes -= strlen(old->name) + BYTES_BESIDE_NAME;
        if (old->start < entry->start)
            insert(ranges, old->start, entry->start, old->name);
        if (old->end > entry->end)
            insert(ranges, entry->end, old->end, old->name);
        g_free(old);
    }
    return insert(ranges, entry->start, entry->end, entry->name);
}

void hc_perf_map_ranges_add_all(struct hc_perf_map_ranges *ranges,
                                const struct hc_perf_map_ranges *others)
{
    for (GTreeNode *node = g_tree_node_first(others->by_end); node; node = g_tree_node_next(node)) {
        const struct range *range = g_tree_node_value(node);

        hc_perf_map_ranges_add(ranges,
                               &(struct hc_perf_map_entry){range->start, range->end, range->name});
    }
}

const struct hc_object *hc_perf_map_ranges_find(struct hc_perf_map_ranges *ranges,
                                                struct hc_catalog *catalog, uint64_t address)
{
    struct range *range = first_within(ranges, address, address);

    if (range && !range->object)
        range->object = hc_perf_map_object(catalog, range->name);
    return range ? range->object : NULL;
}

void hc_perf_map_ranges_keep(const struct hc_perf_map_ranges *ranges, struct hc_sweep *sweep)
{
    for (GTreeNode *node = g_tree_node_first(ranges->by_end); node; node = g_tree_node_next(node))
        hc_sweep_keep(sweep, HC_OBJECTS, ((const struct range *)g_tree_node_value(node))->object);
}
