/* folded.c - one line for each stack: "outermost;...;innermost COUNT". */
#include "views/export/formats.h"

#include "model/profile/tally.h"
#include "views/display/text.h"
#include "views/export/stacks.h"

#include <string.h>

struct folding {
    GPtrArray *names; /* by function */
    struct hc_stacks stacks;
};

/* A name that every reader of the format takes for one frame. */
static char *frame_name(const char *name)
{
    char *text = hc_text_harmless(*name ? name : HC_NAME_MISSING);
    char *last_space = strrchr(text, ' ');

    /* Readers trim a line, and take a number before the count for a second count. */
    if (last_space && last_space[1 + strspn(last_space + 1, "0123456789.")] == '\0')
        *last_space = '_';
    if (text[0] == ' ')
        text[0] = '_';
    return g_strdelimit(text, ";", ':');
}

/* Gives each object the index in `names` of its name as it is written. */
static guint *name_functions(const struct hc_profile *profile, GPtrArray *names)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new(g_str_hash, g_str_equal);
    guint *functions = g_new(guint, profile->catalog->objects->len);

    for (guint i = 0; i < profile->catalog->objects->len; i++) {
        const struct hc_object *object = profile->catalog->objects->pdata[i];
        g_autofree char *name = frame_name(object->name);
        void *index = GUINT_TO_POINTER(names->len);

        if (!g_hash_table_contains(indexes, name)) {
            g_hash_table_insert(indexes, name, index);
            g_ptr_array_add(names, g_steal_pointer(&name));
        } else {
            index = g_hash_table_lookup(indexes, name);
        }
        functions[i] = GPOINTER_TO_UINT(index);
    }
    return functions;
}

/* Compares two different names, each with the byte that follows it on its line. */
static int compare_names(const guchar *a, guchar after_a, const guchar *b, guchar after_b)
{
    for (; *a && *a == *b; a++)
        b++;
    return (*a ? *a : after_a) - (*b ? *b : after_b);
}

/* The byte order of two stacks' texts, which is settled where their paths part. */
static int by_text(const void *left, const void *right, void *context)
{
    const struct folding *folding = context;
    const struct hc_stacks *stacks = &folding->stacks;
    const struct hc_stack *whole_a = hc_stack_at(stacks, *(const guint *)left);
    const struct hc_stack *whole_b = hc_stack_at(stacks, *(const guint *)right);
    const struct hc_stack *a = whole_a;
    const struct hc_stack *b = whole_b;

    while (a->parent != b->parent) {
        if (a->depth > b->depth)
            a = hc_stack_at(stacks, a->parent);
        else
            b = hc_stack_at(stacks, b->parent);
    }
    if (a == b)
        return (int)whole_a->depth - (int)whole_b->depth;
    return compare_names(folding->names->pdata[a->function], a == whole_a ? '\0' : ';',
                         folding->names->pdata[b->function], b == whole_b ? '\0' : ';');
}

static void print_line(const struct folding *folding, guint index, guint64 count, FILE *stream)
{
    const struct hc_stack *stack = hc_stack_at(&folding->stacks, index);
    g_autoptr(GPtrArray) names = g_ptr_array_sized_new(stack->depth);

    for (; stack->depth > 0; stack = hc_stack_at(&folding->stacks, stack->parent))
        g_ptr_array_add(names, folding->names->pdata[stack->function]);
    for (guint i = names->len; i-- > 0;) {
        fputs(names->pdata[i], stream);
        fputc(i > 0 ? ';' : ' ', stream);
    }
    fprintf(stream, "%" G_GUINT64_FORMAT "\n", count);
}

/*
 * Shares the samples out by CPU time. Rounding the running sum, and not each line, keeps the total
 * exact, and any run of lines within one sample of its due.
 */
static void print_lines(const struct folding *folding, const GArray *order, const guint64 *cpu_ns,
                        struct hc_weight total, FILE *stream)
{
    unsigned __int128 ns_so_far = 0;
    guint64 printed = 0;

    for (guint i = 0; i < order->len && !ferror(stream); i++) {
        guint index = g_array_index(order, guint, i);

        ns_so_far += cpu_ns[index];
        guint64 due = (ns_so_far * total.count + total.cpu_ns / 2) / total.cpu_ns;
        if (due > printed)
            print_line(folding, index, due - printed, stream);
        printed = due;
    }
}

void hc_export_folded(const struct hc_profile *profile, FILE *stream)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree guint *functions = name_functions(profile, names);
    struct folding folding = {names, hc_stacks_of(profile, functions)};
    g_autofree guint64 *cpu_ns = g_new0(guint64, folding.stacks.all->len);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));

    g_autofree struct hc_weight *self = hc_tally_self(profile);
    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        cpu_ns[folding.stacks.of_node[i]] += self[node->index].cpu_ns;
    }
    for (guint i = 0; i < folding.stacks.all->len; i++)
        if (cpu_ns[i] > 0)
            g_array_append_val(order, i);
    g_array_sort_with_data(order, by_text, &folding);
    print_lines(&folding, order, cpu_ns, profile->sum.sampled, stream);
    hc_stacks_clear(&folding.stacks);
}
