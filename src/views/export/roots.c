#include "views/export/roots.h"

#include "model/profile/programs.h"
#include "views/display/text.h"
#include "views/shared/summary.h"

#include <math.h>

/* Program i becomes stack 1 + i. */
static GHashTable *add_roots(const struct hc_spendings *programs, GArray *rooted, json_t *functions)
{
    GHashTable *roots = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < programs->rows->len; i++) {
        const char *program = hc_spending_at(programs, i)->program;
        g_autofree char *name = hc_text_harmless(*program ? program : "(unnamed)");
        struct hc_stack root = {0, json_array_size(functions), 1};

        g_hash_table_insert(roots, (char *)program, GUINT_TO_POINTER(rooted->len));
        g_array_append_val(rooted, root);
        json_array_append_new(functions, json_pack("{ss ss}", "name", name, "kind", "program"));
    }
    return roots;
}

static void *key_of(guint root, guint stack)
{
    return GSIZE_TO_POINTER((gsize)root << 32 | stack);
}

/* The number in `rooted` of `stack` on top of `root`. `moved` remembers the answers. */
static guint move_stack(const struct hc_stacks *stacks, GArray *rooted, GHashTable *moved,
                        guint root, guint stack)
{
    g_autoptr(GSList) path = NULL;

    for (; stack && !g_hash_table_contains(moved, key_of(root, stack));
         stack = hc_stack_at(stacks, stack)->parent)
        path = g_slist_prepend(path, GUINT_TO_POINTER(stack));

    guint parent = stack ? GPOINTER_TO_UINT(g_hash_table_lookup(moved, key_of(root, stack))) : root;
    for (const GSList *step = path; step; step = step->next) {
        const struct hc_stack *old = hc_stack_at(stacks, GPOINTER_TO_UINT(step->data));

        g_array_append_vals(rooted, &(struct hc_stack){parent, old->function, old->depth + 1}, 1);
        parent = rooted->len - 1;
        g_hash_table_insert(moved, key_of(root, GPOINTER_TO_UINT(step->data)),
                            GUINT_TO_POINTER(parent));
    }
    return parent;
}

static double unsampled_seconds(const struct hc_spending *program)
{
    return fmax(program->cpu - hc_seconds(program->sampled.cpu_ns), 0);
}

/* Two numbers for each program: its stack and its seconds. */
static void give_unseen_time(const struct hc_spendings *programs, json_t *data)
{
    double unseen = json_number_value(json_object_get(data, "unseen"));
    double claimed = 0;
    json_t *list = json_array();

    for (guint i = 0; i < programs->rows->len; i++)
        claimed += unsampled_seconds(hc_spending_at(programs, i));

    double given = fmin(claimed, unseen);
    for (guint i = 0; given > 0 && i < programs->rows->len; i++) {
        json_array_append_new(list, json_integer(1 + i));
        json_array_append_new(
            list, json_real(unsampled_seconds(hc_spending_at(programs, i)) * given / claimed));
    }
    json_object_set_new(data, "unsampled", list);
    json_object_set_new(data, "unseen", json_real(unseen - given));
}

static void move_samples(const struct hc_profile *profile, const struct hc_spendings *programs,
                         struct hc_stacks *stacks, json_t *functions)
{
    GArray *rooted = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct hc_stack)), 1);
    g_autoptr(GHashTable) roots = add_roots(programs, rooted, functions);
    g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL);

    stacks->of_sample = g_new(guint, profile->sum.samples->len + 1);
    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(&profile->sum, i);
        const char *program = sample->thread ? sample->thread->process->program : NULL;

        stacks->of_sample[i] =
            move_stack(stacks, rooted, moved, GPOINTER_TO_UINT(g_hash_table_lookup(roots, program)),
                       stacks->of_node[sample->node->index]);
    }
    g_array_unref(stacks->all);
    stacks->all = rooted;
}

void hc_put_programs_at_roots(const struct hc_profile *profile, struct hc_stacks *stacks,
                              json_t *data)
{
    struct hc_spendings programs = hc_spendings_by_program(profile);

    if (programs.is_of_many) {
        move_samples(profile, &programs, stacks, json_object_get(data, "functions"));
        give_unseen_time(&programs, data);
    }
    hc_spendings_clear(&programs);
}
