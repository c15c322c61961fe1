#include "model/profile/restack.h"

#include "model/profile/frame_roles.h"

const char *const hc_stack_style_names[HC_STACK_STYLES] = {"script", "mixed", "native"};

/* What becomes of one node. */
struct outcome {
    const struct hc_node *kept;  /* the stack on which its callees go; may be NULL */
    const struct hc_node *shown; /* where its own samples go; NULL until it is worked out */
    struct hc_frame_role role;
};

struct hc_restacker {
    struct hc_catalog *catalog;
    enum hc_stack_style style;
    GArray *outcomes; /* by node */
    GPtrArray *path;
};

struct hc_restacker *hc_restacker_new(struct hc_catalog *catalog, enum hc_stack_style style)
{
    struct hc_restacker restacker = {
        catalog, style, g_array_new(FALSE, TRUE, sizeof(struct outcome)), g_ptr_array_new()};

    return g_memdup2(&restacker, sizeof restacker);
}

void hc_restacker_free(struct hc_restacker *restacker)
{
    g_array_unref(restacker->outcomes);
    g_ptr_array_unref(restacker->path);
    g_free(restacker);
}

void hc_restacker_forget(struct hc_restacker *restacker)
{
    g_array_set_size(restacker->outcomes, 0);
}

static struct outcome outcome_of(const struct hc_restacker *restacker, const struct hc_node *node)
{
    return node ? g_array_index(restacker->outcomes, struct outcome, node->index)
                : (struct outcome){0};
}

static const struct hc_node *put_under(struct hc_catalog *catalog, const struct hc_node *parent,
                                       const struct hc_node *node)
{
    return parent == node->parent ? node : hc_catalog_node_like(catalog, parent, node);
}

static struct outcome as_native(struct hc_restacker *restacker, const struct hc_node *node)
{
    const struct hc_node *kept = outcome_of(restacker, node->parent).kept;

    if (!node->object->is_script)
        kept = put_under(restacker->catalog, kept, node);
    return (struct outcome){.kept = kept, .shown = kept ?: node};
}

/* Only a stub that leads into the interpreter is in no file, and calls a Python function itself. */
static const struct hc_node *caller_past_stub(const struct hc_node *script)
{
    const struct hc_node *caller = script->parent;
    bool is_stub = caller && !caller->object->module && !caller->object->is_script;

    return is_stub ? caller->parent : caller;
}

/* Where the samples of a frame of the interpreter go. */
static const struct hc_node *stand_in(struct hc_catalog *catalog, const struct hc_node *node,
                                      struct hc_frame_role role, struct outcome caller)
{
    if (role.is_chore)
        return caller.shown;
    if (role.role == HC_ROLE_SERVICE)
        return caller.kept;
    if (!role.script || !caller.kept) {
        struct hc_object like = {.name = HC_NAME_INTERPRETER, .module = node->object->module};

        return hc_catalog_node(catalog, caller.kept, hc_catalog_object(catalog, &like), 0, NULL,
                               node->end);
    }
    if (role.role == HC_ROLE_INTERPRETER)
        return caller.kept;

    struct hc_node like = *caller.kept;
    like.in_builtin = true;
    return hc_catalog_node_like(catalog, like.parent, &like);
}

static struct outcome as_script(struct hc_restacker *restacker, const struct hc_node *node)
{
    struct outcome caller = outcome_of(restacker, node->parent);
    struct hc_frame_role role = hc_frame_role_of(node, caller.role);

    switch (role.role) {
    case HC_ROLE_START:
        return (struct outcome){NULL, hc_catalog_node_like(restacker->catalog, NULL, node), role};
    case HC_ROLE_SCRIPT:
        caller = outcome_of(restacker, caller_past_stub(node));
        break;
    case HC_ROLE_LIBRARY:
        if (!role.script) /* it goes under HC_NAME_INTERPRETER */
            caller.kept = caller.shown;
        break;
    case HC_ROLE_HOST:
        break;
    default:
        return (struct outcome){caller.kept, stand_in(restacker->catalog, node, role, caller),
                                role};
    }

    const struct hc_node *kept = put_under(restacker->catalog, caller.kept, node);
    return (struct outcome){kept, kept, role};
}

static const struct hc_node *restack_node(struct hc_restacker *restacker,
                                          const struct hc_node *innermost)
{
    GPtrArray *path = restacker->path;

    for (const struct hc_node *node = innermost; node && !outcome_of(restacker, node).shown;
         node = node->parent)
        g_ptr_array_add(path, (void *)node);
    while (path->len > 0) {
        const struct hc_node *node = g_ptr_array_steal_index(path, path->len - 1);

        g_array_index(restacker->outcomes, struct outcome, node->index) =
            (restacker->style == HC_STACKS_SCRIPT ? as_script : as_native)(restacker, node);
    }
    return outcome_of(restacker, innermost).shown;
}

void hc_restack(struct hc_restacker *restacker, GArray *samples)
{
    if (restacker->style == HC_STACKS_MIXED)
        return;
    g_array_set_size(restacker->outcomes, restacker->catalog->nodes->len);
    for (guint i = 0; i < samples->len; i++) {
        struct hc_sample *sample = &g_array_index(samples, struct hc_sample, i);
        const struct hc_node *shown = restack_node(restacker, sample->node);

        if (shown->object != sample->node->object)
            sample->address = 0;
        sample->node = shown;
    }
}

void hc_restack_waits(struct hc_restacker *restacker, GArray *waits)
{
    if (restacker->style == HC_STACKS_MIXED)
        return;
    g_array_set_size(restacker->outcomes, restacker->catalog->nodes->len);
    for (guint i = 0; i < waits->len; i++)
        hc_wait_at(waits, i)->node = restack_node(restacker, hc_wait_at(waits, i)->node);
}
